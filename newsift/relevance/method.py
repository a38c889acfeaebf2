"""Which parts of the method a topic uses."""

import msgspec


class Method(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The switches exist so that each part can be measured; docs/topics.md has the results."""

    combinations: bool = True
    """Word pairs, POS n-grams, counts and major POS, beside single words."""
    unrelated: bool = True
    """An unrelated lexicon, beside the related one."""
    z_values: bool = True
    """A word's Z-score sets the value of its features."""
    positions: bool = True
    """The headline and the opening sentences weigh more."""
    reinforcement: bool = True
    """Sentences move their article's score, which in turn moves theirs."""
    pruning: bool = True
    """Self-learning removes the words that new articles contradict."""
    probabilities: bool = True
    """A sentence counts towards the share by its probability, not as all or nothing."""
