// The plural forms of a PO entry, which share one segment.
import { isFormTag, isTag, getPlainText } from "./atoms.js";

/** Return the initial atoms of an empty target: none, unless `source` has plural forms. */
export const createEmptyForms = (source) =>
  source.flatMap((atom, index) => (isFormTag(atom) && source[index - 1] === "\n" ? ["\n", atom] : []));

export function hasEmptyForm(target, source) {
  const formCount = createEmptyForms(source).filter(isTag).length + 1;
  const forms = [[]];
  for (const atom of target) {
    if (isFormTag(atom)) forms.push([]);
    else forms.at(-1).push(atom);
  }
  return formCount > 1 && forms.filter((form) => getPlainText(form).trim()).length < formCount;
}
