// Edit operations on a source or target, represented as an array of atoms: code points and inline tags.

export const isTag = (atom) => typeof atom !== "string";
// A PO entry with plurals is one segment, in which a line break and a tag start each further form.
export const isFormTag = (atom) => isTag(atom) && /^form\d+$/.test(atom.id);
const isStandaloneTag = (atom) => atom.kind === "empty" && !isFormTag(atom);
export const getPlainText = (atoms) => atoms.filter((atom) => !isTag(atom)).join("");
export const isEqual = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function toAtoms(text, codes) {
  const atoms = [...text];
  for (const { offset, kind, id } of codes.toReversed()) atoms.splice(offset, 0, { kind, id });
  return atoms;
}

export function extractCodes(atoms) {
  const codes = [];
  atoms.forEach((atom, index) => {
    if (isTag(atom)) codes.push({ offset: index - codes.length, kind: atom.kind, id: atom.id });
  });
  return codes;
}

/** Normalize the line breaks in `text`, and remove the characters that no file format can store. */
export function sanitizeText(text) {
  const lines = text.toWellFormed().replace(/\r\n?|[\v\f]/g, "\n");
  return lines.replace(/[\0-\x08\x0e-\x1f\ufffe\uffff]/g, "");
}

/**
 * Replace the text from `start` to `end` with `inserted`, keeping every tag in that range.
 * `sweptTags` are the standalone tags that thereby lose the text that positioned them.
 */
function spliceAtoms(atoms, start, end, inserted) {
  const selected = atoms.slice(start, end);
  const index =
    start +
    Math.max(
      selected.findIndex((atom) => !isTag(atom)),
      0,
    );
  const keptTags = atoms.slice(index, end).filter(isTag);
  return {
    atoms: [...atoms.slice(0, index), ...inserted, ...keptTags, ...atoms.slice(end)],
    caret: index + inserted.length,
    sweptTags: selected.every(isTag) ? [] : selected.filter(isStandaloneTag),
    placedTags: inserted.filter(isTag),
  };
}

export const replaceRange = (atoms, start, end, text) =>
  spliceAtoms(atoms, start, end, [...sanitizeText(text)]);

/** Return the indices in `atoms` of each tag pair and of each standalone tag. */
function findTagGroups(atoms) {
  const groups = [];
  atoms.forEach((atom, index) => {
    if (!isTag(atom)) return;
    const isUnclosedOpener = ([openIndex, partner]) =>
      !partner && atoms[openIndex].kind === "open" && atoms[openIndex].id === atom.id;
    const pair = atom.kind === "close" && groups.findLast(isUnclosedOpener);
    if (pair) pair.push(index);
    else groups.push([index]);
  });
  return groups;
}

const findMatchingGroups = (atoms, tag) =>
  findTagGroups(atoms).filter(([index]) => atoms[index].id === tag.id && atoms[index].kind === tag.kind);
const isTagMissing = (atoms, source, tag) =>
  findMatchingGroups(atoms, tag).length < findMatchingGroups(source, tag).length;
const isEmptyPair = ([open, close]) => close === open + 1;

function removeAtoms(atoms, positions, start, end) {
  const shiftIndex = (index) => index - positions.filter((position) => position < index).length;
  return [atoms.filter((_, index) => !positions.includes(index)), shiftIndex(start), shiftIndex(end)];
}

/** Return whether no text precedes, and whether no text follows, the atom at `index`. */
const getEdges = (atoms, index) =>
  [atoms.slice(0, index), atoms.slice(index)].map((part) => !getPlainText(part).trim());

/**
 * Return the index in `source` of each tag that F8 can place in `atoms`, by the kind of its fault.
 * `tagStates` maps the id of a standalone tag to "swept" or "placed", by the last edit that affected it.
 */
function classifyTags(atoms, source, tagStates) {
  const tags = { missing: [], emptied: [], swept: [], sweptAtOwnEdge: [], atOtherEdge: [] };
  for (const group of findTagGroups(source)) {
    const [index] = group;
    const [tag, existingGroups] = [source[index], findMatchingGroups(atoms, source[index])];
    if (isTagMissing(atoms, source, tag)) tags.missing.push(index);
    else if (!isEmptyPair(group) && existingGroups.some(isEmptyPair)) tags.emptied.push(index);
    else if (isStandaloneTag(tag) && tagStates.get(tag.id) !== "placed") {
      const [edges, sourceEdges] = [getEdges(atoms, existingGroups[0][0]), getEdges(source, index)];
      const isAtOwnEdge = !edges.every(Boolean) && edges.some((edge, side) => edge && sourceEdges[side]);
      if (tagStates.has(tag.id)) tags[isAtOwnEdge ? "sweptAtOwnEdge" : "swept"].push(index);
      if (edges.some(Boolean) && !isAtOwnEdge) tags.atOtherEdge.push(index);
    }
  }
  return tags;
}

