"""`inspect-code`: the faults that can be found by reading a project. Nothing of the project is run."""
