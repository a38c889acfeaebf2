"""Data sets, training, evaluation and baselines."""
