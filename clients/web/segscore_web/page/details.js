// The side pane: what to do about the active row, and why.
import { postJson } from "./connection.js";
import { drawContext, drawLength, loadContext } from "./context.js";
import { createButton, createElement, formatCount, formatDuration, getElement } from "./dom.js";
import { createHeading, createQuote, hideTooltip, showLinks, sortBySeverity } from "./tooltip.js";

const ORIGIN_LABELS = { mt: "Machine translation", tm: "Translation memory" };
// Long enough that the extra request never competes with a keystroke's.
const DOUBTFUL_WORDS_DELAY_MS = 500;
const DOUBTFUL_WORD_COUNT = 3;

const hasSuggestion = (issue) => issue?.side === "target" && typeof issue.suggestion === "string";
const findSuggestedIssue = (issues, selectedIndex) => [issues[selectedIndex], ...issues].find(hasSuggestion);

function createScoreSummary(row, { weak_below, skip_reasons }) {
  const { result } = row;
  const createLines = (className, title, ...lines) => [
    createElement("b", className, title),
    ...lines.filter(Boolean).map((line) => createElement("span", "", line)),
  ];
  if (!result) return createLines("", "…", "Waiting for a score");
  if (result.accepted)
    return createLines("good", "Accepted", "It needs no attention until its text changes.");
  const isWeak = row.isWeak(weak_below);
  if (row.score === null) {
    const reason = result.error ?? skip_reasons[result.skipped];
    return isWeak ? createLines("critical", "Needs attention", reason) : createLines("", "No score", reason);
  }
  const verdict = isWeak
    ? ["major", "Needs attention"]
    : row.listIssues().length
      ? ["minor", "Minor issues only"]
      : ["good", result.dismissed.length ? "No open issue" : "No issue found"];
  return createLines(
    ...verdict,
    `Score ${Math.floor(row.score)} of 100; below ${weak_below} needs attention`,
    `${Math.round(result.risk * 100)}% risk of a major error` +
      (result.seconds ? ` · about ${formatDuration(result.seconds)} to edit` : ""),
  );
}

function listRemarks(row) {
  if (!row) return ["Click a target to edit it. F1 lists the keys."];
  const { origin, match_percent, id } = row.segment;
  const dismissedCount = row.result?.accepted ? 0 : row.result?.dismissed.length;
  return [
    ...(row.result?.warnings ?? []),
    row.locked && "This segment is locked.",
    dismissedCount && `${formatCount(dismissedCount, "highlight")} dismissed.`,
    row.repetitions && `This source occurs ${formatCount(row.repetitions.rows.length)} times.`,
    [ORIGIN_LABELS[origin], match_percent && `${match_percent}% match`].filter(Boolean).join(", "),
    id !== String(row.number) && `ID ${id}`,
  ].filter(Boolean);
}

export class DetailsPane {
  #editor;
  #actions;
  #row = null;
  #selectedIndex = 0;
  #doubtfulWordsByResult = new WeakMap();
  #timer;

  /** `actions` has the handlers of the pane's buttons, which act on the active row. */
  constructor(editor, actions) {
    this.#editor = editor;
    this.#actions = actions;
  }

  #listIssues() {
    return sortBySeverity(this.#row?.listIssues() ?? []);
  }

