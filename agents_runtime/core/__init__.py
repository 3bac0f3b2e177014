"""The values and Protocols that every other part shares."""
