// Connects the keyboard, the pointer and the toolbar to the editor.
import { getAtomIndex } from "./cell.js";
import { watchClipboard } from "./clipboard.js";
import {
  GLOBAL_COMMANDS,
  TARGET_COMMANDS,
  EDITING_COMMANDS,
  bindToActiveRow,
  createPaneActions,
  getKeyName,
  insertSourceTag,
} from "./commands.js";
import { bindButton, getElement } from "./dom.js";
import { Editor } from "./editor.js";
import { watchPointer } from "./tooltip.js";
import { findRow } from "./row_view.js";

const editor = new Editor(createPaneActions);
const [grid, filterForm] = [getElement("grid"), getElement("view")];

addEventListener("keydown", (event) => {
  // The input method handles Enter and the arrows during composition, which Safari reports as 229.
  if (event.isComposing || event.keyCode === 229 || getElement("help").open) return;
  const [name, row] = [getKeyName(event), findRow(event.target)];
  const rowCommand = row && (TARGET_COMMANDS[name] ?? (!row.locked && EDITING_COMMANDS[name]));
  const command = GLOBAL_COMMANDS[name] ?? rowCommand;
  // Auto-repeat must not count as the second key press that accepts an empty target.
  if (event.repeat && name === "Ctrl+Shift+Enter") return event.preventDefault();
  if (command && command(editor, row) !== false) event.preventDefault();
});

grid.addEventListener("focusin", ({ target }) => findRow(target) && editor.activateRow(findRow(target)));
grid.addEventListener("mousedown", (event) => {
  const row = findRow(event.target);
  if (!row || row.locked || row !== editor.grid.active || !event.target.matches(".source .tag")) return;
  // The selection in the target must stay.
  event.preventDefault();
  insertSourceTag(editor, row, getAtomIndex(row.getCell("source"), event.target, 0) - 1);
});
grid.addEventListener("click", ({ target }) => {
  const row = findRow(target);
  const isSelecting = !getSelection().isCollapsed;
  if (row && !isSelecting && !row.element.contains(document.activeElement)) editor.focusRow(row);
});
watchPointer(grid);
watchClipboard(grid, editor.input);

filterForm.addEventListener("input", ({ target }) => {
  editor.replaceBar.hasNewInput = true;
  if (target.name === "replacement") return;
  editor.applyFilters();
  editor.replaceBar.resetMatches();
  grid.scrollTop = 0;
  if (target.name === "search" && !target.value) editor.revealLastActiveRow();
});
filterForm.addEventListener("submit", (event) => event.preventDefault());
filterForm.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.target.matches("input")) return;
  const { replaceBar } = editor;
  const [name, field, row] = [
    getKeyName(event),
    event.target.name,
    editor.grid.active ?? editor.grid.rows[0],
  ];
  if (!replaceBar.isOpen && name === "Enter") {
    if (row) editor.focusRow(row);
  } else if (!replaceBar.isOpen) return;
  else if (name === "Tab" && field === "search") filterForm.elements.replacement.select();
  else if (name === "Shift+Tab" && field === "replacement") filterForm.elements.search.select();
  else if (name === "Ctrl+Enter") replaceBar.replaceAll();
  else if (name === "Enter" && field === "replacement") replaceBar.replaceCurrent();
  else if (name === "Enter") replaceBar.findNext();
  else return;
  event.preventDefault();
});

for (const [id, action] of Object.entries({
  save: () => GLOBAL_COMMANDS["Ctrl+S"](editor),
  keys: GLOBAL_COMMANDS.F1,
  update: () => editor.applyFilters(),
  undo: () => editor.batches.undo(),
  "dismiss-notice": () => editor.sync.sendRequest("dismiss"),
  "open-replace": () => editor.replaceBar.open(),
  "close-replace": () => editor.replaceBar.close(),
  "find-next": () => editor.replaceBar.findNext(),
  "replace-one": () => editor.replaceBar.replaceCurrent(),
  "replace-all": () => editor.replaceBar.replaceAll(),
  confirm: bindToActiveRow(editor, TARGET_COMMANDS["Ctrl+Enter"]),
  accept: bindToActiveRow(editor, TARGET_COMMANDS["Ctrl+Shift+Enter"]),
  "take-back": bindToActiveRow(editor, TARGET_COMMANDS["Ctrl+U"]),
}))
  bindButton(getElement(id), action);

editor.sync.run();
editor.scoring.run();
