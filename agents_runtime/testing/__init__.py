"""Stand-ins for tests. Their replies are scripted, and must never be shown as a real run."""
