"""A buyer's objection to a run's bill, and the operator's decision."""
