"""Words that turn a statement into its opposite."""

from newsift.text.profile import phrases, profile
from newsift.text.spelling import folded
from newsift.text.words import split_words


def negations_in(text: str, language: str) -> int:
    """How many there are. Many languages negate twice over, so an even number does not cancel out."""
    words = " ".join([folded(word, language) for word in split_words(text, language)])
    return sum(1 for _ in phrases(profile(language).negations).finditer(words))
