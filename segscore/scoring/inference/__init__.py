"""Batching, execution of the network, and its predictions."""
