"""Fitting the model of post-editing time."""
