"""From a syntax tree to a plan that finds its hits in each segment."""
