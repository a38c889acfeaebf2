"""Trains the page-furniture model: logistic regression on a line's words and shape."""

from collections.abc import Sequence

import msgspec
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from newsift.classifier import furniture
from newsift.text.analysis import Analysis
from newsift.text.language import language_of
from newsift.text.sentences import split_sentences
from newsift.training.corpora import Corpora


def furniture_examples(corpora: Corpora) -> tuple[list[str], list[bool], list[float]]:
    """Sentences, whether each is furniture, and their weights."""
    lines = corpora.lines("furniture.txt")
    positive = [sentence for line in lines for sentence in split_sentences(line, language_of(line))]
    tricky = corpora.lines("not-furniture.txt")
    news = [
        sentence
        for _, article, said in corpora.written()
        for sentence in (*Analysis(article).sentences, *said["S+"], *said["H+"][:1])
    ]
    weights = [6.0] * len(positive) + [4.0] * len(tricky) + [1.0] * len(news)
    return positive + tricky + news, [True] * len(positive) + [False] * (len(tricky) + len(news)), weights


def fit_furniture(
    sentences: Sequence[str], labels: Sequence[bool], weights: Sequence[float]
) -> dict[str, float]:
    columns = DictVectorizer()
    matrix = columns.fit_transform([dict.fromkeys(furniture.features(each), 1) for each in sentences])
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=500).fit(matrix, labels, weights)
    pairs = zip(columns.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    return {name: weight for name, weight in pairs if abs(weight) >= 0.03}


def train_furniture(corpora: Corpora) -> None:
    furniture.FILE.write_bytes(msgspec.json.encode(fit_furniture(*furniture_examples(corpora))))
