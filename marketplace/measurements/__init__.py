"""Measures teams on stored suites. `batches` starts the work, and `queries` reads what it comes to."""
