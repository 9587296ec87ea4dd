"""Networks: their loss and its derivatives on arrays, and planes through their weights."""
