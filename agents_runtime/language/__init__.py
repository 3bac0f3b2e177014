"""The small languages that AgentStore reads: YAML documents, text templates, JSON Schemas and models' replies."""
