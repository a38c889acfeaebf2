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
        ("Tesla", "Tesla在上海建厂", "丰田在上海建厂"),
    ],
)
def test_what_counts_as_a_mention(keyword, mention, miss):
    found, missed = Topic.from_keywords([keyword]).score([mention, miss])
    assert (found.relevant, found.words, found.sentences) == (True, [keyword], [mention])
    assert (missed.score, missed.level, missed.words) == (0, 1, [])


def test_levels_rise_with_the_share_of_sentences():
    filler = "Nothing happened today. "
    texts = [filler * 40 + "Oil rose.", "Oil rose. " + filler * 3, "Oil rose. Oil fell."]
    assert [each.level for each in Topic.from_keywords("oil").score(texts)] == [3, 4, 5]


def test_a_phrase_does_not_run_across_articles():
    found = Topic.from_keywords(["interest rate"]).score(
        [Article(title="No interest"), "Rate cut", "Interest"]
    )
    assert not any(each.relevant for each in found)


@pytest.mark.parametrize("keywords", [[], [""], ["oil", " ? "], [None]])
def test_bad_keywords(keywords):
    with pytest.raises(InputError, match="keyword"):
        Topic.from_keywords(keywords)
