"""Gettext PO: parsed by translate-toolkit, and written by replacing whole lines."""

import gettext
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import IO

from translate.storage import poparser, pypo

from segscore.documents.change import Change, ChangeError
from segscore.documents.document_stream import DocumentStream
from segscore.documents.flags import find_max_length, split_notes
from segscore.documents.plural_forms import join_plural_forms, locate_plural_forms
from segscore.segments import Code, Segment

# translate-toolkit decodes only some of C's escapes, and no octal or hexadecimal ones.
_BYTE = r"\\([0-3][0-7]{2}|[0-7]{1,2})|\\x([0-9a-fA-F]{1,2})"
_ESCAPE = re.compile(rf"(?:{_BYTE})+|\\(?P<letter>.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_STATUS_FLAGS = ("fuzzy", "read-only")


@dataclass
class PoEntry:
    """An entry's segment, and its lines from the first comment to the next entry."""

    segment: Segment
    lines: list[str]
    is_plural: bool
    context: str


class PoCatalogue:
    def __init__(self, stream: DocumentStream) -> None:
        self.stream = stream
        lines = list(stream.iter_lines())
        self.newline = re.sub(r"[^\r\n]", "", lines[0]) or "\n"
        self._store = pypo.pofile(noheader=True)
        state = poparser.PoParseState(lines, self._store.create_unit)
        try:
            poparser.parse_units(state, self._store)
        except ValueError, IndexError, AttributeError:
            raise stream.make_error("not valid PO syntax", state.lineno) from None
        header = self._store.parseheader()
        # Gettext has no field for the source language, and assumes English.
        self._source_lang = header.get("X-Source-Language") or stream.source_lang or "en"
        self._target_lang = header.get("Language", "").strip() or stream.target_lang
        self._plural_rule = header.get("Plural-Forms", "")
        form_count = re.search(r"nplurals\s*=\s*(\d)\b", self._plural_rule)
        self._form_count = int(form_count[1]) if form_count else 0
        starts = [(unit.line_number or 1) - 1 for unit in self._store.units]
        self.blocks = [lines[a:b] for a, b in pairwise([0, *starts, len(lines)])]
        self.entries = [
            PoEntry(self._build_segment(unit, block), block, unit.hasplural(), unit.getcontext())
            for unit, block in zip(self._store.units, self.blocks[1:], strict=True)
            if unit.source and not unit.isobsolete()
        ]

    @cached_property
    def _singular_form(self) -> int:
        try:
            return gettext.c2py(self._store.getheaderplural()[1] or "n != 1")(1)
        except ValueError, ZeroDivisionError:
            return 0

    def _decode_escape(self, escape: re.Match[str]) -> str:
        if letter := escape["letter"]:
            return _CONTROLS.get(letter, letter)
        found = re.findall(_BYTE, escape[0])
        values = [int(octal, 8) if octal else int(digits, 16) for octal, digits in found]
        return bytes(values).decode(self.stream.encoding)

    def _unquote_text(self, unit: pypo.pounit, quoted: list[str]) -> str:
        try:
            return _ESCAPE.sub(self._decode_escape, "".join([line[1:-1] for line in quoted]))
        except UnicodeDecodeError:
            cause = f"escaped bytes are not valid {self.stream.encoding.upper()} text"
            raise self.stream.make_error(cause, unit.line_number) from None

    def _build_segment(self, unit: pypo.pounit, lines: list[str]) -> Segment:
        if not any(line.lstrip().startswith("msgid") for line in lines):
            raise self.stream.make_error(
                "only a part of an entry is marked obsolete", unit.line_number
            )
        if not unit.msgstr:
            raise self.stream.make_error("an entry has no msgstr", unit.line_number)
        forms = unit.msgstr if isinstance(unit.msgstr, dict) else {0: unit.msgstr}
        targets = [self._unquote_text(unit, form) for form in forms.values()]
        sources = [self._unquote_text(unit, unit.msgid)]
        plural_sources: tuple[str, ...] = ()
        if unit.hasplural():
            # A form that the header declares and the entry lacks is read as empty.
            targets += [""] * (self._form_count - len(targets))
            singular, plural = sources[0], self._unquote_text(unit, unit.msgid_plural)
            plural_sources = tuple(dict.fromkeys((singular, plural)))
            singular_index = self._singular_form if len(targets) > 1 else None
            sources = [
                singular if form == singular_index else plural for form in range(len(targets))
            ]
        source, source_codes = join_plural_forms(sources)
        target, target_codes = join_plural_forms(targets if any(targets) else [""])
        flags = tuple(
            flag for _, flag in pypo.iter_flags(unit.typecomments) if flag not in _STATUS_FLAGS
        )
        first_line = unit.line_number or 1
        msgstr_lines = [
            number for number, x in enumerate(lines, first_line) if x.lstrip().startswith("msgstr")
        ] or [first_line]
        return Segment(
            source,
            target,
            self._source_lang,
            self._target_lang,
            file=self.stream.name,
            source_codes=source_codes,
            target_codes=target_codes,
            locked=unit.hastypecomment("read-only"),
            state="draft" if unit.isfuzzy() else "translated" if target else "new",
            format_flags=flags,
            datatype="po",
            plural_sources=plural_sources,
            plural_rule=self._plural_rule if plural_sources else "",
            max_length=find_max_length(flags),
            notes=split_notes(unit.getnotes()),
            line=msgstr_lines[0],
            form_locations=locate_plural_forms(source_codes, target_codes, msgstr_lines),
        )

    def write(self, out: IO[bytes]) -> None:
        bom = "\ufeff" if next(self.stream.iter_text()).startswith("\ufeff") else ""
        self.stream.write([bom, *(line for block in self.blocks for line in block)], out)

    def apply_change(self, entry: PoEntry, change: Change) -> None:
        if change.target is not None:
            self._set_target(entry, change.target, change.target_codes)
        if change.state:
            has_target = entry.segment.target if change.target is None else change.target
            fuzzy = change.state == "draft" or (change.state == "new" and bool(has_target))
            self._set_flag(entry, "fuzzy", fuzzy)
        if change.locked is not None:
            self._set_flag(entry, "read-only", change.locked)

    def add_comments(self, entry: PoEntry, comments: list[str]) -> None:
        # Gettext puts translators' comments before all other kinds.
        index = next(i for i, line in enumerate(entry.lines) if not re.match(r"#\s", line))
        entry.lines[index:index] = [comment + self.newline for comment in comments]

    def _set_target(self, entry: PoEntry, text: str, codes: tuple[Code, ...]) -> None:
        expected = [code.id for code in entry.segment.source_codes]
        if text and [code.id for code in codes] != expected:
            raise ChangeError(
                "the target needs the same codes as the source, one for each form: "
                f"expected {expected}, got {[code.id for code in codes]}"
            )
        try:
            text.encode(self.stream.encoding)
        except UnicodeEncodeError:
            raise ChangeError(f"{self.stream.encoding} lacks a character of the target") from None
        offsets = [0, *(code.offset for code in codes)] if text else [0] * (len(expected) + 1)
        forms = [text[a:b].removesuffix("\n") for a, b in pairwise(offsets)] + [text[offsets[-1] :]]
        msgstr_text = ""
        for number, form in enumerate(forms):
            quoted = self.newline.join(pypo.quoteforpo(form) or ['""'])
            msgstr_text += (
                f"msgstr{f'[{number}]' if entry.is_plural else ''} {quoted}{self.newline}"
            )
        lines = entry.lines
        start = next(i for i, line in enumerate(lines) if line.lstrip().startswith("msgstr"))
        end = max(i for i, line in enumerate(lines) if line.strip())
        if not lines[end].endswith(("\n", "\r")):
            msgstr_text = msgstr_text.removesuffix(self.newline)
        lines[start : end + 1] = io.StringIO(msgstr_text, newline="")

    def _set_flag(self, entry: PoEntry, flag: str, is_set: bool) -> None:
        lines = entry.lines
        flag_line_indices = [i for i, line in enumerate(lines) if line.startswith("#,")]
        flags = [
            name for i in flag_line_indices for name in re.findall(r"[^,\s][^,\r\n]*", lines[i][2:])
        ]
        if (flag in map(str.strip, flags)) == is_set:
            return
        flags = [flag, *flags] if is_set else [name for name in flags if name.strip() != flag]
        after_comments = next(i for i, line in enumerate(lines) if re.match("#[|~]|[^#]", line))
        index = flag_line_indices[0] if flag_line_indices else after_comments
        for i in reversed(flag_line_indices):
            del lines[i]
        if flags:
            lines.insert(index, f"#, {', '.join(flags)}{self.newline}")


def read_po(stream: DocumentStream) -> Iterator[Segment]:
    return (entry.segment for entry in PoCatalogue(stream).entries)
