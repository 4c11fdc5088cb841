// The virtualized row list. Rows are mounted in blocks near the viewport. One spacer stands for each
// run of other blocks, so that the cost of a layout does not grow with the number of rows.
import { createElement } from "./dom.js";
import { mountRow, unmountRow } from "./row_view.js";

const BLOCK_ROWS = 12;
// As in grid.css.
const STACKED_LAYOUT_QUERY = "(width < 640px)";
const MARGIN_PX = 300;
const [LINE_PX, PADDING_PX, CHARACTER_PX] = [26, 19, 8.5];

export class Grid {
  rows = [];
  /** Stays in the DOM wherever the list is scrolled to, so that it keeps the caret. */
  active = null;
  #root;
  #width = 0;
  /** Each has `rows` and a `height`, measured or estimated. A mounted one has a `box` after a `spacer`. */
  #blocks = [];
  /** In the order of `#blocks`. */
  #mountedBlocks = [];
  #endSpacer = createElement("div", "spacer");

  constructor(root) {
    this.#root = root;
    root.addEventListener("scroll", () => this.#updateMountedBlocks(), { passive: true });
    new ResizeObserver(() => this.#handleResize()).observe(root);
  }

  /** Another width changes the height of every row, which can move the active one out of view. */
  #handleResize() {
    const hasWidthChanged = this.#width !== this.#root.offsetWidth;
    this.#width = this.#root.offsetWidth;
    if (hasWidthChanged && this.rows.includes(this.active)) this.revealRow(this.active);
    else this.#updateMountedBlocks();
  }

  setRows(rows) {
    const top = this.#root.scrollTop;
    this.mountedRows.forEach(unmountRow);
    this.#mountedBlocks = [];
    this.rows = rows;
    this.#blocks = [];
    const width = this.#root.clientWidth;
    const isStacked = matchMedia(STACKED_LAYOUT_QUERY).matches;
    const charactersPerLine = Math.max((isStacked ? width : width / 2) - 100, 100) / CHARACTER_PX;
    const estimateCellHeight = (text) =>
      PADDING_PX + LINE_PX * Math.ceil((text.length || 1) / charactersPerLine);
    const estimateHeight = ({ segment }) => {
      const [source, target] = [estimateCellHeight(segment.source), estimateCellHeight(segment.target)];
      return isStacked ? source + target : Math.max(source, target);
    };
    for (let start = 0; start < rows.length; start += BLOCK_ROWS) {
      const blockRows = rows.slice(start, start + BLOCK_ROWS);
      const height = blockRows.reduce((sum, row) => sum + estimateHeight(row), 0);
      this.#blocks.push({ rows: blockRows, height, box: null, spacer: null });
    }
    this.#root.replaceChildren(...(rows.length ? [this.#endSpacer] : []));
    this.#resizeSpacers();
    this.#root.scrollTop = top;
    this.#updateMountedBlocks();
  }

  get mountedRows() {
    return this.#mountedBlocks.flatMap((block) => block.rows);
  }

  revealRow(row) {
    this.#mountBlocks([this.#blocks[Math.floor(this.rows.indexOf(row) / BLOCK_ROWS)]]);
    row.element.scrollIntoView({ block: "nearest" });
    // Mounting adjacent blocks replaces their estimated heights, which can move the row.
    this.#updateMountedBlocks();
    row.element.scrollIntoView({ block: "nearest" });
  }

  /** Whether at least one line of `row`, which must be mounted, is in the viewport. */
  isRowVisible(row) {
    const [box, viewport] = [row.element, this.#root].map((node) => node.getBoundingClientRect());
    return box.bottom > viewport.top + LINE_PX && box.top < viewport.bottom - LINE_PX;
  }

  #resizeSpacers() {
    let height = 0;
    for (const block of this.#blocks) {
      if (block.box) block.spacer.style.height = `${height}px`;
      height = block.box ? 0 : height + block.height;
    }
    this.#endSpacer.style.height = `${height}px`;
  }

  /** Mount those of `blocks` that are not mounted yet. Return whether there were any. */
  #mountBlocks(blocks) {
    const newBlocks = blocks.filter((block) => !block.box);
    for (const block of newBlocks) {
      block.box = createElement("div", "block", ...block.rows.map(mountRow));
      block.spacer = createElement("div", "spacer");
      this.#mountedBlocks = this.#blocks.filter((other) => other.box);
      const nextBlock = this.#mountedBlocks[this.#mountedBlocks.indexOf(block) + 1];
      (nextBlock?.spacer ?? this.#endSpacer).before(block.spacer, block.box);
    }
    if (newBlocks.length) this.#resizeSpacers();
    return newBlocks.length > 0;
  }

  #unmountBlocks(blocks) {
    for (const block of blocks) {
      block.rows.forEach(unmountRow);
      block.box.remove();
      block.spacer.remove();
      block.box = block.spacer = null;
    }
    this.#mountedBlocks = this.#mountedBlocks.filter((block) => block.box);
    if (blocks.length) this.#resizeSpacers();
  }

  /** Measure the mounted blocks, and return the blocks within `MARGIN_PX` of the viewport. */
  #findNearbyBlocks() {
    for (const block of this.#mountedBlocks) block.height = block.box.getBoundingClientRect().height;
    const { scrollTop, clientHeight } = this.#root;
    const nearbyBlocks = [];
    let top = 0;
    for (const block of this.#blocks) {
      if (top > scrollTop + clientHeight + MARGIN_PX) break;
      top += block.height;
      if (top > scrollTop - MARGIN_PX) nearbyBlocks.push(block);
    }
    return nearbyBlocks;
  }

  #updateMountedBlocks() {
    let nearbyBlocks;
    // A block's measured height can be less than its estimate, which brings further blocks near.
    do nearbyBlocks = this.#findNearbyBlocks();
    while (this.#mountBlocks(nearbyBlocks));
    this.#unmountBlocks(
      this.#mountedBlocks.filter((block) => !nearbyBlocks.includes(block) && !block.rows.includes(this.active)),
    );
  }
}
