"""False alarms, detection and cost of the checks of software strings, and agreement with msgfmt.

    python benchmarks/messages.py PO_DIRECTORY [--list]

Reads every PO file below PO_DIRECTORY. `--list` prints each flagged translation. Needs gettext's
`msgfmt`. The ICU, Fluent and other messages are built from the files' translations.

The manual's figures are for the PO files of Ark, Evince, gawk, GNOME Disks, Konsole, Lollypop and
django CMS in ten languages.
"""

import argparse
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from random import Random

from translate.storage.pypo import escapeforpo

from segscore.checks import run_checks
from segscore.documents import Document
from segscore.messages.parser import parse_message
from segscore.messages.plural_rules import get_category_counts, parse_plural_rule
from segscore.results import Highlight
from segscore.segments import Code, Segment

SAMPLE_SIZE = 200
MUTATION_COUNT = 3000
Converter = Callable[[Segment], Segment | None]
_PYTHON_NAME = re.compile(r"%\((\w+)\)[sd]")


def list_major_findings(segment: Segment) -> list[Highlight]:
    return [h for h in run_checks(segment) if h.category == "tag" and h.severity != "minor"]


def remove_flags(segment: Segment) -> Segment:
    return replace(segment, format_flags=())


def measure_false_alarms(name: str, segments: Sequence[Segment], is_listed: bool) -> None:
    """Count the major findings, apart from those on entries that msgfmt rejects as well."""
    # Only a segment with syntax can have a `tag` finding.
    flagged = [s for s in segments if parse_message(s).branches and list_major_findings(s)]
    rejected = list_all_rejected(flagged)
    others = [segment for segment in flagged if segment not in rejected]
    print(
        f"  {name}, {len(segments):,}: {len(flagged) - len(others)} that msgfmt rejects too,"
        f" and {len(others)} others ({len(others) / len(segments):.3%})"
    )
    for segment in others if is_listed else []:
        print("   ", segment.format_flags, repr(segment.source), repr(segment.target))
        print("       ", list_major_findings(segment)[0].message)


def measure_cost(segments: Sequence[Segment]) -> None:
    start = time.process_time()
    for segment in segments:
        run_checks(segment)
    print(f"All checks: {(time.process_time() - start) / len(segments) * 1000:.2f} ms a segment")


def replace_target(segment: Segment, start: int, end: int, text: str) -> Segment:
    shift = len(text) - (end - start)
    codes = (replace(c, offset=c.offset + shift * (c.offset > start)) for c in segment.target_codes)
    target = segment.target[:start] + text + segment.target[end:]
    return replace(segment, target=target, target_codes=tuple(codes))


def convert_names(template: str) -> Converter:
    """Return a converter that rewrites Python's named placeholders with `template`."""

    def convert(segment: Segment) -> Segment | None:
        if segment.plural_sources or not _PYTHON_NAME.search(segment.source):
            return None
        names = _PYTHON_NAME.findall(segment.source)
        source, target = (
            _PYTHON_NAME.sub(lambda m: template.format(m[1], names.index(m[1]) + 1), text)
            for text in (segment.source, segment.target)
        )
        return Segment(source, target, "en", segment.target_lang)

    return convert


def convert_markup(opening: str, closing: str) -> Converter:
    """Return a converter that rewrites the first HTML element's tags."""

    def convert(segment: Segment) -> Segment | None:
        pattern, texts = r"<(\w+)[^<>]*>(\w[^<>]*\w)</\1>", (segment.source, segment.target)
        if segment.plural_sources or any(len(re.findall(pattern, text)) != 1 for text in texts):
            return None
        source, target = (re.sub(pattern, rf"{opening}\2{closing}", text) for text in texts)
        return Segment(source, target, "en", segment.target_lang)

    return convert


def convert_plural(header: str, option: str, footer: str, count: str) -> Converter:
    """Return a converter that rewrites a plural entry whose only placeholder is its count."""

    def build_text(keys: Sequence[str], forms: Sequence[str]) -> str:
        options = (
            option.format(
                key, re.sub(r"%(?:\(\w+\)[sd]|[du1])", count, form), "*" * (key == "other")
            )
            for key, form in zip(keys, forms, strict=True)
        )
        return header + "".join(options) + footer

    def convert(segment: Segment) -> Segment | None:
        forms = segment.target.split("\n")
        counts = get_category_counts(segment.target_lang, False)
        keys = [key for key in ("zero", "one", "two", "few", "many", "other") if counts.get(key)]
        # Turkish nouns do not agree with a numeral, so its singular branch is optional.
        is_simple = segment.target_lang != "tr" and not re.search(
            r"[{}#<\[']", segment.source + segment.target
        )
        if len(segment.plural_sources) != 2 or len(forms) != len(keys) or not is_simple:
            return None
        if segment.plural_sources[1].count("%") != 1 or segment.plural_sources[0].count("%") > 1:
            return None
        source = build_text(["one", "other"], segment.plural_sources)
        return Segment(source, build_text([*keys[:-1], "other"], forms), "en", segment.target_lang)

    return convert


