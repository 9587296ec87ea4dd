"""The best fit of a model to rows of data, at whatever scale it lies, and a view that shows it."""