  /** The issue that a key dismisses: the worst one, unless `selectNextIssue` has chosen another. */
  get selectedIssue() {
    const issues = this.#listIssues();
    return issues[this.#selectedIndex] ?? issues[0];
  }

  /** The selected issue if it has a suggestion, and otherwise the first one that has. */
  get suggestedIssue() {
    return findSuggestedIssue(this.#listIssues(), this.#selectedIndex);
  }

  selectNextIssue() {
    this.#selectedIndex = this.#selectedIndex + 1 < this.#listIssues().length ? this.#selectedIndex + 1 : 0;
    this.draw();
    getElement("issues").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  loadContext(row) {
    return loadContext(row, this.#editor.rows[row.number - 2]);
  }

  async showRow(row) {
    const isNewRow = row !== this.#row;
    this.#row = row;
    if (isNewRow) this.#selectedIndex = 0;
    this.draw();
    if (!isNewRow) return;
    getElement("details").scrollTop = 0;
    drawContext(row, null, this.#actions);
    const context = row && (await this.loadContext(row));
    if (context && row === this.#row) drawContext(row, context, this.#actions);
  }

  #createIssue(issue, isSelected, isSuggested) {
    const row = this.#row;
    const buttons = [
      createButton(isSelected ? "Dismiss · Ctrl+D" : "Dismiss", () => this.#actions.dismiss(issue), "key"),
    ];
    if (!row.locked && hasSuggestion(issue)) {
      const label = issue.suggestion ? `Use “\u2068${issue.suggestion}\u2069”` : "Delete";
      buttons.unshift(
        createButton(
          isSuggested ? `F9 · ${label}` : label,
          () => this.#actions.applySuggestion(issue),
          "key",
        ),
      );
    }
    const words = [...row.segment[issue.side]].slice(issue.start, issue.end).join("");
    const isQuoteRedundant = issue.category === "inconsistency" || issue.message.includes(`“${words}”`);
    const item = createElement(
      "li",
      isSelected ? "issue selected" : "issue",
      createHeading(issue),
      isQuoteRedundant ? "" : createQuote(row, issue.side, [issue]),
      issue.message,
      createElement("span", "buttons", ...buttons),
    );
    buttons[0].title = issue.suggestion ?? "";
    item.onpointerenter = () => showLinks(row, [issue]);
    item.onpointerleave = hideTooltip;
    return item;
  }

  /** Return the explanation of a low score without highlights, and request its words if necessary. */
  #explainLowScore(row) {
    const { result, segment } = row;
    const words = this.#doubtfulWordsByResult.get(result);
    const requestWords = async () => {
      const request = { segments: [segment], attention: true };
      const response = await postJson("segscore.v1.Quality/Score", request).catch(() => null);
      if (!response) return;
      const ranked = response.results[0].attention
        .filter((word) => word.side === "target")
        .sort((a, b) => b.error - a.error);
      this.#doubtfulWordsByResult.set(
        result,
        ranked.slice(0, DOUBTFUL_WORD_COUNT).sort((a, b) => a.start - b.start),
      );
      this.draw();
    };
    if (!words) this.#timer = setTimeout(requestWords, DOUBTFUL_WORDS_DELAY_MS);
    const doubtful = words?.length ? [" The most doubtful words: ", createQuote(row, "target", words)] : [];
    return createElement(
      "li",
      "issue",
      "The score is low: compare the meaning with the source.",
      ...doubtful,
    );
  }

  draw() {
    const [row, { metadata }] = [this.#row, this.#editor];
    clearTimeout(this.#timer);
    getElement("score-summary").replaceChildren(...(row ? createScoreSummary(row, metadata) : []));
    const issues = this.#listIssues();
    const [selected, suggested] = [
      issues[this.#selectedIndex] ?? issues[0],
      findSuggestedIssue(issues, this.#selectedIndex),
    ];
    const items = issues.map((issue) => this.#createIssue(issue, issue === selected, issue === suggested));
    if (row && row.score !== null && row.score < metadata.weak_below && !row.highlights.length)
      items.push(this.#explainLowScore(row));
    const remarks = listRemarks(row).map((text) => createElement("li", "remark", text));
    getElement("issues").replaceChildren(...items, ...remarks);
    getElement("confirm").hidden = !row?.open;
    getElement("accept").hidden = !row?.isWeak(metadata.weak_below);
    getElement("take-back").hidden = !row || !(row.hasDecisions || (row.confirmed && !row.locked));
    drawLength(row);
  }
}
