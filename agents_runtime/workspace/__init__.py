"""The files that a run is making."""
