"""The Array API. Each function works out its result's dtype and shape, and adds a step to the graph."""
