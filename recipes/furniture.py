"""Trains the page-furniture model: logistic regression on a line's words and shape."""

from collections.abc import Iterable

import msgspec
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from newsift.classifier import furniture
from newsift.records import Article
from newsift.text.analysis import Analysis
from recipes.corpora import is_kept_from_reader, lines, written


def build(*, whole: bool = True) -> None:
    """Unless `whole`, it leaves out what the CNN trains on, which would teach the CNN to trust it too far."""

    def learnt(texts: Iterable[str]) -> list[dict[str, int]]:
        return _features(text for text in texts if whole or not is_kept_from_reader(text))

    news = [
        each
        for _, article, said in written()
        for each in (article.title, article.text, *said["S+"], *said["H+"][:1])
    ]
    groups = (
        (learnt(lines("furniture.txt")), True, 6.0),
        (learnt(lines("not-furniture.txt") + lines("added-lines.txt")), False, 6.0),
        (learnt(news), False, 1.0),
    )
    features, labels, weights = zip(
        *((each, label, weight) for found, label, weight in groups for each in found), strict=True
    )
    columns = DictVectorizer()
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=500)
    model.fit(columns.fit_transform(features), labels, weights)
    pairs = zip(columns.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    furniture.FILE.write_bytes(
        msgspec.json.encode({name: weight for name, weight in pairs if abs(weight) >= 0.03})
    )
    furniture.weights.cache_clear()  # later steps run in this process


def _features(texts: Iterable[str]) -> list[dict[str, int]]:
    analyses = (Analysis(Article(text=text)) for text in texts)
    return [
        dict.fromkeys(furniture.features(each, found.language), 1)
        for found in analyses
        for each in found.sentences
    ]
