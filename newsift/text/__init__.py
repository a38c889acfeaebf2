"""Sentences, words, figures and language."""
