"""XLIFF and TMX: read with lxml, and written by splicing changes into the original text."""
