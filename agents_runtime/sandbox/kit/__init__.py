"""Tools that run inside a sandbox, where this folder is /opt/kit. They import nothing else of AgentStore."""
