"""Topic files of format 1, which read every word as English or Chinese and had no operators in keywords."""

from itertools import product

from msgspec.structs import replace

from newsift.errors import InputError
from newsift.relevance.keywords import Keywords
from newsift.relevance.schema import SavedModel, SavedTopic, Word
from newsift.text.language import UNKNOWN, language_of
from newsift.text.profile import usual_code
from newsift.text.terms import term_of


def from_format_1(saved: SavedTopic) -> SavedTopic:
    try:
        Keywords(saved.keywords)
    except InputError:
        saved = replace(saved, keywords=[f'"{keyword}"' for keyword in saved.keywords])
    return replace(saved, model=saved.model and _model(saved.model))


def _model(model: SavedModel) -> SavedModel:
    """Each word counts in all of the model's languages, as it did, unless it is a function word there."""
    told = (language_of(" ".join(model.related)) if each == UNKNOWN else each for each in model.languages)
    languages = list(dict.fromkeys(map(usual_code, told)))

    def keys(word: str) -> list[str]:
        terms = {term_of(word, each): each for each in reversed(languages)} if word.strip() else {}
        return [f"{word}@{language}" for term, language in terms.items() if term]

    def side(words: dict[str, Word]) -> dict[str, Word]:
        # A person's mistake stays, to be reported.
        return {
            key: each
            for word, each in words.items()
            for key in keys(word) or [word] * (each.origin == "edited")
        }

    pairs = {
        " ".join(words): weight
        for pair, weight in model.pairs.items()
        for words in product(*map(keys, pair.split()))
    }
    return replace(
        model, languages=languages, related=side(model.related), unrelated=side(model.unrelated), pairs=pairs
    )
