"""The views of a result, each a function that returns charts."""