def select_singular(segment: Segment) -> Segment | None:
    return None if segment.plural_sources else segment


def select_unflagged(segment: Segment) -> Segment | None:
    return None if segment.plural_sources else remove_flags(segment)


def select_date(segment: Segment) -> Segment | None:
    """In a string with no year or day, "%m" is the C library's error message."""
    is_date = re.search(r"%-?[Yyde]\b", segment.source) and "%s" not in segment.source
    return select_unflagged(segment) if is_date else None


_ICU = convert_plural("{n, plural,", " {0} {{{1}}}", "}", "#")
_FLUENT = convert_plural("{ $n ->", "\n  {2}[{0}] {1}", "\n}", "{ $n }")
_LINK = convert_markup("[", "](../docs/start.md)")
# For each kind: the conversion, a pattern that occurs in the target, and its replacement.
INJECTIONS: dict[str, tuple[Converter, str, str]] = {
    "printf dropped": (select_singular, r"%[sd]", ""),
    "printf dropped, no flags": (select_unflagged, r"%[sd]", ""),
    "printf type changed, no flags": (select_unflagged, r"%s", "%d"),
    "printf split, no flags": (select_unflagged, r"%([sd])", r"% \1"),
    "Python name changed": (select_unflagged, r"%\((\w+)\)", r"%(\1e)"),
    "Qt or KDE number dropped, no flags": (select_unflagged, r"%[1-9](?![\d$])", ""),
    **{
        f"{name} name changed": (convert_names(template), pattern, r"\g<0>o")
        for name, template, pattern in (
            ("{name}", "{{{0}}}", r"\{\w+"),
            ("{{name}}", "{{{{ {0} }}}}", r"\{\{ \w+"),
            ("Fluent", "{{ ${0} }}", r"\{ \$\w+"),
            ("Symfony", "%{0}%", r"%[a-z_]+(?=%)"),
            ("Laravel", ":{0}", r":[a-z_]{2,}"),
            ("Drupal", "@{0}", r"@[a-z_]+"),
            ("shell", "${0}", r"\$[a-z_]+"),
        )
    },
    "$1 dropped": (convert_names("${1}"), r"\$\d", ""),
    "HTML closing tag dropped": (select_singular, r"</\w+>", ""),
    "HTML tag split": (select_singular, r"</(\w+)>", r"</ \1>"),
    "HTML quotes made typographic": (select_singular, r'href="([^"]*)"', r"href=“\1”"),
    "entity broken": (convert_markup("", "&nbsp;"), r"&nbsp;", "& nbsp;"),
    "Markdown link split": (_LINK, r"\]\(", "] ("),
    "Markdown path changed": (_LINK, r"/docs/", "/doku/"),
    "Markdown bold unclosed": (convert_markup("**", "**"), r"\*\*", ""),
    "shortcode renamed": (convert_markup("[note]", "[/note]"), r"\[/note", "[/nota"),
    "minute for month in a date": (select_date, r"%[mbB](?![a-z])", "%M"),
    "final newline dropped": (select_singular, r"(?<!\n)\n\Z", ""),
    "ICU category translated": (_ICU, r" other \{", " otro {"),
    "ICU type translated": (_ICU, r"plural,", "pluriel,"),
    "ICU variable renamed": (_ICU, r"\{n,", "{anzahl,"),
    "ICU brace dropped": (_ICU, r"[{}]", ""),
    "ICU count dropped": (_ICU, r"#(?=[^{]*\Z)", ""),
    "ICU category dropped": (
        _ICU,
        r" few \{[^{}]*\}(?= other)|(?<=,) one \{[^{}]*\}(?= other)",
        "",
    ),
    "Fluent default dropped": (_FLUENT, r"\*\[", "["),
    "Fluent category translated": (_FLUENT, r"\[one\]", "[uno]"),
    "Fluent variable renamed": (_FLUENT, r"\$n", "$anzahl"),
}


def iter_injections(
    segments: Sequence[Segment], convert: Converter, pattern: str, replacement: str
) -> Iterator[tuple[Segment, Segment]]:
    """Yield converted segments, each with a copy that has one error."""
    random = Random(0)
    for segment in filter(None, map(convert, segments)):
        matches = list(re.finditer(pattern, segment.target))
        # Dropping one of two equal placeholders is no error.
        if not replacement and pattern[0] in "%\\" and len({m[0] for m in matches}) < len(matches):
            matches = matches if "*" in pattern else []
        if matches:
            match = random.choice(matches)
            yield segment, replace_target(segment, *match.span(), match.expand(replacement))


def measure_detection(segments: Sequence[Segment]) -> None:
    for name, injection in INJECTIONS.items():
        pairs = list(islice(iter_injections(segments, *injection), SAMPLE_SIZE))
        clean = [broken for intact, broken in pairs if not list_major_findings(intact)]
        if clean:
            rate = sum(bool(list_major_findings(broken)) for broken in clean) / len(clean)
            print(
                f"  {name}: {rate:.1%} of {len(clean)}; flagged before: {len(pairs) - len(clean)}"
            )


