"""Recognize the English words of menus and messages, which frequency cannot tell from names."""

import regex

from segscore.checks.common_words import UNLISTED_ZIPF, load_common_words

_INTERFACE_WORDS = frozenset(
    """
    about account action activate active add address advanced alert align all appearance
    application apply archive argument ascend attach attachment attribute author authenticate
    authorize automatic back background backup bar bold bookmark border bottom browse browser
    button calendar cancel caption category character check checkbox clear clipboard close
    collapse collection color column command comment compact compress configuration configure
    confirm connect connection content copy create current cursor custom cut dashboard database
    date default delete descend description destination detail device dialog dimension directory
    disable discard disk display document download draft duplicate duration edit editor eject
    embed empty enable encode encrypt entry error exit expand export extension extract favorite
    field file filename filter find folder font footer foreground format forward fullscreen
    general group header heading height help hidden hide highlight history horizontal icon image
    import indent information input insert install interval invalid italic item key keyboard
    keyword label landscape language layout left length library line link list load locale
    location lock login logout manage margin markup maximize maximum medium menu merge message
    minimize minimum miscellaneous mode modify mount name navigation network new next none
    notification number only open option optional orientation original output overview overwrite
    owner page panel parameter password paste path pause permission placeholder play playlist
    portrait position preference prefix preview previous print priority profile progress
    properties property publish query quit read redo refresh remove replace repository reset
    resolution restore result retry revert revision right rotate row run save scheme screen
    screenshot scroll scrollbar search section select selection server session setting setup
    shortcut show sidebar signup size skip snippet sort source spreadsheet start status statusbar
    stop style submit subscript suffix summary superscript symbol syntax system tab table tag
    template terminal text theme thumbnail timeout timestamp title toggle tool toolbar tooltip top
    trash type underline undo unknown update upload user username value verify version vertical
    view visibility volume warning whitespace width workflow workspace wrap zoom
    """.split()  # noqa: SIM905
)
_PREFIX = regex.compile(r"^(?:un|re|de|dis|in|sub|auto|pre)(?=.{4})")
_SUFFIX = regex.compile(r"(?<=...)(?:ies|ied|es|s|ed|ing)$")
# On the Zipf scale. The verb forms of a name, such as "googled", are far rarer than the name.
_MAX_PARTICIPLE_GAP = 1.2


def is_interface_word(word: str) -> bool:
    """Whether the case-folded `word` is in `_INTERFACE_WORDS`, apart from its affixes."""
    bases = {word, _PREFIX.sub("", word)}
    stems = {_SUFFIX.sub("", base) for base in bases} - bases
    forms = bases | {stem + ending for stem in stems for ending in ("", "e", "y")}
    return not _INTERFACE_WORDS.isdisjoint(forms)


def is_english_verb(word: str) -> bool:
    """Whether the participles of the case-folded `word` are about as common as it is."""
    zipfs = load_common_words("en")
    stems = (word.removesuffix("e"), word + word[-1])
    participle_zipf = max(zipfs.get(stem + ending, 0) for stem in stems for ending in ("ed", "ing"))
    return participle_zipf >= zipfs.get(word, UNLISTED_ZIPF) - _MAX_PARTICIPLE_GAP
