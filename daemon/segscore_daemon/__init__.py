"""The scoring daemon: one set of request handlers behind a gRPC and an HTTP/JSON server."""
