"""What real runs say of a team, as figures that hold nothing of any buyer's."""
