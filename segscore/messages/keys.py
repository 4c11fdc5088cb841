"""Sources that are message keys, such as "cart.checkout.button", and not text."""

import re

from segscore.segments import Segment

_CREDITS_KEYS = ("translator-credits", "translator_credits")
# The sources under which gettext and KDE store the translators, and gnulib the quotation marks.
METADATA_KEYS = (*_CREDITS_KEYS, "Your names", "Your emails", "`", "'")
_MAX_KEY_CHARACTERS = 200
_DOTTED = re.compile(
    r"[A-Za-z_][\w\-]+(?:(?:\.|::?)[A-Za-z_][\w\-]+|(?<=[a-z]{4})\.\d+)+", re.ASCII
)
_SNAKE_CASE = re.compile(r"[a-z][a-z0-9]+(?:_[a-z0-9]+)+|[A-Z][A-Z0-9]+(?:_[A-Z0-9]+)+")
_CAMEL_OR_KEBAB_CASE = re.compile(r"[a-z]{3,}(?:[A-Z][a-z0-9]+)+|[a-z]+(?:-[a-z0-9]+){2,}")
# "St.Louis" is a name.
_ABBREVIATION = re.compile(r"[A-Z][a-z]{1,2}\.[A-Z][a-z]+")
_FILE_OR_HOST = re.compile(
    r"\.(?:com|org|net|edu|gov|io|co|uk|de|fr|cn|jp|ru|js|py|sh|txt|html?|xml|json|pdf|png|jpe?g"
    r"|exe|zip|gz|csv|docx?|xlsx?|conf|ini|md)$",
    re.IGNORECASE,
)


def is_catalog_metadata(segment: Segment) -> bool:
    """Whether the target of `segment` is data about a gettext catalog, and not a translation."""
    return segment.source in (METADATA_KEYS if segment.datatype == "po" else _CREDITS_KEYS)


def is_message_key(segment: Segment) -> bool:
    """Whether the source of `segment` names a message whose text the file does not hold."""
    source, target = segment.source.strip(), segment.target.strip()
    if " " in source or len(source) > _MAX_KEY_CHARACTERS or _FILE_OR_HOST.search(source):
        return False
    is_dotted, is_snake_case = _DOTTED.fullmatch(source), _SNAKE_CASE.fullmatch(source)
    if source in (segment.key, segment.id):
        return bool(is_dotted or is_snake_case or _CAMEL_OR_KEBAB_CASE.fullmatch(source))
    # An identifier that is itself the text stays in the target, or becomes another identifier.
    if source.lower() in target.lower():
        return bool(is_dotted) and target == f"__{source}"
    if is_dotted:
        return not _ABBREVIATION.fullmatch(source) and (
            " " in target or not re.search(r"\w[.:]\w", target)
        )
    # "FILE_NAME" may be a command's parameter, and "o_pen" has a mnemonic.
    is_long = source.count("_") > 1 or bool(re.fullmatch("[a-z]{4,}_[a-z]{4,}", source))
    return bool(is_snake_case) and is_long and not re.search(r"\w[_\-]\w", target)
