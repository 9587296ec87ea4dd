"""Exact arithmetic: every zero of a gradient that is made of polynomials, and numbers with square roots."""
