"""Jobs with a reward in escrow for the first verified delivery."""
