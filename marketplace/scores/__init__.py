"""What the store shows of finished measurements. Nothing here writes."""
