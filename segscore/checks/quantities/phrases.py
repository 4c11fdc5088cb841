"""Words around numbers that CLDR lacks. Alternatives are separated by "|"."""

from typing import NamedTuple


class ComparatorPhrases(NamedTuple):
    """Regular expressions, matched against folded text."""

    less: str
    greater: str
    negation: str
    # The phrases that follow the quantity. The default never matches.
    less_suffix: str = "(?!)"
    greater_suffix: str = "(?!)"


COMPARATOR_PHRASES = {
    "en": ComparatorPhrases(
        "(?:less|fewer|lower|smaller|younger|shorter) than|below|under|up to|at most"
        "|max(?:imum)?(?: of)?",
        "(?:more|greater|higher|larger|older|longer) than|above|over|at least|exceed(?:s|ing)?"
        "|min(?:imum)?(?: of)?",
        r"not|no|never|\w+n't|cannot|without|unless|only",
        "or (?:less|fewer|lower|below|younger)",
        "(?:or|and) (?:more|higher|above|older|over|greater)",
    ),
    "de": ComparatorPhrases(
        "(?:weniger|kleiner|niedriger|geringer|junger|kurzer) als|unter(?:halb(?: von)?)?|bis zu"
        "|hochstens|max(?:imal)?",
        "(?:mehr|grosser|hoher|alter|langer) als|uber|oberhalb(?: von)?|mindestens|wenigstens|mind",
        r"nicht|kein\w*|nie(?:mals)?|ohne|nur",
        "oder weniger",
        "oder mehr",
    ),
    "fr": ComparatorPhrases(
        "moins d[e']|inferieure?s? (?:ou egale?s? )?a|(?:en |au-)dessous d[e']|jusqu'a|au plus"
        "|maximum(?: de)?",
        "plus d[e']|superieure?s? (?:ou egale?s? )?a|au-(?:dessus|dela) d[e']|au moins"
        "|minimum(?: de)?",
        r"ne|n(?=')|sans|non|(?<=^)pas|pas(?= plus| moins)|seulement",
        "ou moins|(?:au )?maximum",
        "(?:ou|et) plus|(?:au )?minimum",
    ),
    "es": ComparatorPhrases(
        "menos del?|(?:inferior|menor)(?:es)? (?:o igual )?(?:al?|de|que)|debajo del?|hasta"
        "|maximo(?: de)?",
        "mas del?|(?:superior|mayor)(?:es)? (?:o igual )?(?:al?|de|que)|encima del?"
        "|(?:al|por lo) menos|minimo(?: de)?",
        r"no|nunca|sin|ningun\w*|solo",
        "o menos|como maximo",
        "o mas|como minimo",
    ),
    "pt": ComparatorPhrases(
        "menos (?:de|do que|que)|(?:inferior|menor)(?:es)? (?:a|de|que)|abaixo d[eo]s?|ate"
        "|maximo(?: de)?",
        "mais (?:de|do que|que)|(?:superior|maior)(?:es)? (?:a|de|que)|acima d[eo]s?"
        "|(?:pelo|ao) menos|minimo(?: de)?",
        r"nao|nunca|sem|nenhum\w*|apenas",
        "ou menos",
        "ou mais",
    ),
    "it": ComparatorPhrases(
        "meno d(?:i|el)|(?:inferior|minor)[ei] (?:a[il]?|di)|sotto(?: i)?|fino a|massimo(?: di)?",
        "piu d(?:i|el)|(?:superior|maggior)[ei] (?:a[il]?|di)|(?:sopra|oltre)(?: i)?|almeno"
        "|minimo(?: di)?",
        r"non|mai|senza|nessun\w*|solo",
        "o meno",
        "o piu",
    ),
    "nl": ComparatorPhrases(
        "(?:minder|lager|kleiner|jonger) dan|onder(?: de)?|maximaal|hoogstens|ten hoogste",
        "(?:meer|hoger|groter|ouder) dan|boven(?: de)?|minimaal|minstens|ten ?minste|ruim",
        "niet|geen|nooit|zonder|alleen",
        "of minder",
        "of meer",
    ),
    "sv": ComparatorPhrases(
        "(?:mindre|lagre|farre) an|upp till|hogst|max(?:imalt)?",
        "(?:mer|hogre|fler|storre) an|over|minst",
        r"inte|ej|aldrig|ing(?:en|a|et)|utan",
    ),
    "pl": ComparatorPhrases(
        r"(?:mniej|nizsz)\w* niz|ponizej|maksymalnie|(?:co )?najwyzej",
        r"(?:wiecej|wieksz|wyzsz)\w* niz|powyzej|ponad|(?:co |przy)najmniej|minimum",
        r"nie|nigdy|bez|tylko",
        "lub mniej",
        "lub wiecej",
    ),
    "cs": ComparatorPhrases(
        "(?:mene|mensi|nizsi) nez|pod|nejvyse|maximalne",
        "(?:vice|vetsi|vyssi) nez|nad|pres|nejmene|alespon|minimalne",
        r"ne(?!z\b|bo\b|j)\w*|nikdy|bez|pouze",
    ),
    "ru": ComparatorPhrases(
        "(?:менее|меньше|ниже|младше|моложе)(?:,? чем)?|максимум",
        "(?:более|больше|выше|старше|свыше)(?:,? чем)?|минимум|по (?:меньшеи|краинеи) мере",
        "не|нельзя|нет|без|только",
        "(?:или|и) (?:менее|меньше|ниже)",
        "(?:или|и) (?:более|больше|выше|старше)",
    ),
    "uk": ComparatorPhrases(
        "(?:менше?|нижче)(?:,? ніж)?|максимум|щонаибільше",
        "(?:більше?|вище)(?:,? ніж)?|понад|мінімум|щонаименше|принаимні",
        "не|ні|без|лише",
    ),
    "tr": ComparatorPhrases(
        "en (?:fazla|cok)|maksimum",
        "en az|minimum",
        r"degil\w*|yok\w*|\w+m[ae](?:y|z|m|d|n)\w*|\w+m[iu]yor\w*",
        r"'?\w{0,3}[dt][ae]n (?:daha )?(?:az|dusuk|kucuk)\w*|'?\w{0,5} altin\w+",
        r"'?\w{0,3}[dt][ae]n (?:daha )?(?:fazla|cok|yuksek|buyuk)\w*|'?\w{0,5} (?:uzeri|ustu)\w+",
    ),
    "ar": ComparatorPhrases(
        "(?:اقل|اصغر) من|[يت]قل عن",
        "(?:اكثر|اكبر|اعلى) من|[يت]زيد (?:عن|على)",
        "و?(?:لا|لم|لن|ليس|الا|عدم|غير)",
        "على الاكثر|كحد اقصى|او اقل",
        "على الاقل|كحد ادنى|او اكثر",
    ),
    "zh": ComparatorPhrases(
        "[小低少][于於]|最多|至多|不到|不足|未[满滿]",
        "[大高多][于於]|超[过過]|至少|最少",
        "不(?![到足])[得能要应應可宜]?|勿|未(?![满滿])|没有?|沒有?|无|無|禁止",
        "或?以下|以[内內]",
        "或?以上",
    ),
    "ja": ComparatorPhrases(
        "最大で?|最高で?",
        "少なくとも|最低で?|最小で?",
        "ない|ません|ず|禁止|不可",
        "以下|未満|以内|を下回",
        "以上|超|を超|を上回",
    ),
    "ko": ComparatorPhrases(
        "최대", "최소(?:한)?|적어도", "않|없|마십|마세|안 ", "이하|미만|이내", "이상|[을를]? ?초과"
    ),
}
# Roots of other wordings that can replace a comparator symbol, in any of those languages.
COMPARISON_ROOTS = (
    "less|fewer|more|great|low|high|small|larg|older|younger|exceed|within|least|most|min|max|until"
    "|from|after|before|wenig|klein|gross|mehr|unter|uber|hoch|hoh|ab |bis |innerhalb|moins|plus"
    "|infer|super|depass|partir|meno|mas |mayor|maior|mais|piu|ate |hasta|mniej|wie[ck]|"
    "мен|бол|выш|ниж|до |от |старш|az|fazla|alt|uzer|اقل|اكثر|اكبر|اصغر|[小低少大高多超上下内満]"
    "|이[상하내]|미만|초과"
)

