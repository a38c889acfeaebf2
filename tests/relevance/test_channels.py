import subprocess
import sys

import pytest

from newsift import Article, NoveltyFilter, Settings, Topic
from newsift.errors import ConfigError, ModelError
from newsift.intake import Intake
from newsift.text.analysis import Analyser
from tests.relevance.samples import GERMAN, OIL, OIL_RU, OIL_ZH, OTHER, OTHER_RU


def settings(**channels):
    return Settings(channels=channels)


def test_a_channel_holds_back_what_is_off_its_topic(saved):
    with NoveltyFilter(config=settings(default={"topic": saved})) as sifter:
        on, off, chinese, german = sifter.sift([OIL[0], OTHER[0], OIL_ZH[0], GERMAN])
    assert (on.kind, off.kind, off.deliver) == ("new", "off_topic", False)
    assert "oil" in on.relevance.words
    for verdict in (chinese, german):
        assert (verdict.deliver, verdict.relevance) == (True, None)
        assert "not trained for its language" in verdict.reason


def test_keywords_decide_in_every_language():
    with NoveltyFilter(config=settings(default={"keywords": ["oil", "нефть"]})) as sifter:
        verdicts = sifter.sift([OIL_RU[0], OTHER_RU[0], GERMAN, OIL_ZH[0]])
    assert [each.kind for each in verdicts] == ["new", "off_topic", "off_topic", "off_topic"]


@pytest.mark.parametrize("topic", [{}, {"keywords": ["kettle"], "min_level": 1}])
def test_a_channel_leaves_out_what_it_excludes(topic):
    offers = [Article(title="Black Friday: kettles at half price"), Article(title="Black kettle recalled")]
    with NoveltyFilter(config=settings(default={"exclude": ["black friday"], **topic})) as sifter:
        left_out, kept = sifter.sift(offers)
    assert (left_out.kind, left_out.deliver, kept.deliver) == ("off_topic", False, True)
    assert "black friday" in left_out.reason


def test_a_channel_sets_its_lowest_level():
    mention = Article(title="Town news", text="Nothing happened today. " * 20 + "Oil rose.")
    channels = settings(any={"keywords": ["oil"]}, strict={"keywords": ["oil"], "min_level": 4})
    with NoveltyFilter(config=channels) as sifter:
        assert [sifter.sift([mention], name)[0].kind for name in ("any", "strict")] == ["new", "off_topic"]


def test_channels_share_analyses_and_scores(saved):
    analyse = Analyser()
    channels = settings(a={"topic": saved}, b={"topic": saved, "min_level": 5}, c={"keywords": ["coach"]})
    _, a, b, c = Intake(channels, analyse).admit([OIL[0]])
    assert a.relevance is b.relevance
    assert (a.relevance.relevant, c.relevance.relevant, analyse.misses) == (True, False, 1)


def test_new_versions_are_picked_up_and_bad_ones_are_not(oil, saved, caplog):
    intake = Intake(settings(default={"topic": saved}))

    def passes():
        return intake.admit([OTHER[0]])[0].relevance.relevant

    assert not passes()
    Topic.from_keywords(["striker"]).save(saved)
    assert passes()
    saved.write_text("{")
    assert passes()
    assert passes()
    assert caplog.text.count("damaged") == 1
    saved.unlink()
    assert passes()
    oil.save(saved)
    assert not passes()


@pytest.mark.parametrize(
    ("channel", "error", "cause"),
    [
        ({"topic": "absent.json"}, ModelError, "absent.json.*No such file"),
        ({"exclude": ["-sport"]}, ConfigError, "`exclude`.*'-sport'"),
        ({"keywords": ["?"]}, ConfigError, "holds no word"),
        ({"topic": "oil.json", "keywords": ["oil"]}, ConfigError, "not both"),
    ],
)
def test_a_bad_topic_stops_the_start(channel, error, cause):
    with pytest.raises(error, match=f"channel desk: .*{cause}"):
        Intake(settings(desk=channel))


def test_scoring_imports_no_training_library(saved):
    script = (
        "import sys, newsift.relevance.gate\n"
        "assert newsift.Topic.load(sys.argv[1]).score('Crude oil')[0].relevant\n"
        "print(*{'sklearn', 'scipy', 'nltk', 'textblob'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, saved], text=True).strip() == ""
