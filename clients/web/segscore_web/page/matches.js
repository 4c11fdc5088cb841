// Which search matches in a target may be replaced, and why the others are skipped.
import { formatCount } from "./dom.js";
import { getSearch } from "./filters.js";
import { findPlaceholders } from "./placeholders.js";
import { countCodePoints } from "./search.js";

const ADDRESS =
  /(?:\b[a-z]{2,9}:\/\/|\bwww\.|(?<![\w.+-])[\w.+-]+@(?=[\w-]+\.\w))[!#-;=?-~\p{sc=Latin}]*[\w\/\p{sc=Latin}]/giu;
// A query such as "acme.example" or "/help" is meant for addresses.
const ADDRESS_SYNTAX = /[\/@]|\w\.\w/;

const findAddresses = (text) =>
  Array.from(text.matchAll(ADDRESS), ({ index, 0: { length } }) => ({ start: index, end: index + length }));

/** Return the matches in the target of `row`. Those that must not be replaced have a `skipReason`. */
export function findTargetMatches(row) {
  const search = getSearch();
  const matches = search?.findMatches(row.segment, "target") ?? [];
  if (!matches.length) return matches;
  const { target } = row.segment;
  const characters = [...target];
  const [placeholders, addresses] = [findPlaceholders(target), findAddresses(target)].map((ranges) =>
    ranges.map(({ start, end }) => [start, end].map((offset) => countCodePoints(target.slice(0, offset)))),
  );
  const getSkipReason = ({ start, end }) => {
    const text = characters.slice(start, end).join("");
    const isSplit = ([from, to]) => [start, end].some((offset) => from < offset && offset < to);
    if (row.locked) return "locked";
    if (placeholders.some(isSplit)) return "in a placeholder";
    if (addresses.some(isSplit) && !ADDRESS_SYNTAX.test(text)) return "in a URL or email address";
    return search.hasOtherMarks(text) ? "with other diacritics" : null;
  };
  return matches.map((match) => ({ ...match, skipReason: getSkipReason(match) }));
}

export const isReplaceable = (match) => !match.skipReason;

/** Return a sentence that counts the skipped `matches` by reason, or "" if there are none. */
export function formatSkippedMatches(matches, verb) {
  const groups = Map.groupBy(
    matches.filter((match) => !isReplaceable(match)),
    (match) => match.skipReason,
  );
  const counts = Array.from(groups, ([reason, { length }]) => `${formatCount(length)} ${reason}`);
  return counts.length ? `${verb} ${counts.join(", ")}.` : "";
}
