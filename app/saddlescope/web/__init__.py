"""The HTTP server. The only package that knows FastAPI."""
