"""The model that AgentStore runs on this machine when the operator has named none."""
