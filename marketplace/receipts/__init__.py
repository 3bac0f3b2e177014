"""Teams' identities, and the store's signed account of each finished run."""