# Unit names and abbreviations by language. "" applies to every language.
UNIT_NAMES = {
    "": {
        "microgram": "mcg", "second": "sec|secs", "gram": "gr", "celsius": "° C|ºC|º C|˚C|°С",
        "fahrenheit": "° F|ºF|˚F", "volt": "v|VAC|VDC|Vac|Vdc|VCA|VCC", "watt": "w",
        "kilobyte": "KB|KiB|kb|Kb|kbyte", "megabyte": "MiB|mb|Mbyte",
        "gigabyte": "GiB|gb|Gbyte", "terabyte": "TiB|tb|Tbyte", "kilobit": "Kb|Kbit",
        "kilogram": "kilo|kilos|kgs", "kilometer": "kms", "kilowatt-hour": "kW·h|kW h|kW-h",
        "pound-force-foot": "ft-lbs|ft-lbf|ft lb|ft lbs|ft·lb|ft·lbf|ft.lb|ft. lbs|ft.-lb|ft.-lbs"
        "|lb-ft|lb ft|lb·ft|lbf·ft|lbf-ft|lbf ft|foot-pound|foot-pounds|foot pounds",
        "pound-force-inch": "in-lbs|in-lbf|in·lb|in. lbs|lb-in|lbf·in|lbf-in|inch-pounds",
    },
    "en": {
        "meter": "metre|metres", "kilometer": "kilometre|kilometres", "liter": "litre|litres",
        "centimeter": "centimetre|centimetres", "millimeter": "millimetre|millimetres",
        "milliliter": "millilitre|millilitres", "square-meter": "square metres|sq m",
        "square-kilometer": "square kilometres|sq km", "tonne": "ton|tons|tonne|tonnes",
        "percent": "per cent|pc", "pint-imperial": "pint|pints", "celsius": "C|degrees C",
        "gallon-imperial": "gallon|gallons", "fahrenheit": "degrees F", "fluid-ounce": "oz|ounces",
        "international-unit": "unit|units|international units", "tablet": "tablet|capsule|pill",
        "occurrence": "times", "kilocalorie": "calories", "year": "yr|yrs", "week": "wk|wks",
    },
    "de": {
        "international-unit": "Einheit|Einheiten|I. E|E", "tablet": "Tablette|Kapsel",
        "occurrence": "mal", "year": "jährig|jährige", "day": "tägig|tägige",
        "kilocalorie": "Kalorien", "revolution": "U",
    },
    "fr": {
        "international-unit": "unité|unités", "tablet": "comprimé|gélule", "occurrence": "fois",
        "day": "j", "revolution": "tr", "minute": "mn", "kilobyte": "Ko|Kio",
        "megabyte": "Mio", "gigabyte": "Gio",
        "kilocalorie": "calories",
    },
    "es": {
        "international-unit": "unidad|unidades", "tablet": "comprimido|tableta|cápsula|pastilla",
        "occurrence": "veces", "kilocalorie": "calorías",
    },
    "pt": {
        "international-unit": "unidade|unidades", "tablet": "comprimido|cápsula",
        "occurrence": "vezes", "kilocalorie": "calorias",
    },
    "it": {
        "international-unit": "unità", "tablet": "compressa|compresse|capsule",
        "occurrence": "volte", "day": "die", "kilocalorie": "calorie",
    },
    "nl": {"international-unit": "eenheden", "tablet": "tablet|tabletten", "occurrence": "keer"},
    "pl": {
        "international-unit": "j.m|jednostek|jednostki", "tablet": "tabletki|tabletek",
        "occurrence": "razy", "day": "dobę|doba", "gram": "gramów",
    },
    "ru": {
        "international-unit": "МЕ|ЕД|единиц|единицы", "tablet": "таблетки|таблеток|капсулы",
        "occurrence": "раз|раза", "day": "сут|сутки|суток", "second": "сек", "revolution": "об",
        "newton-meter": "Нм|Н·м", "kilowatt-hour": "кВт·ч|кВт-ч|кВтч", "ampere-hour": "А·ч|Ач",
        "milliampere-hour": "мА·ч|мАч", "millimeter-ofhg": "мм рт", "kilocalorie": "калорий",
        "kilobyte": "КиБ|Кб", "megabyte": "МиБ|Мб", "gigabyte": "ГиБ|Гб",
    },
    "uk": {"international-unit": "МО|ОД", "day": "доба|добу|діб", "newton-meter": "Нм|Н·м"},
    "tr": {
        "international-unit": "ünite", "tablet": "tablet", "occurrence": "kez|defa",
        "percent": "yüzde", "permille": "binde",
    },
    "ar": {
        "milligram": "ملغ|ملغم|مجم|ملجم|مغ", "kilogram": "كغ|كجم|كلغ", "microgram": "ميكروغرام|مكغ",
        "gram": "جم|غم|جرام", "international-unit": "وحدة دولية", "percent": "في المائة|في المئة",
    },
    "zh": {
        "kilogram": "公斤|千克", "kilometer": "千米|公里", "meter": "公尺|米", "day": "日|天",
        "centimeter": "公分|厘米", "international-unit": "单位|單位|国际单位|國際單位",
        "tablet": "片|粒", "occurrence": "次", "year": "岁|歲|周年|週年|周岁", "minute": "分",
        "month": "个月|個月", "hour": "个小时|個小時|小時|小时", "week": "周|週|个星期|星期",
        "volt": "伏", "ampere": "安", "watt": "瓦", "milliampere-hour": "毫安时|毫安時",
        "newton-meter": "牛·米|牛米", "kilocalorie": "卡路里|大卡", "megabyte": "兆",
        "percent": "百分之|个百分点|個百分點", "permille": "千分之",
    },
    "ja": {
        "international-unit": "単位|国際単位", "tablet": "錠", "occurrence": "回", "year": "歳",
        "month": "ヶ月|カ月|ヵ月|か月|ケ月", "kilometer": "キロ", "kilogram": "キロ", "week": "週",
        "centimeter": "センチ", "millimeter": "ミリ", "milliliter": "ミリ", "milligram": "ミリ",
        "kilocalorie": "カロリー",
    },
    "ko": {"international-unit": "단위", "tablet": "정", "occurrence": "회", "year": "세|살"},
}  # fmt: skip
# Symbols that stand for a numerator and a denominator.
RATE_SYMBOLS = {
    "mph": ("mile", "hour"), "kph": ("kilometer", "hour"), "kmh": ("kilometer", "hour"),
    "rpm": ("revolution", "minute"), "mpg": ("mile", "gallon"), "gpm": ("gallon", "minute"),
    "bps": ("bit", "second"), "kbps": ("kilobit", "second"), "Mbps": ("megabit", "second"),
    "Gbps": ("gigabit", "second"), "MBps": ("megabyte", "second"), "mM": ("millimole", "liter"),
    "μM": ("micromole", "liter"), "nM": ("nanomole", "liter"), "cfm": ("cubic-foot", "minute"),
    "knot": ("nautical-mile", "hour"), "knots": ("nautical-mile", "hour"),
}  # fmt: skip
# Words for "per", in addition to CLDR's.
PER_WORDS = {
    "en": "a|an|each|every", "de": "je|am|in der", "fr": "a l'|de l'|le", "es": "al|a la|cada",
    "pt": "ao|a cada", "it": "all'|al|a", "ru": "в|на|за", "uk": "в|на|за", "zh": "每",
}  # fmt: skip
# Folded roots of adverbs that replace a denominator, such as "daily" for "/day".
RATE_ADVERB_ROOTS = {
    "second": "секунд|秒|초",
    "minute": "minut|минут|分|분",
    "hour": "hourly|stund|horair|horari|orari|l'ora|час|godzin|saat|[时時]|시|ساع",
    "day": "daily|taglich|tages|quotidi|journ|diari|giorn|dagel|dagl|днев|суточ|щоден|dzien|dob"
    "|denn|gun|[日天]|일|하루|يوم",
    "week": "weekly|wochen|hebdo|seman|settiman|wekel|недел|тиж|tygod|hafta|[周週]|주|اسبوع",
    "month": "monthly|monat|mens|maand|месяч|місяч|miesi|mesic|ayl|ayda|月|월|달|شهر",
    "year": "yearly|annu|anu|jahr|jaar|год|річ|roczn|rocn|yil|年|연|년|سنو",
}
HALF_ROOTS = (
    r"hal[bvf]|viertel|\b(?:demie?|medi[oa]|mei[oa]|mezz[oa]|meta|pul|fel)\b|moitie|mitad|metade"
    r"|\b(?:poł|polov|пол[отуклмчгс]|пів|yarim|bucuk|puol|quart|cuart|четверт)|نصف|半|반|分[之の]"
)
# Roots of words for a negative value, other than CLDR's "minus" and "zero".
NEGATIVE_ROOTS = (
    "freez|frost|negat|loss|verlust|perte|perdid|ujemn|мороз|отриц"
    "|氷点下|零下|负|負|マイナス|영하|음수"
)
PLUS_MINUS_PHRASES = (
    "plus(?: or |[ /-]| oder | ou )(?:minus|moins)|mas o menos|mas/menos|mais ou menos|piu o meno"
    "|плюс[ -]минус|正负|正負|プラスマイナス"
)
CURRENT_TYPE_PHRASES = {
    "DC": r"(?<![A-Za-z])V?(?:DC|CC)(?![A-Za-z])|Vdc|(?i:direct current|gleich(?:strom|spannung)"
    r"|courant continu|corr\w+ cont[ií]nua|gelijkstroom|пост(?:\.|оянн\w+) ток|prądu? stał)"
    r"|直流|직류",
    "AC": r"(?<![A-Za-z])V?(?:AC|CA)(?![A-Za-z])|Vac\b|(?i:alternating current"
    r"|wechsel(?:strom|spannung)|courant alternatif|corr\w+ altern|wisselstroom"
    r"|перем(?:\.|енн\w+) ток|prądu? (?:prze|z)mienn)|交流|교류",
}
# Folded roots of words that express a number without its numeral: "both", "a fortnight".
_TWO_WEEKS = r"fortnight|quinzaine|quincena|quinzena|week|woche|semaine|semana|недел"
PARAPHRASE_ROOTS = {
    0: r"\b(?:no|none|kein\w*|aucun\w*|ningun\w*|nenhum\w*|nessun\w*|geen|brak|yok|нет)\b"
    "|[無无](?![効效法])|なし|없|midnight|mitternacht|minuit|medianoche|полноч",
    2: r"\b(?:both|twice|couple|pair|beide|paar|amb[oa]s|entramb|oba\b|об[ае]\b|dou?[bp]|twin)"
    "|[両两兩双雙]|양|두 |둘",
    3: r"tripl|thrice|trio|quart[ae]|trimest|квартал",
    10: "decade|decenn|jahrzehnt",
    12: r"dozen|dutzend|douzaine|docena|duzia|дюжин|noon|midday|mittag|midi\b|mediodia|midnight",
    14: _TWO_WEEKS,
    15: rf"{_TWO_WEEKS}|{HALF_ROOTS}",
    24: "clock|rund um die uhr|круглосут|сут[ко]|全天|終日",
    30: HALF_ROOTS,
    50: HALF_ROOTS,
    100: "centur|jahrhundert|siecle|siglo|世[纪紀]",
}
# The dual number, which needs no numeral.
DUAL_ENDINGS = {"ar": r"\w\w(?:ان|ين|تا|تي)\b", "he": r"\wיים\b"}
# Folded words between a quantity and its noun: "5 mg of morphine", "the width is 20 cm".
LABEL_LINKS = "of|is|von|ist|betragt|de|est|es|di|van"
DIMENSION_ROOTS = {
    language: dict(zip(("length", "width", "height", "depth"), roots.split(), strict=True))
    for language, roots in {
        "en": "^(?:long|length)$ ^(?:wide|width)$ ^(?:high|height|tall)$ ^(?:deep|depth)$",
        "de": "^lange?$ ^breite?$ ^(?:hoch|hohe)$ ^tiefe?$",
        "fr": "^long(?:ueur)?$ ^large(?:ur)?$ ^haut(?:eur)?$ ^profondeur$",
        "es": "^(?:largo|longitud)$ ^anch(?:o|ura)$ ^alt(?:o|ura)$ ^profundidad$",
        "pt": "^comprimento$ ^largura$ ^altura$ ^profundidade$",
        "it": "^lunghezza$ ^larghezza$ ^altezza$ ^profondita$",
        "nl": "^(?:lang|lengte)$ ^breed(?:te)?$ ^hoog(?:te)?$ ^diep(?:te)?$",
        "pl": "^długosc ^szerokosc ^wysokosc ^głebokosc",
        "ru": "^длин ^ширин ^высот ^глубин",
        "zh": "[长長]度?[为為]?$ [宽寬]度?[为為]?$ 高度?[为為]?$ 深度?[为為]?$",
        "ja": "長さは?$ 幅は?$ 高さは?$ (?:奥行き?|深さ)は?$",
    }.items()
}
