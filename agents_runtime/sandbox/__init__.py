"""Runs generated code under bubblewrap. There is no unsandboxed fallback."""
