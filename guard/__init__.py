"""The built-in hook: payload in, verdict out."""
