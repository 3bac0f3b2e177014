"""`run-tests`: runs a project's tests in a way that the project's own files cannot configure."""
