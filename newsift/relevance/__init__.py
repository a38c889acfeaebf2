"""Topic relevance by Z-score lexicons and a maximum-entropy model (He et al., TOIDS)."""

from newsift.relevance.method import Method
from newsift.relevance.topic import Topic
from newsift.relevance.zscore import z_score

__all__ = ["Method", "Topic", "z_score"]
