"""Two teams on one goal. Each has an ordinary run, and the race only ties the two together."""
