"""The engine that runs a team: a library and a command line with no server or database."""
