"""Substitutions that change the meaning of English text.

Applied to the English side of a pair, they give errors for every other language.
"""

import re
from collections import defaultdict
from functools import cache

_OPPOSITES = """
good/bad better/worse best/worst high/low higher/lower highest/lowest more/less most/least many/few
large/small larger/smaller largest/smallest big/small long/short longer/shorter old/new young/old
older/younger early/late earlier/later first/last before/after above/below over/under
inside/outside with/without always/never often/rarely usually/seldom all/none everyone/nobody
everything/nothing increase/decrease increased/decreased increases/decreases increasing/decreasing
rise/fall rose/fell rising/falling reduce/raise reduced/raised win/lose won/lost winning/losing
victory/defeat open/close opened/closed start/stop started/stopped begin/end began/ended
beginning/end buy/sell bought/sold accept/reject accepted/rejected allow/forbid allowed/banned
support/oppose supported/opposed agree/disagree agreed/refused include/exclude included/excluded
including/excluding add/remove added/removed show/hide enable/disable send/receive sent/received
give/take gave/took arrive/leave arrived/left love/hate like/dislike remember/forget confirm/deny
confirmed/denied true/false right/wrong possible/impossible likely/unlikely able/unable
safe/dangerous legal/illegal positive/negative public/private strong/weak rich/poor easy/difficult
simple/complex fast/slow quickly/slowly hot/cold happy/sad alive/dead life/death died/survived
healthy/sick severe/mild effective/ineffective available/unavailable known/unknown common/rare
similar/different same/different major/minor majority/minority maximum/minimum important/trivial
necessary/optional success/failure successful/unsuccessful direct/indirect internal/external
local/global north/south east/west northern/southern eastern/western up/down top/bottom front/back
day/night morning/evening man/woman men/women male/female boy/girl father/mother son/daughter
husband/wife brother/sister children/adults friend/enemy war/peace guilty/innocent past/future
previous/next yesterday/tomorrow improve/worsen improved/worsened prevent/cause
prevents/causes benefit/harm import/export full/empty wide/narrow heavy/light cheap/expensive
clean/dirty yes/no active/inactive present/absent left/right on/off in/out upper/lower inner/outer
forward/backward clockwise/counterclockwise horizontal/vertical tighten/loosen lock/unlock
connect/disconnect install/uninstall upload/download push/pull insert/remove raise/lower
hypertension/hypotension acute/chronic benign/malignant inhale/exhale oral/intravenous buyer/seller
landlord/tenant employer/employee lender/borrower plaintiff/defendant creditor/debtor gross/net
credit/debit profit/loss assets/liabilities permitted/prohibited required/optional
mandatory/voluntary allow/block allowed/blocked enabled/disabled save/delete keep/discard
sender/recipient inlet/outlet input/output wet/dry
"""
_QUANTITIES = """
two/three/four/five/six/seven/eight/nine/ten/twelve/twenty/fifty second/third/fourth/fifth
hundred/thousand/million/billion hundreds/thousands/millions minutes/hours/days/weeks/months/years
minute/hour/week/month/year half/quarter/double hourly/daily/weekly/monthly/annually once/twice
miles/metres/inches mg/kg/ml dollars/euros/pounds
monday/tuesday/wednesday/thursday/friday/saturday/sunday
january/february/april/june/july/august/september/october/november/december
"""
# Obligation, time, cause and condition.
_LOGIC = """
must/may should/could will/might shall/may because/although because/unless if/unless if/because
when/unless until/after while/after since/until despite/through therefore/nevertheless
also/only still/already almost/exactly some/all several/all both/neither from/towards
probably/certainly here/there already/soon
"""
_PERSONS = "he/we/they/you/i she/we/they/you/i his/our/their/your/my her/our/your/my him/us/them/me"
_GENDERS = "he/she his/her him/her himself/herself"
# Elsewhere one pronoun may serve for both he and she.
_GENDERED_LANGUAGES = "ar bg ca cs da de el fr he hr is lt lv nb nl pl pt ru sk sl sr sv uk zh ja"

_AUXILIARY = "is|are|was|were|has|have|had|will|would|could|should|must|may"
_NEGATIONS = (
    (r"\b(?:can['’]t|cannot)\b", "can"),
    (r"\bwon['’]t\b", "will"),
    (r"\b(\w+?)(?:n['’]t| not)\b", r"\1"),
    (r"\bnever (\w+)", r"\1"),
    (r"(?<=\w )no(?= \w)", "some"),
    (rf"\b({_AUXILIARY})\b(?= \w)", r"\1 not"),
    (r"\bcan\b", "cannot"),
)


@cache
def _parse_alternatives(table: str) -> dict[str, list[str]]:
    alternatives: dict[str, list[str]] = defaultdict(list)
    for words in (entry.split("/") for entry in table.split()):
        for word in words:
            alternatives[word] += [other for other in words if other != word]
    return dict(alternatives)


def list_alternatives(kind: str, word: str, other_language: str) -> list[str]:
    is_gendered = other_language in _GENDERED_LANGUAGES.split()
    table = {
        "antonym": _OPPOSITES,
        "logic": _LOGIC,
        "number": _QUANTITIES,
        "pronoun": f"{_PERSONS} {_GENDERS} {_GENDERS} {_GENDERS}" if is_gendered else _PERSONS,
    }.get(kind, "")
    words = _parse_alternatives(table).get(word.lower(), [])
    is_capitalized = word[0].isupper() and word != "I"
    return [other.capitalize() if is_capitalized or other == "i" else other for other in words]


def toggle_negation(text: str) -> tuple[int, int, str] | None:
    """Return a range of `text` and a replacement that removes a negation, or else adds one."""
    for pattern, replacement in _NEGATIONS:
        if match := re.search(pattern, text):
            return *match.span(), match.expand(replacement)
    return None
