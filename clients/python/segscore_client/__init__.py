"""The daemon's Python client. It has the methods of `segscore.Scorer`, and loads no model."""

from segscore_client.client import Client

__all__ = ["Client"]
