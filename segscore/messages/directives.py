"""Format strings of a syntax that the file declares, read as strictly as `msgfmt -c` does."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count

from segscore.messages.tokens import Token

_STRAY_PERCENT = "This “%” starts no valid directive. A percent sign is written “%%”."
# A directive whose precision was localized like a number, such as "%,2f".
_DECIMAL_COMMA = re.compile(r"%(?:[0-9]{1,3}\$|\(\w{1,60}\))?[0-9]{0,3}[,，][0-9]{1,2}l?[efg]")
_NUMERIC_CONVERSIONS = "diuoxXeEfFgG"
_SIZE_ALIASES = {"q": "ll", "L": "ll", "Z": "z"}


@dataclass(frozen=True)
class PrintfDialect:
    # Space-separated groups of conversion letters. Those of a group take the same argument type.
    conversions: str
    flags: str = "-+ #0"
    size_pattern: str = ""
    # Conversions that take no argument.
    constants: str = "%"
    has_positions: bool = True
    has_star: bool = True
    # Further syntax, as alternatives of a regular expression with the group "name".
    name_pattern: str = ""
    # Whether a directive that follows a numbered one must be numbered too.
    forbids_mixing: bool = True

    @cached_property
    def _types(self) -> Mapping[str, str]:
        return {letter: group[0] for group in self.conversions.split() for letter in group}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        position = r"[1-9][0-9]{0,2}\$" if self.has_positions else "(?!)"
        number = rf"(?:[0-9]{{1,9}}|\*(?:{position})?)" if self.has_star else "(?:[0-9]{1,9})"
        precision = f"{number}?" if self.has_star else number
        letters = re.escape("".join(self._types) + self.constants)
        return re.compile(
            rf"%(?:(?:(?P<position>{position})|{self.name_pattern or '(?P<name>(?!))'})?"
            rf"(?P<flags>[{re.escape(self.flags)}]{{0,9}})(?P<width>{number}?(?:\.{precision})?)"
            rf"(?:(?P<size>{self.size_pattern})(?P<letter>[{letters}])"
            r"|<PRI(?P<macro>[diouxX])(?P<bits>(?:LEAST|FAST)?(?:8|16|32|64)|MAX|PTR)>))?"
        )

    def _get_type(self, match: re.Match[str]) -> str:
        letter = match["letter"] or match["macro"]
        size = match["bits"] or match["size"] or ""
        if letter in "CS" and "C" in self._types and "p" in self._types:
            letter, size = letter.lower(), "l"
        elif letter in "aAeEfFgG" and size == "l":
            size = ""
        return _SIZE_ALIASES.get(size, size) + self._types.get(letter, letter)

    def build_token(self, match: re.Match[str], positions: Iterator[int]) -> Token:
        """Convert a valid directive. `positions` numbers the arguments that have no number."""
        if match["letter"] and match["letter"] in self.constants:
            return Token(*match.span(), "escape", rendering="%" if match["letter"] == "%" else "")
        stars = re.findall(r"\*([0-9]*)", match["width"])
        arguments = [f"%{star or next(positions)}$d" for star in stars]
        argument = match["name"] or (match["position"] or "").rstrip("$") or next(positions)
        arguments.append(f"%{argument}${self._get_type(match)}")
        return Token(
            *match.span(),
            "directive",
            "".join(sorted(arguments)),
            # "%.0s" consumes the count without showing it.
            rendering="" if match[0].endswith(".0s") else None,
            is_numeric=(match["letter"] or match["macro"]) in _NUMERIC_CONVERSIONS,
        )

    def match_directive(self, text: str, offset: int) -> re.Match[str] | None:
        match = self._pattern.match(text, offset)
        return match if match and len(match[0]) > 1 else None

    def __call__(self, text: str) -> Iterator[Token]:
        positions, styles = count(1), set()
        for match in self._pattern.finditer(text):
            if len(match[0]) == 1 and (damaged := _DECIMAL_COMMA.match(text, match.start())):
                error = "A directive's precision follows a full stop in every language."
                yield Token(*damaged.span(), "directive", error=error)
                continue
            if len(match[0]) == 1:
                yield Token(
                    *match.span(), "directive", "", "%", error=_STRAY_PERCENT, suggestion="%%"
                )
                continue
            token = self.build_token(match, positions)
            if match[0].startswith("% ") or (match["letter"] == "%" and match[0] != "%%"):
                # In "5% discount", "% d" is valid only by accident.
                token = replace(
                    token, rendering=match[0], error=_STRAY_PERCENT, suggestion=f"%{match[0]}"
                )
            elif token.is_argument:
                styles.add(bool(match["position"] or match["name"]))
                styles.update(map(bool, re.findall(r"\*([0-9]*)", match["width"])))
            if len(styles) > 1 and self.forbids_mixing:
                error = "Either all arguments have a number or name, or none has."
                token, styles = replace(token, error=error), set()
            yield token


@dataclass(frozen=True)
class PatternDialect:
    """A syntax whose `pattern` has the groups "argument", "escape" and "invalid"."""

    pattern: str
    error: str = ""
    key_format: str = "{{{}}}"
    renderings: Mapping[str, str] = field(default_factory=dict)
    # The escaped spelling of each invalid character that is certainly meant as text.
    escapes: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, text: str) -> Iterator[Token]:
        positions = count()
        for match in re.finditer(self.pattern, text):
            if match.lastgroup == "escape":
                rendering = self.renderings.get(match[0], match[0][1:])
                yield Token(*match.span(), "escape", rendering=rendering)
            elif match.lastgroup == "invalid":
                suggestion = self.escapes.get(match[0])
                yield Token(*match.span(), "directive", error=self.error, suggestion=suggestion)
            else:
                name = match[match.lastgroup or 0]
                # "{}" and "{:x}" take the next argument.
                argument = f"{next(positions)}{name}" if name[:1] in ":!" else name
                yield Token(*match.span(), "directive", self.key_format.format(argument))


def _find_lisp_directives(text: str) -> Iterator[Token]:
    positions = count(1)
    for match in re.finditer(r"~(?:[-+0-9,vV#]|'.){0,20}[:@]{0,2}(.?)", text, re.DOTALL):
        if match[1] and match[1] in "%&|~\n":
            yield Token(*match.span(), "escape", rendering=" ")
        else:
            yield Token(*match.span(), "directive", f"~{next(positions)}{match[0].lower()}")


_C_SIZES = "hh|ll|[hlLqjzZt]|"
_C_CONVERSIONS = "di uoxX fFeEgGaA c s C S p n"
C = PrintfDialect(_C_CONVERSIONS, "-+ #0'I", _C_SIZES, "%m")
# What the directives of a string with no format flag may be.
GENERIC = PrintfDialect(
    "di uxX fg c sr S @", "-+#0',I", "hh|ll|[hlzjtq]|", name_pattern=r"\((?P<name>[\w.]{1,60})\)"
)
_BRACE_ERROR = "This brace is not part of a valid placeholder."
_BRACES = PatternDialect(
    r"(?P<escape>\{\{|\}\})"
    r"|\{(?P<argument>(?a:[\w.\[\]]){0,100}(?:[:!](?:[^{}]|\{\w{0,60}\}){0,60})?)\}"
    r"|(?P<invalid>[{}])",
    _BRACE_ERROR,
)
_KDE = PatternDialect(r"%(?P<argument>[1-9][0-9]*)", key_format="%{}")
_SINGLE_DIGIT = PatternDialect(
    r"(?P<escape>%%)|%(?P<argument>[1-9])|(?P<invalid>%)", _STRAY_PERCENT, "%{}"
)
_Unnumbered = partial(PrintfDialect, has_positions=False, has_star=False)

# Keyed by gettext's flag, less "-format".
_DIALECTS: dict[str, Callable[[str], Iterable[Token]]] = {
    "c": C,
    "objc": replace(C, conversions=f"{_C_CONVERSIONS} @"),
    "python": PrintfDialect(
        "diuoxX feEgG F c sr a",
        size_pattern="[hlL]?",
        has_positions=False,
        name_pattern=r"\((?P<name>[^()]{1,100})\)",
    ),
    "javascript": PrintfDialect("dboxX f c s j", "-+ 0I", has_star=False),
    "java-printf": PrintfDialect(
        "doxX feEgGaA cC sSbBhH", "-+ #0,(", constants="%n", has_star=False, forbids_mixing=False
    ),
    "php": PrintfDialect("dbuoxX fe F c s", "- 0", "l?", has_star=False, forbids_mixing=False),
    "perl": PrintfDialect(
        "di uboxX feEgGF c s p n D U O", "-+ #0", "ll|[hlLqV]|", forbids_mixing=False
    ),
    "awk": PrintfDialect("di uoxX feEgG c s"),
    "tcl": PrintfDialect("di uoxX feEgG c s", size_pattern="[hl]?"),
    "ruby": PrintfDialect("diuoxXbB feEgGaA c s p", name_pattern=r"<(?P<name>\w{1,60})>"),
    "lua": _Unnumbered("diuoxX feEgGaA c s q", "0"),
    "elisp": PrintfDialect("dioxX feEgG c s S"),
    "librep": PrintfDialect("doxX c s S", "-+ ^0", has_star=False),
    "boost": PrintfDialect("dioxX u feEgG cC sS p", "-+ #0'_=", "[hlL]?"),
    "gcc-internal": PrintfDialect(
        "di uox c s p H J K D F T E A C L O P Q V", "q+#", "ll|[lw]|", "%<>'m"
    ),
    "gfc-internal": PrintfDialect("di u c s L C", "0", "l?", has_star=False),
    "object-pascal": _Unnumbered("dDuUxX eEfFgGnNmM sS pP", "-"),
    "go": _Unnumbered("v T t d b o x X c q U e E f F g G s p w"),
    "python-brace": _BRACES,
    "c++": _BRACES,
    "rust": _BRACES,
    "csharp": PatternDialect(
        r"(?P<escape>\{\{|\}\})|\{(?P<argument>[0-9]{1,3})(?:,-?[0-9]+)?(?::[^{}]{0,60})?\}"
        r"|(?P<invalid>[{}])",
        _BRACE_ERROR,
    ),
    "java": PatternDialect(
        r"(?P<escape>''|'[{}]+')|\{(?P<argument>[0-9]{1,3}(?:,(?:number|date|time))?)"
        r"(?:(?<=[a-z]),[^{}]{0,60})?\}|(?P<invalid>[{}]|'(?=[^']{0,1000}\{))",
        "This brace or apostrophe breaks a placeholder. An apostrophe is written “''”.",
        renderings={"'{'": "{", "'}'": "}"},
        escapes={"'": "''"},
    ),
    "perl-brace": PatternDialect(r"\{(?P<argument>[A-Za-z_](?a:\w){0,100})\}"),
    "sh": PatternDialect(
        r"\$(?P<argument>[A-Za-z_](?a:\w)*)|\$\{(?P<braced>[A-Za-z_](?a:\w)*)\}|(?P<invalid>\$)",
        "This “$” starts no valid variable name.",
        "${}",
    ),
    "qt": PatternDialect(r"%L?(?P<argument>[0-9]{1,2})", key_format="%{}"),
    "qt-plural": PatternDialect(r"%L?(?P<argument>n)", key_format="%{}"),
    "kde": _KDE,
    "kde-kuit": _KDE,
    "ycp": _SINGLE_DIGIT,
    "smalltalk": _SINGLE_DIGIT,
    "lisp": _find_lisp_directives,
    "scheme": _find_lisp_directives,
}
# Placeholders of these dialects that their printf pattern does not cover.
_EXTENSIONS = {
    "ruby": PatternDialect(r"%\{(?P<argument>\w{1,60})\}", key_format="%{{{}}}"),
    "boost": PatternDialect(r"%(?P<argument>[1-9][0-9]?)%", key_format="%{}%"),
    "object-pascal": PatternDialect(r"%(?P<argument>[0-9]:[a-zA-Z])", key_format="%{}"),
}


def get_dialect_names(format_flags: Iterable[str]) -> list[str]:
    """Return the known syntaxes among `format_flags`: "c" for "c-format"."""
    flags = [flag.removeprefix("possible-") for flag in format_flags if flag.endswith("-format")]
    return [name for flag in flags if (name := flag.removesuffix("-format")) in _DIALECTS]


def list_lexers(dialect_names: Iterable[str]) -> list[Callable[[str], Iterable[Token]]]:
    tables = _EXTENSIONS, _DIALECTS
    return [table[name] for name in dialect_names for table in tables if name in table]


def is_printf_dialect(name: str) -> bool:
    return isinstance(_DIALECTS.get(name), PrintfDialect)
