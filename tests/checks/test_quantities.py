"""Whole quantities and identifiers. In a target, "[wrong|correct]" gives both of its variants."""

import re
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.checks import run_checks
from segscore.segments import Segment

VARIANTS = re.compile(r"\[([^|\]]*)\|([^|\]]*)\]")
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def find_highlights(pair, source, target):
    highlights = run_checks(Segment(source, target, *pair.split(">")))
    return [highlight for highlight in highlights if highlight.category in ("number", "url")]


def apply_suggestions(target, highlights):
    for highlight in reversed(highlights):
        assert highlight.suggestion is not None, highlight
        target = target[: highlight.start] + highlight.suggestion + target[highlight.end :]
    return target


CORRECTED_ERRORS = [
    # Comparators.
    ("en>de", "Stop if the pulse is < 45 bpm.", "Bei einem Puls [>|<] 45 abbrechen."),
    ("en>fr", "Weight ≥ 40 kg", "Poids [≤|≥] 40 kg"),
    ("en>es", "Age ≤ 12 years", "Edad [<|≤] 12 años"),
    ("en>zh", "Humidity <80%", "湿度[＞|<]80%"),
    ("en>ru", "Leakage current <0.5 mA", "Ток утечки [|<]0,5 мА"),
    ("de>en", "Druck 6 bar", "Pressure [>|]6 bar"),
    # Denominators.
    ("en>fr", "Give 7 mg/kg twice.", "Donner deux fois 7 mg[|/kg]."),
    ("en>ru", "Give 7 mg/kg.", "Вводите 7 мг[|/кг]."),
    ("en>zh", "Give 7 mg/kg.", "给予7毫克[|/千克]。"),
    ("en>de", "Give 7 mg.", "7 mg[/kg|] geben."),
    ("en>it", "Give 75 mg/m².", "Somministrare 75 mg/[kg|m²]."),
    ("en>es", "Run at 40 ml/h.", "Administrar a 40 ml/[min|h]."),
    ("en>ja", "Run at 40 mL/h.", "40 mL/[min|h]で投与する。"),
    ("en>ru", "Run at 40 ml/h.", "Скорость 40 мл/[мин|ч]."),
    ("en>de", "Start at 2 µg/kg/min.", "Mit 2 µg/kg/[h|min] beginnen."),
    ("en>pl", "Flow of 6 l/min", "Przepływ 6 l[|/min]"),
    ("en>de", "Sugar of 110 mg/dl", "Zucker von 110 mg/[l|dl]"),
    # Prefixes and units.
    ("en>fr", "Rated at 20 mW", "Puissance de 20 [MW|mW]"),
    ("en>ru", "Rated at 20 mW", "Мощность 20 [МВт|мВт]"),
    ("en>zh", "Rated at 20 mW", "额定功率20[兆瓦|毫瓦]"),
    ("en>de", "Use 10 MΩ.", "10 [mΩ|MΩ] verwenden."),
    ("en>de", "Use 47 µF.", "47 [nF|µF] verwenden."),
    ("en>es", "Fuse of 16 A", "Fusible de 16 [V|A]"),
    ("en>it", "Uses 300 kWh.", "Consuma 300 [kW|kWh]."),
    ("en>nl", "A link of 100 Mbit/s", "Een verbinding van 100 [MB|Mbit]/s"),
    ("en>fr", "Inflate to 35 psi.", "Gonfler à 35 [bar|psi]."),
    ("en>pt", "Keep at 200 kPa.", "Manter a 200 [MPa|kPa]."),
    ("en>de", "Floor of 85 m²", "Fläche von 85 [m³|m²]"),
    ("en>de", "Bake at 350 °F.", "Bei 350 [°C|°F] backen."),
    ("en>fr", "Limit of 0.5‰", "Limite de 0,5 [%|‰]"),
    ("en>tr", "Limit of 5%", "Sınır [‰|%]5"),
    ("en>es", "Give 20 IU.", "Administre 20 [ml|IU]."),
    ("en>pl", "Take 50 mcg.", "Przyjmij 50 [mg|μg]."),
    ("en>fr", "Wait 3 hours.", "Attendez 3 [minutes|heures]."),
    ("en>ko", "Take 5 mg.", "5[g|mg]을 복용하십시오."),
    ("en>ar", "Take 5 mg.", "تناول 5 [كغم|مغم]."),
    ("en>de", "Dilute 5-10 ml.", "5-10 [l|ml] verdünnen."),
    ("en>de", "Up to 50 km/h", "Bis zu 50 [m/s|km/h]"),
    ("en>de", "Sugar of 140 mg/dl", "Zucker von 140 [mmol/l|mg/dl]"),
    ("en>de", "Take 5 mg daily.", "Nehmen Sie täglich 5[| mg] ein."),
    # Currencies.
    ("en>zh", "It costs EUR 80.", "价格为80[美元|EUR]。"),
    ("en>fr", "It costs CHF 80.", "Il coûte 80 [EUR|CHF]."),
    ("en>de", "It costs 80 DKK.", "Es kostet 80 [SEK|DKK]."),
    ("en>de", "It costs CAD 80.", "Es kostet 80 [USD|CAD]."),
    ("de>en", "Es kostet 80 CHF.", "It costs [€|CHF ]80."),
    ("en>es", "It costs £80.", "Cuesta 80 [€|£]."),
    ("en>ru", "It costs 80 Swiss francs.", "Стоит 80 [евро|CHF]."),
    # Signs and current types.
    ("en>fr", "Accuracy: ±2 °C", "Précision : [|±]2 °C"),
    ("en>de", "Length of 40 ± 2 mm", "Länge von 40 [|± ]2 mm"),
    ("en>ja", "Accuracy: +/-3%", "精度：[|+/-]3%"),
    ("en>de", "Set the offset to -4 mm.", "Versatz auf [|-]4 mm stellen."),
    ("en>de", "Connect 12 V DC.", "12 V [AC|DC] anschließen."),
    ("en>fr", "Connect 230 VAC.", "Branchez 230 V [CC|CA]."),
    ("en>ja", "Connect 12 VDC.", "[AC|DC] 12 Vを接続します。"),
    ("en>de", "In: 230 V AC, out: 5 V DC", "Ein: 230 V [DC|AC], aus: 5 V [AC|DC]"),
    ("en>de", "From -10 °C to -5 °C", "Von -10 °C bis [|-]5 °C"),
    ("en>de", "Use a DC supply.", "Ein [AC|DC]-Netzteil verwenden."),
    # Multipliers, fractions and separators.
    ("en>de", "A fine of 3 million euros", "Eine Strafe von 3[| Millionen] Euro"),
    ("en>fr", "It has 8 million users.", "Il compte 8[| millions] utilisateurs."),
    ("en>de", "It has 4.35 million users.", "Es hat 4,35[| Millionen] Nutzer."),
    ("en>zh", "A fine of $3 million", "罚款[3|300万]美元"),
    ("en>es", "A fine of $3m", "Una multa de 3[| millones] $"),
    ("en>de", "It has 8 users.", "Es hat 8[ Millionen|] Nutzer."),
    ("en>de", "17 billion cells", "17 [Billionen|Milliarden] Zellen"),
    ("en>de", "Add 2¼ cups.", "[2¾|2¼] Tassen zugeben."),
    ("en>fr", "A 3/8 bolt", "Un boulon de [5/8|3/8]"),
    ("en>fr", "Add 1 1/2 cups.", "Ajoutez [1 1/4|1 1/2] tasse."),
    ("en>de", "Take ½ tablet.", "[¼|½] Tablette nehmen."),
    ("en>de", "Take 1/2 tablet.", "[1-2|1/2] Tablette nehmen."),
    ("en>de", "About 10⁶ cells", "Etwa [10⁹|10⁶] Zellen"),
    ("en>de", "It weighs 2,750 kg.", "Es wiegt [2,750|2.750] kg."),
    ("en>fr", "We sold 12,000 copies.", "Nous avons vendu [12,000|12\u202f000] exemplaires."),
    ("en>de", "A gap of 1.125 mm", "Ein Spalt von [1.125|1,125] mm"),
    ("de>en", "Es wiegt 2.750 kg.", "It weighs [2.750|2,750] kg."),
    # Values, in the target's format.
    ("en>de", "Pay 1,250.50 now.", "Zahlen Sie [1.205,50|1.250,50]."),
    ("en>ar", "Take 2.5 mg.", "تناول [٣٫٥|٢٫٥] ملغ."),
    ("en>zh", "2.5 million trees", "[25|250]万棵树"),
    ("en>de", "Dissolve 0.5 g.", "[50 mg|0,5 g] auflösen."),
    ("en>de", "Come at 4 pm.", "Komm um [17|16] Uhr."),
    ("en>de", "Come at 7 am.", "Komm um [19|7]:00 Uhr."),
    ("en>de", "Due 12/24/2031", "Bis 24.12.[2032|2031]"),
    ("en>fr", "Due March 4", "Pour le 4 [avril|mars]"),
    ("en>ja", "Due 1 April", "期限は[5|4]月1日"),
    ("en>de", "See 4.2.1.", "Siehe [4.1.2|4.2.1]."),
    # Exchanged numbers.
    ("en>fr", "Take 3 capsules every 6 hours.", "Prenez [6|3] gélules toutes les [3|6] heures."),
    ("en>de", "Use 4 screws every 30 cm.", "Alle [4|30] cm [30|4] Schrauben setzen."),
    ("en>es", "Mix 5 mg in 20 ml.", "Mezcle [20|5] mg en [5|20] ml."),
    ("en>de", "Take 2 tablets 3 times a day.", "[2|3]-mal täglich [3|2] Tabletten nehmen."),
    ("en>zh", "Take 2 tablets every 8 hours.", "每[2|8]小时服用[8|2]片。"),
    ("en>ru", "Heat to 80 °C for 15 minutes.", "Нагревайте [80|15] минут до [15|80] °C."),
    # Several wrong numbers.
    ("en>de", "Rooms 15, 27 and 39", "Räume [51|15], [72|27] und [93|39]"),
    ("en>de", "Use 250 ml at 60 °C for 45 min.", "[40|45] min bei [65|60] °C mit [200|250] ml."),
    ("en>fr", "From 120 to 340 and 560", "De [777|120] à [888|340] et [999|560]"),
    ("en>de", "Cut 40 x 40 cm.", "40 x [50|40] cm zuschneiden."),
    # Identifiers and addresses.
    ("en>fr", "Order part TR-218A.", "Commandez la pièce [TR-218E|TR-218A]."),
    ("en>de", "Order part TR-218A.", "Die [TB-218A|TR-218A]-Dichtung bestellen."),
    ("en>zh", "Order part TR-218A.", "请订购[TR-281A|TR-218A]零件。"),
    ("en>es", "Order part TR-218A.", "Pida la pieza [TR-218|TR-218A]."),
    ("en>de", "Use 12-3456-A or AB123/C.", "[12-3456-B|12-3456-A] oder [AB123/D|AB123/C]."),
    ("en>de", "Use TR-218A, not TR-218E.", "[TR-218E|TR-218A] verwenden, nicht TR-218E."),
    ("en>de", "Rated IP67", "Schutzart [IP65|IP67]"),
    ("en>it", "Use an M8 bolt.", "Usare un bullone [M6|M8]."),
    ("en>ru", "Model 4471-XB", "Модель [4471-XD|4471-XB]"),
    ("en>de", "Go to seat 14C.", "Gehen Sie zu Platz [14D|14C]."),
    ("en>de", "Fit AB-10 and CD-20.", "[CD-21|CD-20] und [AB-11|AB-10] einbauen."),
    ("en>de", "Write to help@example.org.", "Schreiben Sie an [hilfe|help]@example.org."),
]
# No suggestion: the correction needs the target's grammar.
UNCORRECTED_ERRORS = [
    ("en>de", "Store below 25 °C.", "[Über|Unter] 25 °C lagern."),
    ("en>fr", "Wait at least 10 minutes.", "Attendez [au plus|au moins] 10 minutes."),
    ("en>es", "No more than 4 doses", "[Al menos|No más de] 4 dosis"),
    ("en>ru", "Do not use if the level is < 30.", "Не применять при уровне [выше|ниже] 30."),
    ("en>ja", "For children under 12 years", "12歳[以上|未満]の子供向け"),
    ("en>zh", "Weight > 40 kg", "体重[低于|超过]40公斤"),
    ("en>de", "Take 20 mg per day.", "20 mg pro [Woche|Tag] einnehmen."),
    ("en>de", "Connect 12 V DC.", "12 V [Wechselstrom|Gleichstrom] anschließen."),
    ("en>de", "Order part TR-218A.", "Bestellen Sie das Teil[| TR-218A]."),
    ("en>de", "Wait 8 hours.", "[Sechs|Acht] Stunden warten."),
    ("en>de", "Take three tablets.", "[4|3] Tabletten nehmen."),
    ("en>de", "Limit of 60 mph", "Höchstens [60|97] km/h"),
]