/** Return the index in `source` of the tag to place next, or undefined if there is none. */
export function findNextTag(atoms, source, tagStates) {
  const { missing, emptied, swept, sweptAtOwnEdge, atOtherEdge } = classifyTags(atoms, source, tagStates);
  return [...missing, ...[...emptied, ...swept].sort((a, b) => a - b), ...atOtherEdge, ...sweptAtOwnEdge][0];
}

/** Whether a tag is missing, encloses nothing, or was left at an edge by typing over it. */
export function hasUnplacedTag(atoms, source, tagStates) {
  const { missing, emptied, swept, atOtherEdge } = classifyTags(atoms, source, tagStates);
  return missing.length + emptied.length > 0 || swept.some((index) => atOtherEdge.includes(index));
}

/** Insert or move the tag at `source[position]`, with its partner. Return null if pairs would cross. */
export function insertTag(atoms, start, end, source, position) {
  const [first, second] = findTagGroups(source)
    .find((g) => g.includes(position))
    .map((index) => source[index]);
  const existingGroups = findMatchingGroups(atoms, first);
  const movedGroup = isTagMissing(atoms, source, first)
    ? []
    : (existingGroups.find(isEmptyPair) ?? existingGroups[0]);
  const [rest, from, to] = removeAtoms(atoms, movedGroup, start, end);
  if (!second) return { atoms: rest.toSpliced(to, 0, first), caret: to + 1, placedTags: [first] };
  const isInside = (index) => from <= index && index < to;
  if (findTagGroups(rest).some((group) => group.some(isInside) && !group.every(isInside))) return null;
  return {
    atoms: rest.toSpliced(to, 0, second).toSpliced(from, 0, first),
    caret: from === to ? to + 1 : to + 2,
  };
}

/** Return the atoms from `start` to `end`, without the tags whose partners are outside that range. */
export function extractRange(atoms, start, end) {
  const isInside = (index) => start <= index && index < end;
  const splitTagIndices = findTagGroups(atoms)
    .filter((group) => !group.every(isInside))
    .flat();
  return atoms.filter((_, index) => isInside(index) && !splitTagIndices.includes(index));
}

/**
 * Paste `copiedAtoms`, from the same segment. A tag is included if `atoms` lacks it, or if the existing
 * one can be moved: it is overwritten, is a pair with no text, or remained after a cut (`isCut`).
 */
export function pasteAtoms(atoms, start, end, copiedAtoms, source, isCut) {
  const [moved, added, dropped] = [[], [], []];
  const isOverwritten = (group) => group.every((index) => start <= index && index < end);
  const isMovable = ([open, close]) => (close ? atoms.slice(open, close).every(isTag) : isCut);
  for (const group of findTagGroups(copiedAtoms)) {
    const tag = copiedAtoms[group[0]];
    const existingGroups = findMatchingGroups(atoms, tag).filter(([index]) => !moved.includes(index));
    const movedGroup = existingGroups.find(isOverwritten) ?? existingGroups.find(isMovable);
    if (movedGroup) moved.push(...movedGroup);
    else if (isTagMissing([...atoms, ...added], source, tag))
      added.push(...group.map((index) => copiedAtoms[index]));
    else dropped.push(...group);
  }
  return spliceAtoms(
    ...removeAtoms(atoms, moved, start, end),
    copiedAtoms.filter((_, index) => !dropped.includes(index)),
  );
}

/** Remove the selected tags, or one beside the caret, with their partners. Return null if there is none. */
export function removeSelectedTags(atoms, start, end) {
  const adjacentIndex = start && isTag(atoms[start - 1]) ? start - 1 : start;
  const isSelected = (index) => (start < end ? start <= index && index < end : index === adjacentIndex);
  const positions = findTagGroups(atoms)
    .filter((group) => group.some(isSelected))
    .flat();
  const [rest, , caret] = removeAtoms(atoms, positions, start, end);
  return positions.length ? { atoms: rest, caret } : null;
}
