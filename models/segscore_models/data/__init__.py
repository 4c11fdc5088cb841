"""Readers of the public datasets."""
