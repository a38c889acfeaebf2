import pytest

from newsift.classifier.facts.statement import read_statement
from newsift.text.language import language_of
from newsift.text.sentences import split_sentences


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
    (new,), (known,) = ([t.figure for t in read_statement(text, "en") if t.figure] for text in (now, was))
    assert new.restates(known) == same
