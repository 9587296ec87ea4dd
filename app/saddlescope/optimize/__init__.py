"""Optimizers as rule text, and running them from one start or from many."""
