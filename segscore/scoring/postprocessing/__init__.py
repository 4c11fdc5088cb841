"""Conversion of predictions into scores, highlights and effort estimates."""
