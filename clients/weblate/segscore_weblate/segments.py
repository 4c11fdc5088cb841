"""Conversion of Weblate's strings to segments: plain text with separate inline codes."""

from dataclasses import dataclass
from xml.parsers import expat

# XLIFF's standalone codes. What they hold is the original file's markup, not text.
_CODE_KINDS = {
    "bpt": "open",
    "bx": "open",
    "ept": "close",
    "ex": "close",
    "it": "empty",
    "ph": "empty",
    "x": "empty",
}
_WRAPPER = "segscore"
# An annotation may be on one side only.
_TRANSPARENT = (_WRAPPER, "mrk")


@dataclass(frozen=True)
class WeblateCode:
    offset: int
    kind: str
    id: str


@dataclass(frozen=True)
class WeblateSegment:
    source: str
    target: str
    source_lang: str
    target_lang: str
    source_codes: tuple[WeblateCode, ...] = ()
    target_codes: tuple[WeblateCode, ...] = ()


class _InlineMarkupParser:
    def __init__(self, markup: str) -> None:
        self.text = ""
        self.codes: list[WeblateCode] = []
        self._open_ids: list[str] = []
        self._depth_in_code = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._handle_start_tag
        parser.EndElementHandler = self._handle_end_tag
        parser.CharacterDataHandler = self._handle_text
        # Inside an element, a string cannot declare entities.
        parser.Parse(f"<{_WRAPPER}>{markup}</{_WRAPPER}>", True)

    def _handle_start_tag(self, name: str, attributes: dict[str, str]) -> None:
        identifier = attributes.get("rid") or attributes.get("id") or name
        if self._depth_in_code:
            self._depth_in_code += 1
        elif name in _CODE_KINDS:
            self._depth_in_code = 1
            self.codes.append(WeblateCode(len(self.text), _CODE_KINDS[name], identifier))
        elif name not in _TRANSPARENT:
            self._open_ids.append(identifier)
            self.codes.append(WeblateCode(len(self.text), "open", identifier))

    def _handle_end_tag(self, name: str) -> None:
        if self._depth_in_code:
            self._depth_in_code -= 1
        elif name not in _TRANSPARENT:
            self.codes.append(WeblateCode(len(self.text), "close", self._open_ids.pop()))

    def _handle_text(self, text: str) -> None:
        if not self._depth_in_code:
            self.text += text


def build_segment(
    source: str, target: str, source_lang: str, target_lang: str, *, xml: bool
) -> WeblateSegment:
    """Extract inline codes if `xml`. Malformed markup stays in both texts, for the daemon."""
    if xml:
        try:
            parsed_source, parsed_target = _InlineMarkupParser(source), _InlineMarkupParser(target)
        except expat.ExpatError:
            pass
        else:
            codes = tuple(parsed_source.codes), tuple(parsed_target.codes)
            return WeblateSegment(
                parsed_source.text, parsed_target.text, source_lang, target_lang, *codes
            )
    return WeblateSegment(source, target, source_lang, target_lang)