def mutate_segment(segment: Segment, random: Random) -> Segment:
    """Make one random edit at or near a syntax character of the target."""
    target = segment.target
    offsets = [match.start() for match in re.finditer(r"[%{}$<>]", target)]
    offset = min(random.choice(offsets or [0]) + random.randrange(4), len(target) - 1)
    start, end, text = random.choice(
        [
            (offset, offset + 1, ""),
            (offset, offset, random.choice("%%{}$ <l1.*'")),
            (offset, offset + 1, random.choice("sdufxcrS12(é")),
            (offset, offset, random.choice(["%s", "%d", "%1", "%2$s", "%(x)s", "{0}", "%m"])),
            random.choice([(0, 0, "\n"), (len(target), len(target), "\n")]),
        ]
    )
    is_separator = any(start < code.offset <= end for code in segment.target_codes)
    return segment if is_separator else replace_target(segment, start, end, text)


def format_entry(index: int, segment: Segment) -> str:
    """Return a PO entry of exactly ten lines."""
    lines = [f"#, {', '.join(segment.format_flags)}", f'msgctxt "{index}"']
    if segment.plural_sources:
        sources = segment.plural_sources
        lines += [
            f'msgid "{escapeforpo(sources[0])}"',
            f'msgid_plural "{escapeforpo(sources[-1])}"',
        ]
        codes = [*segment.target_codes, Code(len(segment.target) + 1, "empty", "")]
        for form, (start, end) in enumerate(pairwise([0, *(code.offset for code in codes)])):
            lines.append(f'msgstr[{form}] "{escapeforpo(segment.target[start : end - 1])}"')
    else:
        lines += [
            f'msgid "{escapeforpo(segment.source)}"',
            f'msgstr "{escapeforpo(segment.target)}"',
        ]
    return "\n".join(lines + [""] * (10 - len(lines)))


def list_rejected(segments: Sequence[Segment], rule: str) -> list[Segment]:
    """Return the `segments` that `msgfmt -c` rejects in a file with this plural `rule`."""
    header = (
        rf'msgid ""{"\n"}msgstr "Content-Type: text/plain; charset=UTF-8\nPlural-Forms: {rule}\n"'
    )
    entries = [header + "\n" * 8, *(format_entry(*item) for item in enumerate(segments))]
    command = ["msgfmt", "-c", "-o", "-", "-"]
    process = subprocess.run(command, input="\n".join(entries).encode(), capture_output=True)
    lines = re.findall(rb"^<stdin>:(\d+): (?!warning)", process.stderr, re.MULTILINE)
    indices = {(int(line) - 1) // 10 - 1 for line in lines}
    # msgfmt names only the first entry with the wrong number of forms.
    if b"nplurals" in process.stderr and len(segments) > 1:
        return [segment for segment in segments if list_rejected([segment], rule)]
    return [segments[index] for index in sorted(indices) if index >= 0]


def list_all_rejected(segments: Sequence[Segment]) -> list[Segment]:
    segments_by_rule: dict[str, list[Segment]] = {}
    for segment in segments:
        rule = segment.plural_rule or "nplurals=2; plural=n != 1;"
        segments_by_rule.setdefault(rule, []).append(segment)
    return [s for rule, group in segments_by_rule.items() for s in list_rejected(group, rule)]


def compare_with_msgfmt(segments: Sequence[Segment], is_listed: bool) -> None:
    random = Random(0)
    flagged = [
        segment
        for segment in segments
        if segment.format_flags
        and re.search("[%{$]", segment.source)
        and len(segment.target_codes) < max(len(parse_plural_rule(segment.plural_rule)), 1)
    ]
    plurals = [segment for segment in flagged if segment.plural_rule]
    sample = random.choices(flagged, k=MUTATION_COUNT) + random.choices(
        plurals, k=MUTATION_COUNT // 3
    )
    rejected = list_all_rejected([mutate_segment(segment, random) for segment in sample])
    missed = [s for s in rejected if all(h.severity == "minor" for h in run_checks(s))]
    print(f"  {len(sample):,} mutations, {len(rejected):,} rejected, {len(missed)} of those missed")
    for segment in missed if is_listed else []:
        print("   ", segment.format_flags, repr(segment.source), repr(segment.target))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_args()
    segments = [
        segment
        for path in sorted(arguments.directory.rglob("*.po"))
        for segment in Document(path).segments()
        if segment.state == "translated"
    ]
    Random(0).shuffle(segments)
    print("Shipped translations with a major `tag` finding")
    measure_false_alarms("as shipped", segments, arguments.list)
    measure_false_alarms("without format flags", list(map(remove_flags, segments)), arguments.list)
    measure_cost(segments[: 10 * SAMPLE_SIZE])
    print("Injected errors flagged as major or critical")
    measure_detection(segments)
    print("Agreement with msgfmt -c")
    compare_with_msgfmt(segments, arguments.list)


if __name__ == "__main__":
    main()
