// Replacement of ranges of a target's plain text, with every tag kept and in the same order.
import { sanitizeText } from "./atoms.js";
import { countCodePoints, TextSearch } from "./search.js";

/** Return the offset in `inserted` that corresponds to `offset` within `removed`, by counting words. */
function mapInnerOffset(removed, inserted, offset, kind) {
  const words = Array.from(inserted.matchAll(/\S+/g), ({ index, input, 0: word }) => {
    const start = [...input.slice(0, index)].length;
    return { start, end: start + [...word].length };
  });
  if (!words.length) return 0;
  const before = removed.slice(0, offset).join("");
  const wordCount = before.match(/\S+/g)?.length ?? 0;
  const isWordStart = /\s$/.test(before);
  const word = words[Math.max(Math.min(isWordStart ? wordCount : wordCount - 1, words.length - 1), 0)];
  return kind === "open" || (isWordStart && wordCount < words.length) ? word.start : word.end;
}

/** Map the paired `codes` whose text within `range` recurs in `inserted` to their offsets in `inserted`. */
function anchorPairs(characters, codes, { start, end }, inserted) {
  const offsets = new Map();
  for (const open of codes.filter((code) => code.kind === "open")) {
    const close = codes.find((code) => code.kind === "close" && code.id === open.id);
    const [from, to] = [Math.max(open.offset, start), Math.min(close?.offset ?? start, end)];
    if (from >= to || to - from === end - start) continue;
    const options = { matchCase: true, matchMarks: true, wholeWords: true };
    const search = new TextSearch(characters.slice(from, to).join(""), options);
    const findMatches = (target) => search.findMatches({ target, target_codes: [] }, "target");
    const index = findMatches(characters.slice(start, from).join("")).length;
    const matches = findMatches(inserted);
    const match = matches[index] ?? matches.at(-1);
    if (match && open.offset >= start) offsets.set(open, match.start);
    if (match && close.offset <= end) offsets.set(close, match.end);
  }
  // Tags keep their order, so pairs whose texts have changed order cannot follow them.
  const ordered = codes.filter((code) => offsets.has(code)).map((code) => offsets.get(code));
  return ordered.every((offset, index) => !index || ordered[index - 1] <= offset) ? offsets : new Map();
}

/** Return the `target` and `target_codes` of `segment` with `text` in each of the sorted `ranges`. */
export function replaceRanges({ target, target_codes }, ranges, text) {
  const [characters, inserted] = [[...target], sanitizeText(text)];
  const insertedLength = countCodePoints(inserted);
  const anchors = ranges.map((range) => anchorPairs(characters, target_codes, range, inserted));
  const parts = ranges.map(({ start }, index) =>
    characters.slice(ranges[index - 1]?.end ?? 0, start).join(""),
  );
  let minOffset = 0;
  const mapCode = (code) => {
    let offset = code.offset;
    for (const [index, { start, end }] of ranges.entries()) {
      const anchoredOffset = anchors[index].get(code);
      if (code.offset <= start && anchoredOffset === undefined) break;
      const innerOffset = Math.min(code.offset, end) - start;
      const newOffset =
        anchoredOffset ??
        (code.offset < end
          ? mapInnerOffset(characters.slice(start, end), inserted, innerOffset, code.kind)
          : insertedLength);
      offset += newOffset - innerOffset;
    }
    minOffset = Math.max(minOffset, offset);
    return { ...code, offset: minOffset };
  };
  return {
    target: [...parts, characters.slice(ranges.at(-1)?.end ?? 0).join("")].join(inserted),
    target_codes: target_codes.map(mapCode),
  };
}

const groupKindsById = (codes) =>
  Array.from(
    Map.groupBy(codes, (code) => code.id),
    ([id, group]) => [id, group.map((code) => code.kind).join()],
  );

/** Return the target codes of `origin` with the ids of `segment`, without those that it has no tag for. */
export function mapTargetCodes(origin, segment) {
  const own = groupKindsById(segment.source_codes);
  const idMap = new Map(
    groupKindsById(origin.source_codes).flatMap(([id, kinds], index) =>
      own[index]?.[1] === kinds ? [[id, own[index][0]]] : [],
    ),
  );
  return origin.target_codes.flatMap((code) =>
    idMap.has(code.id) ? [{ ...code, id: idMap.get(code.id) }] : [],
  );
}
