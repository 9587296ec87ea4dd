"""Text to expression graph, and what can be read from a graph: values, derivatives, bounds, MathML."""
