"""Fitting and measuring rankers, after Avramidis."""
