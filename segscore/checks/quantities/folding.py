"""Map offsets in folded text back to the original text."""

from segscore.checks.segment_text import fold_text


def find_unfolded_length(text: str, folded: str, folded_length: int) -> int:
    """Return the length of the prefix of `text` that folds to `folded[:folded_length]`.

    `folded` is `fold_text(text)`. Folding removes accents, and expands signs such as "℃".
    """
    if text.isascii() or not folded_length:
        return folded_length
    if len(text) == len(folded) and fold_text(text[:folded_length]) == folded[:folded_length]:
        return folded_length
    lengths = range(1, len(text))
    return next((n for n in lengths if len(fold_text(text[:n])) >= folded_length), len(text))
