"""The embedded services that `up` runs."""

DEFAULT_PORT = 8000
