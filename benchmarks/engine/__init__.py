"""What one turn of a conversation costs, in AgentStore and in its peers."""
