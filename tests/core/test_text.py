import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st

from newsift.text.figures import figures_in
from newsift.text.language import has_word_data, language_of
from newsift.text.profile import PROFILES
from newsift.text.sentences import split_sentences
from newsift.text.terms import term_of, terms_of, weight_of
from newsift.text.words import negations_in, split_words


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "Rain fell on\nthe coast in\nMay.\n    Crops grew",
            ["Rain fell on the coast in May.", "Crops grew"],
        ),
        ("Mr. Orr left.Then it rained.", ["Mr. Orr left.", "Then it rained."]),
        ("By Ann Orr\nThe mill shut.", ["By Ann Orr", "The mill shut."]),
    ],
)
def test_sentences(text, sentences):
    assert split_sentences(text, "en") == sentences


def test_chinese_sentences():
    assert split_sentences("作者：林青\n他说：“桥已封闭。请绕行！”", "zh") == [
        "作者：林青",
        "他说：“桥已封闭。",
        "请绕行！”",
    ]


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("ZYLKOR INC <ZYLK> 3RD QTR NET", None, "en"),
        ("Valdry quits", None, "en"),
        ("Incendie dans un entrepôt à Lyon", "en-US", "fr"),
        ("央行发布 LPR 报价", None, "zh"),
        ("Hotel in Berlin", "de_DE", "de"),
        ("Orban blocks Kyiv aid", None, "en"),
        ("Shr 12 cts vs 9 cts Net 1,204,000 vs 911,000 Revs 14.2 mln", None, "en"),
        ("The harbour was closed after the storm, and ferries have been cancelled", "de", "en"),
        ("Мост закрыли после шторма", None, "ru"),
        ("Міст закрили після шторму", "en", "uk"),
        ("Cierran el puente tras la tormenta", None, "es"),
        ("Most je zatvoren nakon oluje", "hr", "sh"),
        ("嵐で橋が閉鎖された", None, "ja"),
        ("首相辞任", "ja", "ja"),
        ("폭풍으로 다리가 폐쇄됐다", None, "ko"),
        ("Daraja limefungwa baada ya dhoruba kubwa kupiga pwani", None, "sw"),
    ],
)
def test_language(text, declared, language):
    assert language_of(text, declared) == language


@pytest.mark.parametrize(
    ("now", "was", "same"),
    [
        ("twenty-five", "25", True),
        ("$4.2bn", "4,200 million dollars", True),
        ("half a million", "500,000", True),
        ("two days", "48 hours", True),
        ("25 basis points", "a quarter point", True),
        ("2,400 kg", "2.4 tonnes", True),
        ("8-3/4 pct", "8.75%", True),
        ("about 31,500", "31,480", True),
        ("nearly 30", "28", True),
        ("3.5万", "35000", True),
        ("十二人", "12人", True),
        ("two million three hundred thousand", "2.3m", True),
        ("two hundred and fifty", "250", True),
        ("3.2%", "3.19 percent", True),
        ("$3.20", "$3.2", True),
        ("100000", "100,000", True),
        ("F-16", "F 16", True),
        ("version 3.20", "version 3.19", False),
        ("version 3.20", "version 3.2", False),
        ("1.2.13", "1.21.3", False),
        ("CVE-2031-4410", "CVE-2031-4411", False),
        ("ticket 482100", "ticket 482104", False),
        ("won 2-1", "won 2-2", False),
        ("gate 14A", "gate 14B", False),
        ("2,5", "25", False),
        ("-3C", "3C", False),
        ("30", "28", False),
        ("over 30", "under 30", False),
        ("2020", "2019", False),
        ("more than 30", "28", False),
        ("about 150", "about 140", False),
        ("31,480", "about 31,500", False),
        ("six months", "six weeks", False),
        ("-0.3%", "0.3%", False),
        ("4.75%", "4.5%", False),
    ],
)
def test_figures(now, was, same):
    (new,), (known,) = (figures_in(text, language_of(text)) for text in (now, was))
    assert new.restates(known) == same


@pytest.mark.parametrize(
    ("language", "text", "figures"),
    [
        ("de", "2,5 Prozent von 1.200 Firmen", [(2.5, None), (1200, None)]),
        ("de", "mehr als zwölf Tote, eine Million Euro", [(12, 1), (1e6, None)]),
        ("fr", "près de 10\u202f000 foyers et 2,5 milliards", [(10_000, -1), (2.5e9, None)]),
        ("es", "treinta y dos mil personas y 1,500 millones", [(32_000, None), (1.5e9, None)]),
        ("ru", "около 5 тыс. человек, не менее трёх домов", [(5000, 0), (3, None)]),
        ("pl", "ponad 3,5 mln zł", [(3.5e6, 1)]),
        ("tr", "yüzde 40 zam, 3 binden fazla kişi", [(40, None), (3000, 1)]),
        ("hi", "१२ लाख से अधिक लोग", [(1.2e6, 1)]),
        ("ar", "نحو ٢٫٥ مليون", [(2.5e6, 0)]),
        ("ja", "約1億2000万円、三人が負傷", [(1.2e8, 0), (3, None)]),
        ("ko", "3만 5000명 이상", [(35_000, 1)]),
        ("zh", "300多人撤离，百分之五，3千米", [(300, 1), (5, None), (3, None)]),
        (
            "en",
            "In 2019, 300 left; 5 million 2020 models",
            [(2019, None), (300, None), (5e6, None), (2020, None)],
        ),
    ],
)
def test_figures_in_other_languages(language, text, figures):
    assert [(each.value, each.hedge) for each in figures_in(text, language)] == figures


