// Rows with the same source: the update of their targets, and the check for inconsistent ones.
import { isEqual } from "./atoms.js";
import { countCodePoints } from "./search.js";
import { mapTargetCodes } from "./splicing.js";

const getLayout = (codes) => codes.map(({ offset, kind }) => [offset, kind]);

/** Return the target of `origin` with the tag ids of `segment`, or null if their tags do not correspond. */
export function transferTarget(origin, segment) {
  const target_codes = mapTargetCodes(origin, segment);
  const isComplete =
    target_codes.length === origin.target_codes.length &&
    isEqual(getLayout(origin.source_codes), getLayout(segment.source_codes));
  return isComplete ? { target: origin.target, target_codes } : null;
}

export class RepetitionGroup {
  #level;
  /** Up to two rows with different wordings, confirmed ones first. Null after a change. */
  #references = null;

  /** `level` is the severity of an inconsistency, or "off". */
  constructor(rows, level) {
    this.rows = rows;
    this.#level = level;
  }

  get isSerious() {
    return ["major", "critical"].includes(this.#level);
  }

  invalidate() {
    this.#references = null;
  }

  #findReferences() {
    const findRow = (excluded) => {
      const isCandidate = (row) => row.wording && row.wording !== excluded?.wording;
      return this.rows.find((row) => row.confirmed && isCandidate(row)) ?? this.rows.find(isCandidate);
    };
    const first = findRow(null);
    return [first, findRow(first)].filter(Boolean);
  }

  /** Return a highlight if another row has a different target than `row`, and otherwise null. */
  findInconsistency(row) {
    if (this.#level === "off" || !row.wording) return null;
    this.#references ??= this.#findReferences();
    const other = this.#references.find((reference) => reference.wording !== row.wording);
    if (!other) return null;
    const { target } = row.segment;
    return {
      side: "target",
      start: countCodePoints(target) - countCodePoints(target.trimStart()),
      end: countCodePoints(target.trimEnd()),
      severity: this.#level,
      category: "inconsistency",
      message: `The same source is translated differently in segment ${other.number}.`,
      links: [],
      suggestion: other.segment.target.trim(),
      origin: other.segment,
    };
  }

  /** Return the `changes` that give the other rows the target of `origin`, and how many keep their own. */
  planUpdate(origin) {
    const changes = [];
    let skippedCount = 0;
    for (const row of this.rows) {
      const target = row === origin ? null : transferTarget(origin.segment, row.segment);
      if (row === origin || (target ? row.hasTarget(target) : row.wording === origin.wording)) continue;
      const isFormerVersion = (version) => {
        const former = transferTarget(version, row.segment);
        return former && row.hasTarget(former);
      };
      const isReplaceable = !row.isEdited || row.untranslated || origin.knownVersions.some(isFormerVersion);
      if (target && row.open && isReplaceable) changes.push({ row, segment: row.buildSegment(target) });
      else skippedCount++;
    }
    return { changes, skippedCount };
  }
}

/** Set `repetitions` in each of `rows`. */
export function groupRepetitions(rows, level) {
  const getKey = ({ segment: s }) => [s.source_lang, s.target_lang, s.plural_category, s.source].join("\0");
  for (const row of rows) row.repetitions = null;
  const translatable = rows.filter(({ segment }) => segment.source.trim() && !segment.do_not_translate);
  for (const members of Map.groupBy(translatable, getKey).values()) {
    const group = members.length > 1 ? new RepetitionGroup(members, level) : null;
    for (const row of members) row.repetitions = group;
  }
}
