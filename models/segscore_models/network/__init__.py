"""The quality networks in torch. `segscore_exporters.onnx.graph` builds the same for scoring."""
