// Copy, cut and paste. Other segments and programs get plain text; a paste within one segment also
// moves the tags. A cut keeps the tags until the paste, so that none can be lost.
import { extractRange, pasteAtoms, getPlainText } from "./atoms.js";
import { readAtoms, getSelectedSpan } from "./cell.js";
import { findRow } from "./row_view.js";

// The clipboard type of an id that identifies the last copy made on this page.
const COPY_ID_TYPE = "application/x-segscore-receipt";

export function watchClipboard(grid, input) {
  let lastCopy = null;

  function handleCopyOrCut(event) {
    if (getSelection().isCollapsed) return;
    const node = getSelection().getRangeAt(0).commonAncestorContainer;
    const cell = (node.closest ? node : node.parentElement).closest(".source, .target");
    if (!cell) return;
    event.preventDefault();
    const [row, cut] = [findRow(cell), event.type === "cut" && cell.isContentEditable];
    lastCopy = {
      row,
      cut,
      copiedAtoms: extractRange(readAtoms(cell), ...getSelectedSpan(cell)),
      copyId: crypto.randomUUID(),
    };
    event.clipboardData.setData("text/plain", getPlainText(lastCopy.copiedAtoms));
    event.clipboardData.setData(COPY_ID_TYPE, lastCopy.copyId);
    if (cut) input.insertText(row, "");
  }

  function handlePaste(event) {
    const cell = document.activeElement;
    const row = cell.isContentEditable && findRow(cell);
    if (lastCopy?.row !== row || event.clipboardData.getData(COPY_ID_TYPE) !== lastCopy.copyId) return;
    event.preventDefault();
    input.applyChange(
      row,
      pasteAtoms(
        row.getAtoms("target"),
        ...getSelectedSpan(cell),
        lastCopy.copiedAtoms,
        row.getAtoms("source"),
        lastCopy.cut,
      ),
    );
    lastCopy.cut = false;
  }

  grid.addEventListener("copy", handleCopyOrCut);
  grid.addEventListener("cut", handleCopyOrCut);
  grid.addEventListener("paste", handlePaste);
}
