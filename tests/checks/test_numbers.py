import pytest

from segscore.checks import run_checks
from segscore.results import Highlight, Range
from segscore.segments import Segment


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en>de", "", ""),
        ("en>de", "Pay 1,250.50 now.", "Zahlen Sie 1.250,50."),
        (">", "Pay 1,250.50 now.", "Zahlen Sie 1.250,50."),
        ("EN_us>x-odd", "Pay 1,250.50 now.", "Payez 1\u202f250,5."),
        ("en>de-CH", "1,250,000 trees", "1’250’000 Bäume"),
        ("en>hi", "1,250,000 trees", "१२,५०,००० पेड़"),
        ("en>hi", "2.5 million trees", "25 लाख पेड़"),
        ("en>ar", "Take 2.5 mg.", "تناول ٢٫٥ ملغ."),
        ("en>ja", "Room 314", "３１４号室"),
        ("en>zh", "2.5 million trees", "250万棵树"),
        ("en>ja", "120 million trees", "1億2000万本の木"),
        ("en>ko", "45 million trees", "나무 4천5백만 그루"),
        ("en>zh", "20 to 35 million trees", "2000万至3500万棵树"),
        ("en>es", "$4.2bn", "4200 millones de dólares"),
        ("en>es", "17 billion cells", "17 mil millones de células"),
        ("en>de", "17 billion cells", "17 Milliarden Zellen"),
        ("en>pl", "460,000 trees", "460 tys. drzew"),
        ("en>fr", "It has 42 rooms.", "Il compte quarante-deux pièces."),
        ("en>de", "It has forty-two rooms.", "Es hat 42 Zimmer."),
        ("en>ru", "with 40 rooms", "с сорока комнатами"),
        ("en>zh", "It has 42 rooms.", "它有四十二个房间。"),
        ("en>cs", "a 47-year-old baker", "sedmačtyřicetiletý pekař"),
        ("en>de", "a dozen eggs", "12 Eier"),
        ("en>fr", "the 17th century", "le XVIIe siècle"),
        ("en>de", "in the 1970s", "in den 70er Jahren"),
        ("en>zh", "in the 1970s", "20世纪70年代"),
        ("en>de", "Come at 4:45 pm.", "Komm um 16.45 Uhr."),
        ("en>fr", "Open 9am to 7pm", "Ouvert de 9h00 à 19h"),
        ("en>ja", "Come at 4:30 pm.", "16時半に来てください。"),
        ("en>de", "Due 12/24/2031", "Fällig am 24.12.2031"),
        ("en>de", "Due April 3.", "Fällig am 3.4."),
        ("en>fr", "Due 2031-03-04", "Pour le 4 mars 2031"),
        ("en>ja", "Due March 4, 2031", "期限は2031年3月4日"),
        ("en>ru", "Due 4 May 2031", "Срок — 4 мая 2031 г."),
        ("en>th", "in 2031", "ในปี 2574"),
        ("en>de", "Walk 20 miles at 95°F.", "Gehe 32 km bei 35 °C."),
        ("en>de", "half an inch of snow", "1,3 cm Schnee"),
        ("en>fr", "Call 0123 456 789.", "Appelez le 01 23 45 67 89."),
        ("en>zh", "COVID-19 tests", "新冠检测"),
        ("en>de", "Version 2.10.3", "Version 2.10.3"),
        ("en>ru", "Take 5 mg for 5 days.", "Принимайте 5 дней по 5 мг."),
        ("en>fr", "It costs $40.", "Il coûte 40 USD."),
        ("en>de", "It is -18 °C.", "Es sind minus 18 °C."),
        ("en>de", "It is -18 °C.", "Es sind 18 °C unter null."),
        ("en>zh", "It is -18 °C.", "气温为零下18°C。"),
        ("en>de", "Keep at 18-25 °C.", "Bei 18 bis 25 °C lagern."),
        ("en>de", "Keep at 18 °C -25 °C.", "Bei 18 °C -25 °C lagern."),
        ("en>de", "From 2 °C to 8 °C", "Von 2 °C -8 °C"),
        ("en>de", "Store at -18 °C.", "Bei \u201118 °C lagern."),
        ("en>ja", "Store at -18 °C.", "冷凍庫－18℃で保存。"),
        ("en>it", "Store at -18 °C.", "Conservare a 18 °C sottozero."),
        ("en>th", "Store at -18 °C.", "เก็บที่ติดลบ 18°C"),
        ("en>de", "Dissolve 0.5 g in 1,000 ml.", "500 mg in 1 l auflösen."),
        ("en>de", "within 48 hours", "innerhalb von 2 Tagen"),
        ("en>zh", "Get 30% off.", "打7折。"),
        ("de>en", "um halb 8", "at 7:30"),
        ("de>en", "450 TEUR", "EUR 450,000"),
        ("ja>zh", "4月1日から5月1日まで", "4月1日至5月1日"),
        ("en>ja", "From 1 April to 1 May", "4月1日から5月1日まで"),
        ("en>de", "Today: -20%", "Heute 20 % Rabatt"),
        ("en>de", "Call 020 7946 0958.", "Rufen Sie +44 20 7946 0958 an."),
        ("en>de", "Open from 9 am to 9 pm", "Von 9 bis 21 Uhr geöffnet"),
        ("en>de", "Come at 7 pm on Monday.", "Komm um 7 am Montag."),
        ("en>ja", "From 9 am to 5:05 pm", "午前9時から午後5時05分まで"),
    ],
)
def test_the_same_number_in_another_form_passes(flagged, pair, source, target):
    assert flagged(pair, source, target) == []


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en>de", "Take 2.5 mg.", "Nimm 25 mg.", "critical number target: 25"),
        ("en>ja", "Take 5 mcg/kg.", "5mgを服用。", "critical number target: 5"),
        ("en>ru", "It costs USD 20.", "Стоит 20 рублей.", "critical number target: 20"),
        ("en>de", "Balance: -$20", "Saldo: +20 $", "critical number target: 20"),
        ("en>de", "Dissolve 0.5 g.", "50 mg auflösen.", "critical number target: 50"),
        ("en>de", "Walk 100 m.", "Gehe 101 m.", "critical number target: 101"),
        ("en>ja", "Due 1 April", "期限は5月1日", "critical number target: 5月1"),
        ("en>de", "Take 5 mg.", "Nimm 5 g.", "critical number target: 5"),
        ("en>ru", "Take 5 mg.", "Примите 5 мкг.", "critical number target: 5"),
        ("en>zh", "Wait 30 days.", "请等待30小时再试。", "critical number target: 30"),
        ("en>de", "Walk 20 miles.", "Gehe 20 Kilometer.", "critical number target: 20"),
        (
            "en>de",
            "It cost $4 million.",
            "Es kostete 4 Millionen Euro.",
            "critical number target: 4",
        ),
        ("en>fr", "Store at -18 °C.", "Conserver à 18 °C.", "critical number target: 18"),
        ("en>de", "Offset: +3", "Versatz: −3", "critical number target: 3"),
        (">", "Take 2.5 mg.", "Nimm 25 mg.", "critical number target: 25"),
        ("en>de", "It is 3.4.", "Es ist 4,3.", "critical number target: 4,3"),
        ("en>de", "Take 0.5 mg.", "Nimm 0,05 mg.", "critical number target: 0,05"),
        ("en>de", "Take 5 mg.", "Nimm 5.000 mg.", "critical number target: 5.000"),
        ("en>de", "Take 1.250 mg.", "Nimm 1250 mg.", "critical number target: 1250"),
        ("en>ar", "Room 314", "الغرفة ٣٤١", "critical number target: ٣٤١"),
        ("en>zh", "2.5 million trees", "25万棵树", "critical number target: 25"),
        ("en>de", "17 billion cells", "17 Billionen Zellen", "critical number target: 17"),
        ("en>de", "Come at 4 pm.", "Komm um 17 Uhr.", "critical number target: 17"),
        ("en>de", "Come at 7 am.", "Komm um 19:00 Uhr.", "critical number target: 19"),
        ("en>fr", "Come at 7 pm.", "Viens à 7 h du matin.", "critical number target: 7"),
        ("en>ja", "Come at 7:30 p.m.", "午前7時30分に来て。", "critical number target: 7"),
        ("de>en", "Komm um 19 Uhr.", "Come at 7 am.", "critical number target: 7"),
        ("en>de", "Account 79460958", "Konto 4479460958", "critical number target: 4479460958"),
        ("en>de", "Due 12/24/2031", "Bis 24.12.2032", "critical number target: 24.12.2032"),
        ("en>fr", "Due March 4", "Pour le 4 avril", "critical number target: 4 avril"),
        ("en>de", "Walk 20 miles.", "Gehe 200 Meilen.", "critical number target: 200"),
        ("en>de", "the A320 wing", "der A380-Flügel", "critical number target: 380"),
        ("en>de", "Version 2.10.3", "Version 2.10.4", "critical number target: 2.10.4"),
        ("en>de", "It has 42 rooms.", "Es hat Zimmer.", "major number source: 42"),
        ("en>de", "It has sixteen rooms.", "Es hat 60 Zimmer.", "major number target: 60"),
        ("en>yo", "It has 42 rooms.", "Ó ní yàrá.", "minor number source: 42"),
    ],
)
def test_a_different_number_is_flagged(flagged, pair, source, target, expected):
    assert flagged(pair, source, target) == [expected]


def test_a_changed_number_links_to_the_original():
    message = "The source has “2.5”, not “25”."
    assert run_checks(Segment("😀 Take 2.5 mg.", "😀 Nimm 25 mg.", "en", "de")) == [
        Highlight("target", 7, 9, "critical", "number", 0.8, message, (Range(7, 10),))
    ]
