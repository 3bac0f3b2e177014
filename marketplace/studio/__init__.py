"""A creator's drafts, and trying them out."""
