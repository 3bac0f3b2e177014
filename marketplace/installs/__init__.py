"""The teams that a person or an organisation keeps, each pinned to a version."""
