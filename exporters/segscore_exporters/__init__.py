"""Exporters for results (annotated files, tables and reports) and for networks (ONNX)."""
