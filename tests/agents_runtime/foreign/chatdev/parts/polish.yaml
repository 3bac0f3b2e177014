graph:
  id: polish
  nodes:
    - {id: Polisher, type: agent, config: {role: You polish.}}
