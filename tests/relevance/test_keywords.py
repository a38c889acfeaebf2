import pytest

from newsift import Article, Topic
from newsift.errors import InputError


@pytest.mark.parametrize(
    ("keyword", "mention", "miss"),
    [
        ("pipeline", "PIPELINES burst", "A pipe line burst"),
        ("oil", "Oil's rise", "Soil is boiling"),
        ("interest rate", "Interest-rates fall", "The rate of interest"),
        ("interest rate", "Interest rates", "We lost interest. Rates fell."),
        ("Bank of England", "The Bank of England met", "England has a bank"),
        ("WHO", "WHO warns of flu", "The man who warned"),
        ("vitamin A", "Take vitamin A daily", "Take vitamin C and vitamin Alpha"),
        ("C++", "Written in c++, mostly", "Written in C"),
        ("COVID-19", "Covid 19 returns", "Covid returns"),
        ("5G", "New 5G masts", "New 4G masts"),
        ("足球", "国家足球队获胜", "国家篮球队获胜"),
        ("人工智能", "发展人工智能技术", "人工降雨和智能手机"),
        ("AI芯片", "新款ＡＩ芯片发布", "新款芯片发布"),
        ("Korea Północna", "Rakieta z Korei Północnej spadła", "Rakieta z Korei Południowej spadła"),
        ("North Korea", "Raport North Korea Watch ukazał się w środę", "Korea Północna wystrzeliła rakietę"),
        ("нефть", "Цены на нефти растут", "Цены на газ растут"),
        ("ООН", "Генсек ООН прибыл в город", "Генсек прибыл в город"),
        ("WHO", "Die WHO warnt vor der Grippe", "Die Ärzte warnen vor der Grippe"),
        ("भारत", "भारत में भारी बारिश", "शहर में भारी बारिश"),
        ("地震", "北部で大地震が起きた", "北部で大雨が降った"),
        ("台风", "颱風登陸", "暴雨來襲"),
        ("반도체", "시스템반도체가 성장했다", "자동차가 성장했다"),
        ("oil AND gas", "Gas and oil rise", "Oil rises"),
        ("oil NOT olive oil", "Oil rises", "Olive oil rises"),
        ("oil AND NOT olive", "Oil rises", "Olive oil rises"),
        ("crude oil -olive", "Crude oil rises", "Crude oil and olives rise"),
        ("coal OR oil AND gas", "Coal falls", "Oil falls"),
        ('"ROCK AND ROLL"', "Rock and roll lives", "Roll the rock"),
        ("-40", "It fell to -40 overnight", "It rose to 40 today"),
        ("Tesla", "Tesla在上海建厂", "丰田在上海建厂"),
    ],
)
def test_what_counts_as_a_mention(keyword, mention, miss):
    found, missed = Topic.from_keywords([keyword]).score([mention, miss])
    assert (found.relevant, found.words, found.sentences) == (True, [keyword], [mention])
    assert (missed.score, missed.level, missed.words) == (0, 1, [])


@pytest.mark.parametrize("veto", ["-olive", "NOT olive", '-"olive oil"', "-olive oil"])
def test_a_minus_alone_holds_for_every_keyword(veto):
    found = Topic.from_keywords(["oil", "gas", veto]).score(["Oil rises", "Gas rises. So does olive oil."])
    assert [each.relevant for each in found] == [True, False]


def test_levels_rise_with_the_share_of_sentences():
    filler = "Nothing happened today. "
    texts = [filler * 40 + "Oil rose.", "Oil rose. " + filler * 3, "Oil rose. Oil fell."]
    assert [each.level for each in Topic.from_keywords("oil").score(texts)] == [3, 4, 5]


def test_a_phrase_does_not_run_across_articles():
    found = Topic.from_keywords(["interest rate"]).score(
        [Article(title="No interest"), "Rate cut", "Interest"]
    )
    assert not any(each.relevant for each in found)


@pytest.mark.parametrize(
    "keywords",
    [
        [],
        [""],
        ["oil", " ? "],
        [None],
        ["oil AND"],
        ["OR oil"],
        ["-oil"],
        ["(oil OR gas) AND tax"],
        ["a OR -b"],
    ],
)
def test_bad_keywords(keywords):
    with pytest.raises(InputError, match="keyword"):
        Topic.from_keywords(keywords)
