"""Segment validation and text normalization, before tokenization."""
