"""Corpora, the cache of encoder states, the training loop and scoring."""
