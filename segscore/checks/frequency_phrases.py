"""Regular expressions for frequencies in words, which CLDR lacks. It has only "per day"."""

from typing import NamedTuple

PERIODS = ("hour", "day", "week", "month", "year")


class FrequencyPhrases(NamedTuple):
    # For each of `PERIODS`, separated by ";": adverbs, and phrases that need no `quantifier`.
    adverbs: str
    # The words for "every" and "per".
    quantifier: str
    # For each of `PERIODS`, separated by ";": the nouns that follow `quantifier`.
    nouns: str
    # The word for "times" that follows a number.
    times: str
    # For the counts from 1, separated by ";": forms other than a CLDR numeral and `times`.
    counts: str = ""


_CHINESE = FrequencyPhrases(
    "",
    "每[个個一]?",
    "小[时時];天|日;周|週|星期;月;年",
    "次",
    ";[两兩]次",
)
FREQUENCY_PHRASES = {
    "en": FrequencyPhrases(
        "hourly;daily|nightly;weekly;monthly;yearly|annually",
        "every|each|(?:(?<=once )|(?<=twice |times ))an?",
        "hour;day;week;month;year",
        "times",
        "once|one time;twice;thrice",
    ),
    "de": FrequencyPhrases(
        r"stündlich\w*;täglich\w*;wöchentlich\w*;monatlich\w*;jährlich\w*",
        "jede[ns]?|je|(?<=mal )(?:am|im|in der|die)",
        "stunde;tag;woche;monat;jahr",
        "mal",
        "einmal",
    ),
    "nl": FrequencyPhrases(
        ";dagelijkse?|daags;wekelijkse?;maandelijkse?;jaarlijkse?",
        "elke?|iedere?",
        "uur;dag;week;maand;jaar",
        "keer|maal",
    ),
    "sv": FrequencyPhrases(
        ";dagligen;veckovis;månadsvis|månatligen;årligen",
        "varje|(?:(?<=gång )|(?<=gånger ))(?:om|i)",
        "timmen?;dag|dagen;veckan?;månad|månaden;år|året",
        "gånger|gång",
    ),
    "fr": FrequencyPhrases(
        r";quotidien\w*;hebdomadaire\w*;mensuel\w*;annuel\w*",
        "chaque|tous les|toutes les",
        "heures?;jours?;semaines?;mois;ans|année",
        "fois",
    ),
    "es": FrequencyPhrases(
        r";diari[oa]s?|diariamente;semanal\w*;mensual\w*;anual\w*",
        "cada|tod[oa]s l[oa]s|al|a la",
        "horas?;días?;semanas?;mes|meses;años?",
        "veces|vez",
    ),
    "pt": FrequencyPhrases(
        r";diári[oa]s?|diariamente;semana(?:l|is|lmente);mensa(?:l|is|lmente);anua(?:l|is|lmente)",
        "cada|tod[oa]s [oa]s|ao",
        "horas?;dias?;semanas?;mês|meses;anos?",
        "vezes|vez",
    ),
    "it": FrequencyPhrases(
        r";giornalier[oaie]|giornalmente|quotidian\w*;settimanal\w*;mensil\w*;annual\w*",
        "ogni|tutti i|tutte le|al|alla|all'|a",
        "ora;giorn[oi];settiman[ae];mes[ei];anno",
        "volte|volta",
    ),
    "pl": FrequencyPhrases(
        r";(?:co)?dziennie;tygodniowo|cotygodniow\w+;(?:co)?miesięcznie;(?:co)?rocznie",
        "co|na|każdego|(?:(?<=raz )|(?<=razy ))w",
        "godzinę;dzień|dnia|dobę;tydzień|tygodnia|tygodniu;miesiąc[au]?;roku?",
        "razy",
        "raz|jednokrotnie;dwukrotnie;trzykrotnie",
    ),
    "cs": FrequencyPhrases(
        ";(?:každo)?denně;týdně;měsíčně;(?:každo)?ročně",
        "každý|každou",
        "hodinu;den;týden;měsíc;rok",
        "krát",
        "jednou",
    ),
    "ru": FrequencyPhrases(
        r"ежечасн\w+;ежедневн\w+|в сутки;еженедельн\w+;ежемесячн\w+;ежегодн\w+",
        "каждый|каждую",
        "час;день;неделю;месяц;год",
        "раза?",
        "раз|однократно;дважды;трижды;четырежды",
    ),
    "uk": FrequencyPhrases(
        r"щогодини;щодня|щоденн\w+;щотижн\w+;щомісяц\w+|щомісячн\w+;щороку|щорічн\w+",
        "кожен|кожного|кожну|на",
        "годину;день|дня|добу;тиждень|тижня;місяць|місяця;рік|року",
        "рази|разів|раз",
        "раз;двічі;тричі",
    ),
    "tr": FrequencyPhrases(
        "saatte;günde|günlük;haftada|haftalık;ayda|aylık;yılda|yıllık",
        "her",
        "saat;gün;hafta;ay;yıl",
        "kez|kere|defa",
    ),
    "ar": FrequencyPhrases(
        ";يومي\u064b?ا;أسبوعي\u064b?ا;شهري\u064b?ا;سنوي\u064b?ا",
        "كل",
        "ساعة;يوم;أسبوع;شهر;سنة|عام",
        "مرات",
        "مرة واحدة|مرة;مرتين|مرتان;ثلاث مرات;أربع مرات;خمس مرات",
    ),
    "hi": FrequencyPhrases(
        ";प्रतिदिन|दैनिक|रोज़ाना|दिन में;साप्ताहिक|सप्ताह में;मासिक|महीने में;वार्षिक|सालाना|साल में",
        "हर",
        "घंटे;दिन;सप्ताह|हफ्ते;महीने;साल",
        "बार",
    ),
    "zh": _CHINESE,
    "yue": _CHINESE,
    "ja": FrequencyPhrases(
        r";(?<!\d)[1一]日に?(?=\d回);週間?に?(?=\d回);(?<!\d)月に?(?=\d回);(?<!\d)年に?(?=\d回)",
        "毎",
        "時;日;週;月;年",
        "回",
    ),
    "ko": FrequencyPhrases(
        r";하루에|(?<!\d)1일(?= \d회);일주일에|(?<!\w)주(?= \d회);한 달에;일 년에",
        "매",
        "시간;일;주;월|달;년",
        "회|번",
        "한 번;두 번;세 번;네 번",
    ),
}