def test_a_figure_knows_what_it_counts():
    counted = [each.counts for each in figures_in("12 of the homes, $5 and 3% in 2020.", "en")]
    assert counted == [*terms_of("home dollar percent"), None]


@pytest.mark.parametrize(
    ("language", "affirmed", "denied"),
    [
        ("en", "No. 1 seed will play", "No. 1 seed won’t play"),
        ("de", "Es gibt Verletzte", "Es gibt keine Verletzten"),
        ("fr", "Il est plus grand", "Il n'est plus ministre"),
        ("cs", "Vláda zákon schválila", "Vláda zákon neschválila"),
        ("tr", "Meclis yasayı onayladı", "Meclis yasayı onaylamadı"),
        ("ru", "Мост открыт", "Мост не открыт"),
        ("ar", "وافق البرلمان", "ولم يوافق البرلمان"),
        ("ja", "けが人がいる", "けが人はいない"),
        ("ko", "법안을 승인했다", "법안을 승인하지 않았다"),
        ("zh", "无人机未来不断增加", "事故未造成伤亡"),
    ],
)
def test_negations(language, affirmed, denied):
    assert [negations_in(split_words(each, language), language) for each in (affirmed, denied)] == [0, 1]


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "die Brücken", "Brücke"),
        ("de", "zwölf 2,5", "12 2.5"),
        ("fr", "l'Ukraine, 10 000", "Ukraine 10000"),
        ("ru", "что мосты", "моста"),
        ("uk", "Україною", "України"),
        ("tr", "İSTANBUL'DA", "İstanbul"),
        ("sh", "Београд", "Beograda"),
        ("ar", "الحكومة", "حكومة"),
        ("he", "בירושלים", "ירושלים"),
        ("ko", "의원들은 서울에서", "의원 서울"),
        ("ja", "橋が閉鎖された", "橋を閉鎖"),
        ("zh", "颱風登陸", "台风登陆"),
    ],
)
def test_forms_of_a_word_share_a_term(language, one, other):
    assert terms_of(one, language) == terms_of(other, language) != []


def test_words_are_cut_whole():
    assert split_words("भारत में बारिश", "hi") == ["भारत", "में", "बारिश"]
    assert split_words("ฝนตก 2.5 ชั่วโมง", "th")[-2:] == ["2.5", "ชั่วโมง"]
    assert split_words("マケドニア議会がiPhoneを禁止", "ja") == [
        "マケドニア",
        "議会",
        "が",
        "iPhone",
        "を",
        "禁止",
    ]


def test_a_stretching_mark_alone_is_no_word():
    assert terms_of("لندن ـ رويترز", "ar") == terms_of("لندن رويترز", "ar")


def test_a_province_is_not_its_city():
    province, city = set(terms_of("吉林省", "zh")), set(terms_of("吉林市", "zh"))
    assert province != city and province & city == set(terms_of("吉林", "zh"))


def test_common_words_weigh_less_in_their_own_language():
    assert weight_of(term_of("город", "ru")) < 2 < weight_of(term_of("паводок", "ru"))


def test_sentences_outlast_abbreviations():
    assert split_sentences("Jest 5 tys. osób. M. Nowak wyjechał.", "pl") == [
        "Jest 5 tys. osób.",
        "M. Nowak wyjechał.",
    ]
    assert split_sentences("पुल बंद है। बारिश हुई।", "hi") == ["पुल बंद है।", "बारिश हुई।"]


def test_every_language_with_frequencies_has_a_profile():
    assert set(filter(has_word_data, PROFILES)) == set(wordfreq.available_languages("small"))


@pytest.mark.parametrize("language", [*PROFILES, "und"])
def test_every_profile_reads_figures(language):
    assert [each.value for each in figures_in("12 %, 7", language)] == [12, 7]
    assert negations_in(["12"], language) == 0


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.text() | st.text("0123456789.,-:/%$ 'kmA万亿十两点人²٣ّ\u200c"),
    st.sampled_from(["en", "zh", "ja", "ar", "fr", "ko", "und"]),
)
def test_any_text_can_be_read(text, language):
    assert all(term > 0 for term in terms_of(text, language))
    assert all(each.restates(each) for each in figures_in(text, language))
    assert negations_in(split_words(text, language), language) >= 0 and language_of(text)