@pytest.mark.parametrize(("pair", "source", "target"), CORRECTED_ERRORS + UNCORRECTED_ERRORS)
def test_only_the_wrong_variant_is_flagged(pair, source, target):
    highlights = find_highlights(pair, source, VARIANTS.sub(r"\1", target))
    assert highlights
    assert all(highlight.severity != "minor" for highlight in highlights)
    assert find_highlights(pair, source, VARIANTS.sub(r"\2", target)) == []


@pytest.mark.parametrize(("pair", "source", "target"), CORRECTED_ERRORS)
def test_the_suggestions_give_the_correct_variant(pair, source, target):
    wrong = VARIANTS.sub(r"\1", target)
    corrected = apply_suggestions(wrong, find_highlights(pair, source, wrong))
    assert corrected == VARIANTS.sub(r"\2", target)


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en>de", "Give 7 mg/kg/day.", "Täglich 7 mg pro kg Körpergewicht geben."),
        ("en>de", "Give 7 mg/kg.", "Je Kilogramm Körpergewicht 7 mg geben."),
        ("en>fr", "Give 7 mg/kg/day.", "Donner 7 mg/kg/j."),
        ("en>ru", "Give 7 mg/kg per day.", "Суточная доза — 7 мг/кг."),
        ("en>ru", "Give 7 mg/kg/day.", "Вводите 7 мг/кг/сут."),
        ("en>zh", "Give 7 mg/kg per day.", "每日每公斤体重7毫克。"),
        ("en>ja", "Give 7 mg/kg.", "体重1kgあたり7mgを投与する。"),
        ("en>es", "Run at 40 ml/h.", "Administrar 40 ml por hora."),
        ("en>de", "Run at 60 ml/h.", "Mit 1 ml/min geben."),
        ("en>de", "Drive at 60 mph.", "Mit 97 km/h fahren."),
        ("en>zh", "Drive at 100 km/h.", "以时速100公里行驶。"),
        ("en>de", "Spins at 1,400 rpm.", "Dreht mit 1.400 U/min."),
        ("en>fr", "Spins at 1,400 rpm.", "Tourne à 1 400 tr/min."),
        ("en>ru", "A link of 100 Mbps", "Канал 100 Мбит/с"),
        ("en>fr", "Needs 16 GB.", "Nécessite 16 Go."),
        ("en>de", "Use 5 mM.", "5 mmol/l verwenden."),
        ("en>de", "Draw 5 cc.", "5 ml aufziehen."),
        ("en>de", "Give 100 mcg.", "100 Mikrogramm geben."),
        ("en>ru", "Give 500 IU.", "Введите 500 МЕ."),
        ("en>fr", "Give 12 units.", "Injectez 12 UI."),
        ("en>de", "TAKE 5 MG", "5 mg EINNEHMEN"),
        ("en>de", "Has 150 hp.", "Hat 150 PS."),
        ("en>de", "Contains 200 calories.", "Enthält 200 kcal."),
        ("en>de", "He is 5 ft 11 in tall.", "Er ist 1,80 m groß."),
        ("en>de", "Freeze at -4 °F.", "Bei -20 °C einfrieren."),
        ("en>de", "Use a 0.9% solution.", "Eine Lösung mit 9 ‰ verwenden."),
        ("en>pl", "It has 85 m².", "Mieszka na 85 metrach kwadratowych."),
        ("en>de", "It costs CHF 80.", "Es kostet 80 Franken."),
        ("en>de", "It costs £80.", "Es kostet 80 Pfund."),
        ("en>sv", "It costs SEK 80.", "Det kostar 80 kr."),
        ("en>ja", "It costs $5 million.", "500万ドル（約7億円）です。"),
        ("en>fr", "It costs €5 million.", "Il coûte 5 M€."),
        ("en>de", "It costs $0.99.", "Es kostet 99 Cent."),
        ("en>de", "It costs $5/month.", "Es kostet monatlich 5 $."),
        ("en>de", "Weight < 40 kg", "Gewicht unter 40 kg"),
        ("en>de", "Age ≥ 18 years", "Ab 18 Jahren"),
        ("en>ja", "Age ≥ 18 years", "18歳以上"),
        ("en>fr", "Value >= 5", "Valeur ≥ 5"),
        ("en>de", "Do not take more than 4 doses.", "Nehmen Sie höchstens 4 Dosen."),
        ("en>de", "Do not store above 25 °C.", "Unter 25 °C lagern."),
        ("en>ru", "At least 60%", "Не менее 60%"),
        ("en>ja", "If more than 1 file is open", "2つ以上のファイルが開いている場合"),
        ("en>de", "Open Settings > 2-step login.", "Einstellungen → Anmeldung in 2 Schritten"),
        ("en>de", "Accuracy: ±2 °C", "Genauigkeit: plus/minus 2 °C"),
        ("en>de", "Accuracy: ±2 °C", "Genauigkeit: +/- 2 °C"),
        ("en>es", "Connect 12 V DC.", "Conecte 12 V CC."),
        ("en>ru", "Connect 12 V DC.", "Подключите 12 В постоянного тока."),
        ("en>de", "Add 2½ cups.", "2,5 Tassen zugeben."),
        ("en>de", "Wait 2½ hours.", "Zweieinhalb Stunden warten."),
        ("en>fr", "Add 1 1/4 cups.", "Ajoutez 1¼ tasse."),
        ("en>fa", "It rose to 4.2 percent.", "به ۴/۲ درصد رسید."),
        ("en>de", "About 2 × 10⁶ cells", "Etwa 2 Millionen Zellen"),
        ("en>es-MX", "It weighs 2,750 kg.", "Pesa 2,750 kg."),
        ("en>de", "It weighs 1,250,000 kg.", "Es wiegt 1,250,000 kg."),
        ("en>de", "Install version 2.100.", "Version 2.100 installieren."),
        ("en>de", "Take 2 tablets every 8 hours.", "Alle 8 Stunden 2 Tabletten nehmen."),
        ("en>ja", "in the 1980s", "1980年代に"),
        ("en>ru", "Order part KX-450B.", "Закажите деталь КХ-450В."),
        ("en>ja", "Order part TR-218A.", "部品ＴＲ－２１８Ａを注文する。"),
        ("en>de", "Order part TR-218A.", "Teil TR 218A bestellen."),
        ("en>fr", "HIV-1 cases in Q3", "Cas de VIH-1 au T3"),
        ("en>de", "Compare FILE1 with FILE2.", "DATEI1 mit DATEI2 vergleichen."),
        ("en>de", "Two A320s", "Zwei A320"),
    ],
)
def test_an_equivalent_quantity_passes(pair, source, target):
    assert find_highlights(pair, source, target) == []


