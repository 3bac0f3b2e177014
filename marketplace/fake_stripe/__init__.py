"""A stand-in for Stripe on loopback, for local mode and for tests. No real money passes through it."""
