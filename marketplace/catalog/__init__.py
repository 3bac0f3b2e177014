"""Listings, and the immutable versions of their teams."""
