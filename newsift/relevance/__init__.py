"""Topic relevance by Z-score lexicons and a maximum-entropy model (He et al., TOIDS)."""

from newsift.relevance.features import Method
from newsift.relevance.lexicon import z_score
from newsift.relevance.topic import Topic

__all__ = ["Method", "Topic", "z_score"]
