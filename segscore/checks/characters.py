"""Check for characters that come from a wrong encoding, a wrong keyboard or a careless paste.

A wrong encoding is major. Invisible and look-alike characters are minor.
"""

import re
import unicodedata
from collections.abc import Iterator

import regex

from segscore.checks.surface_text import SurfaceText
from segscore.results import Highlight

_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# UTF-8 that was decoded as Windows-1252. Other lead bytes are letters before real punctuation.
_MOJIBAKE = re.compile(
    rf"[ÂÃÅÄ]{_CONTINUATION}|â€{_CONTINUATION}|(?:[Î-Ñ×-Ù]{_CONTINUATION}){{2,}}"
    rf"|(?:[à-í]{_CONTINUATION}{{2}}){{2,}}"
)
_MOJIBAKE_START = re.compile(f"[Â-í]{_CONTINUATION}")
_MERGE_CONFLICT = "#-#-#-#-#"
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]+")
_ZERO_WIDTH_SPACE_LANGUAGES = ("th", "lo", "km", "my", "bo", "dz", "ja", "zh")
_CYRILLIC = re.compile("[А-я]")
_ALPHABET_CHANGE = re.compile("[a-zA-Z](?:[А-я]|(?<=[А-я].))")
_ALPHABETIC_WORD = regex.compile(r"(?<!\\)[\p{Latin}\p{Cyrillic}]+")
_LATIN_HOMOGLYPHS, _CYRILLIC_HOMOGLYPHS = "aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ"
_TO_CYRILLIC = str.maketrans(_LATIN_HOMOGLYPHS, _CYRILLIC_HOMOGLYPHS)
_TO_LATIN = str.maketrans(_CYRILLIC_HOMOGLYPHS, _LATIN_HOMOGLYPHS)
_KASHIDA = re.compile("(?<=[\u0621-\u063f\u0641-\u064a]{2})\u0640+(?=[\u0621-\u063f\u0641-\u064a])")


def check_characters(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    text = target.text
    for match in () if text.isprintable() else _INVISIBLE.finditer(text):
        character = match[0][0]
        is_word_break = character == "\u200b" and target.language in _ZERO_WIDTH_SPACE_LANGUAGES
        if character not in source.text and not is_word_break:
            name = unicodedata.name(character, "control character").lower()
            message = f"The target has an invisible character: U+{ord(character):04X}, {name}."
            yield target.create_finding(match.span(), "character", message, "")
    if _MERGE_CONFLICT in text and _MERGE_CONFLICT not in source.text:
        offset = text.index(_MERGE_CONFLICT)
        span, message = (offset, offset + len(_MERGE_CONFLICT)), "Unresolved conflict of msgcat."
        yield target.create_finding(span, "character", message, None, "major")
    if text.isascii():
        return
    if "\ufffd" in text and "\ufffd" not in source.text:
        offset = text.index("\ufffd")
        message = "A character was lost in a conversion between encodings."
        yield target.create_finding((offset, offset + 1), "character", message, None, "major")
    for match in _MOJIBAKE.finditer(text) if _MOJIBAKE_START.search(text) else ():
        if match[0] not in source.text and (decoded := _decode_mojibake(text, match)):
            message = f"“{decoded}” was decoded with the wrong encoding."
            yield target.create_finding(match.span(), "character", message, decoded, "major")
    for match in _KASHIDA.finditer(text) if "\u0640" in text else ():
        yield target.create_finding(match.span(), "character", "A kashida stretches this word.", "")
    if _CYRILLIC.search(text) and _ALPHABET_CHANGE.search(text):
        yield from _check_homoglyphs(source, target)


def _decode_mojibake(text: str, match: re.Match[str]) -> str:
    """Return the text that `match` was before its wrong decoding, or "" if it is plausible."""
    previous = text[max(match.start() - 1, 0) : match.start()]
    # A word in capitals may end in such a letter before a closing mark: “AMANHÃ”.
    if len(match[0]) == 2 and (previous.isupper() or match[0][1] in "ŠŽšž\xad"):
        return "" if match[0][1] in "“”’»«…–—™®\xa0\xadŠŽšž" else _reencode(match[0])
    return _reencode(match[0])


def _reencode(text: str) -> str:
    data = b"".join(c.encode("latin-1" if c <= "\xff" else "cp1252") for c in text)
    return data.decode(errors="ignore")


def _check_homoglyphs(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    for match in _ALPHABETIC_WORD.finditer(target.text):
        word = match[0]
        if not _ALPHABET_CHANGE.search(word) or word in source.text:
            continue
        cyrillic, latin = word.translate(_TO_CYRILLIC), word.translate(_TO_LATIN)
        candidates = [cyrillic] * (not re.search("[a-zA-Z]", cyrillic)) + [latin] * latin.isascii()
        if candidates:
            correction = latin if latin in source.text else candidates[0]
            message = f"“{word}” mixes Latin and Cyrillic letters."
            yield target.create_finding(match.span(), "character", message, correction)
