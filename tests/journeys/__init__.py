"""A package, so that its store stops when the journeys are over."""
