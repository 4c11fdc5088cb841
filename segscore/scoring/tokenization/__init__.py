"""Subword tokenization, and the splitting of long segments into windows."""
