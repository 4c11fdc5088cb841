// Text search. The query is compiled to a pattern for the original text, so offsets need no mapping.

// Accents, Hebrew points, Arabic vowel marks and tatweel, and invisible format characters. The vowel
// signs of Indic scripts and the Japanese voicing marks distinguish letters, and are not included.
const MARK =
  "[\\u0300-\\u036f\\u0591-\\u05bd\\u05bf\\u05c1\\u05c2\\u05c4\\u05c5\\u05c7\\u0610-\\u061a\\u0640" +
  "\\u064b-\\u065f\\u0670\\u06d6-\\u06dc\\u06df-\\u06e4\\u00ad\\u200e\\u200f]";
const MARKS = new RegExp(MARK, "gu");
// The marks that never make another word of a match: Arabic vowel marks (without hamza and madda),
// tatweel and invisible format characters.
const OPTIONAL_MARKS =
  /[\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065e\u0670\u06d6-\u06dc\u06df-\u06e4\u00ad\u200e\u200f]/gu;
const UNDECOMPOSABLE_LETTERS = { ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i", ٱ: "ا" };
const UNSPACED_CHARACTER =
  /[\p{sc=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const WORD_CHARACTER = /[\p{L}\p{N}\p{M}]/u;

const escapePattern = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

const removeOptionalMarks = (text) => text.replace(OPTIONAL_MARKS, "").normalize();

function removeMarks(character) {
  const letter = UNDECOMPOSABLE_LETTERS[character.toLowerCase()];
  if (letter) return character === character.toLowerCase() ? letter : letter.toUpperCase();
  return character.normalize("NFD").replace(MARKS, "").normalize();
}

let variantsByLetter;
/** Return the precomposed characters that are `letter` with marks. */
function getVariants(letter) {
  variantsByLetter ??= Map.groupBy(
    Array.from({ length: 0x2000 - 0xc0 }, (_, index) => String.fromCodePoint(0xc0 + index)),
    removeMarks,
  );
  return variantsByLetter.get(letter) ?? [];
}

function buildPattern(query, { matchCase, matchMarks }) {
  const parts = [...query.normalize()].map((character) => {
    const letter = matchMarks ? character : removeMarks(character);
    if (!letter) return "";
    const variants = matchMarks
      ? []
      : [...getVariants(letter), ...(matchCase ? [] : getVariants(letter.toUpperCase()))];
    const alternatives = [...new Set([letter, letter.normalize("NFD"), ...variants])].map(escapePattern);
    return `(?:${alternatives.join("|")})${matchMarks ? "" : `${MARK}*`}`;
  });
  // A query that consists only of marks is searched for as it is.
  const source = parts.join("") ? parts.join("") + (matchMarks ? `(?!${MARK})` : "") : escapePattern(query);
  return new RegExp(source, matchCase ? "gu" : "giu");
}

const isSpacedWordCharacter = (character = "") =>
  WORD_CHARACTER.test(character) && !UNSPACED_CHARACTER.test(character);

export const countCodePoints = (text) => (/[\ud800-\udfff]/.test(text) ? [...text].length : text.length);

export class TextSearch {
  #pattern;
  #exactPattern;
  #wholeWords;

  constructor(query, { matchCase = false, matchMarks = false, wholeWords = false, replaceAnyMarks = false } = {}) {
    this.#pattern = buildPattern(query, { matchCase, matchMarks });
    this.#exactPattern = replaceAnyMarks
      ? null
      : new RegExp(`^${escapePattern(removeOptionalMarks(query))}$`, "iu");
    this.#wholeWords = wholeWords;
  }

  /** Whether the diacritics of the matched `text` differ from the query's, and prevent its replacement. */
  hasOtherMarks(text) {
    return this.#exactPattern !== null && !this.#exactPattern.test(removeOptionalMarks(text));
  }

  hasMatch(segment, side) {
    return this.findMatches(segment, side, 1).length > 0;
  }

  /** Return the code point ranges of the first `maxCount` matches in one `side` of `segment`. */
  findMatches(segment, side, maxCount = Infinity) {
    const text = segment[side];
    const matches = [];
    this.#pattern.lastIndex = 0;
    for (let match; matches.length < maxCount && (match = this.#pattern.exec(text));) {
      const start = countCodePoints(text.slice(0, match.index));
      const range = { start, end: start + countCodePoints(match[0]) };
      if (this.#isValidMatch(text, segment[`${side}_codes`], range)) matches.push(range);
      else this.#pattern.lastIndex = match.index + [...match[0]][0].length;
    }
    return matches;
  }

  /** A standalone tag stands for content, so it separates words and no match spans it. */
  #isValidMatch(text, codes, { start, end }) {
    if (codes.some(({ kind, offset }) => kind === "empty" && start < offset && offset < end)) return false;
    if (!this.#wholeWords) return true;
    const offsets = codes.filter((code) => code.kind === "empty").map((code) => code.offset);
    const characters = [...text];
    const isBoundary = (offset) =>
      offsets.includes(offset) || ![characters[offset - 1], characters[offset]].every(isSpacedWordCharacter);
    return isBoundary(start) && isBoundary(end);
  }
}
