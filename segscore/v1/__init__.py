"""The wire contract: code generated from proto/, and conversions to our own types."""

DEFAULT_PORT = 8550
