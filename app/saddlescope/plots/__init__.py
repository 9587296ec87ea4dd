"""Plotly figures as plain dicts, for the page, for exports and for notebooks."""
