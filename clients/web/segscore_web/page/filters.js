// Filtering and sorting of rows by the toolbar's form.
import { getElement } from "./dom.js";
import { TextSearch } from "./search.js";

const readFilterForm = () => Object.fromEntries(new FormData(getElement("view")));

let search = null;
/** Return the `TextSearch` of the toolbar as it was last applied, or null if its query is empty. */
export const getSearch = () => search;

export function updateSearch() {
  const { search: text, ...options } = readFilterForm();
  // Outer spaces are part of a text to replace.
  const query = "replacement" in options ? text : text.trim();
  search = query ? new TextSearch(query, options) : null;
}

export function dependsOnScores() {
  const { show, below, order } = readFilterForm();
  return ["weak", "locked"].includes(show) || below !== "" || order !== "document";
}

export function filterAndSortRows(rows, weakBelow) {
  const { search: text, show, below, order, replacement } = readFilterForm();
  const query = text.trim().toLowerCase();
  const matchesFilter = {
    all: () => true,
    weak: (row) => row.needsAttention(weakBelow),
    locked: (row) => row.locked && row.isWeak(weakBelow),
    repeated: (row) => row.repetitions,
    inconsistent: (row) => row.inconsistency,
    open: (row) => row.open,
    empty: (row) => row.untranslated,
  }[show];
  const matchesQuery = ({ number, segment }) =>
    (replacement === undefined && [String(number), segment.id.toLowerCase()].includes(query)) ||
    search.hasMatch(segment, "target") ||
    search.hasMatch(segment, "source");
  const matchingRows = rows.filter(
    (row) =>
      matchesFilter(row) &&
      (below === "" || (row.score !== null && row.score < Number(below))) &&
      (!search || matchesQuery(row)),
  );
  if (order === "document") return matchingRows;
  const sign = order === "worst" ? 1 : -1;
  const getScore = (row) => (row.hasErrorWithoutScore ? -1 : row.score);
  const getSortKey = (row) => (getScore(row) === null ? Number.MAX_SAFE_INTEGER : sign * getScore(row));
  return matchingRows.sort((a, b) => getSortKey(a) - getSortKey(b));
}
