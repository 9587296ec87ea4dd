"""Loss surfaces, from formulas and from data, and how to frame and shade them."""
