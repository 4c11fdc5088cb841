"""Exports networks as ONNX bundles, without torch."""
