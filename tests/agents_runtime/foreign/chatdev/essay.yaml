version: 0.4.0
vars:
  STYLE: Be plain.
graph:
  id: essay
  description: Drafts an essay until the critic accepts it.
  start: [Writer]
  nodes:
    - {id: Writer, type: agent, config: {role: "You write. ${STYLE} ${HOME}", api_key: "${API_KEY}"}}
    - {id: Critic, type: agent, config: {role: You criticise.}}
    - {id: Gate, type: loop_counter, config: {max_iterations: 3}}
    - {id: Polish, type: subgraph, config: {type: file, config: {path: parts/polish.yaml}}}
    - {id: Give up, type: literal, config: {content: Nothing was good enough.}}
  edges:
    - {from: Writer, to: Critic}
    - from: Critic
      to: Writer
      condition: {type: keyword, config: {none: [ACCEPT], case_sensitive: false}}
    - from: Critic
      to: Gate
      condition: {type: keyword, config: {none: [ACCEPT], case_sensitive: false}}
    - {from: Gate, to: Writer}
    - {from: Gate, to: Give up}
    - from: Critic
      to: Polish
      carry_data: false
      condition: {type: keyword, config: {any: [ACCEPT], case_sensitive: false}}
    - {from: Writer, to: Polish, trigger: false}
