"""Everything a step does to the world: journalled once, paid for first, and ended by Stop."""
