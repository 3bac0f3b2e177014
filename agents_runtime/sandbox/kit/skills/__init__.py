"""`skill`: examines or calls a function that a team made. The owner's skills are the JSON files of the workspace."""
