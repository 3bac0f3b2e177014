"""The store and each of its teams as A2A agents, at /a2a."""