def test_each_message_names_the_corresponding_source_number():
    highlights = find_highlights("en>de", "Use 250 ml for 45 min.", "40 min lang 200 ml nehmen.")
    assert [highlight.message for highlight in highlights] == [
        "The source has “45”, not “40”.",
        "The source has “250”, not “200”.",
    ]


def test_a_copied_separator_is_explained():
    (highlight,) = find_highlights("en>de", "It weighs 2,750 kg.", "Es wiegt 2,750 kg.")
    assert highlight.message == "In the target language, “2,750” means 2.75. The source has 2750."


@seeded
@given(
    st.lists(st.integers(1301, 10**7), min_size=2, max_size=3, unique=True),
    st.sampled_from(["de", "fr", "ru", "ja"]),
)
def test_suggestions_restore_values_that_were_rotated_between_units(cents, locale):
    def join_quantities(values, locale):
        numbers = (format_decimal(Decimal(value) / 100, locale=locale) for value in values)
        return "; ".join(f"{n} {u}" for n, u in zip(numbers, ("mg", "ml", "kW"), strict=False))

    source, wrong = join_quantities(cents, "en"), join_quantities(cents[1:] + cents[:1], locale)
    corrected = apply_suggestions(wrong, find_highlights(f"en>{locale}", source, wrong))
    assert corrected == join_quantities(cents, locale)


@seeded
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                [
                    *"0125 .,/-<≥±½⁶$%‰℃万:(", "10", "000", " mg", "/kg", " V DC", "KX-", " mph",
                    " million", " ft ", " pm", "e9", "CHF ", " per day", "۳", "at least ",
                ]
            ),
            max_size=10,
        ).map("".join),
        min_size=2,
        max_size=2,
    ),
    st.sampled_from(["en>de", "de>en", ">", "en>fa", "ru>zh"]),
)  # fmt: skip
def test_highlights_are_disjoint_and_suggestions_change_the_text(texts, pair):
    highlights = [h for h in find_highlights(pair, *texts) if h.side == "target"]
    end = 0
    for highlight in highlights:
        assert end <= highlight.start < highlight.end <= len(texts[1])
        assert highlight.suggestion != texts[1][highlight.start : highlight.end]
        end = highlight.end
