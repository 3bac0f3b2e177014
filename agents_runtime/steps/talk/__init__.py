"""The parts of a `chat`: its keys, its messages, and who speaks, how, and until when."""
