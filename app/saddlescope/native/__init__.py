"""Graphs as machine code. The only package that knows llvmlite."""
