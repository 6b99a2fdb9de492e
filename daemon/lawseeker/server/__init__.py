"""The socket loop, request handlers, keys and worker pool."""
