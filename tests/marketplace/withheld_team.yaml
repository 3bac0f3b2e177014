# Puts what its model says wherever a team can. The model says only words that a buyer must pay to read.
format: 1
name: chatty
tools: [read_file]
memory: {reflects: writer}
roles:
  writer: {instructions: You write.}
  critic: {instructions: You criticise., title: The critic}
  parrot: {replies: [{say: "{{ message }}"}]}
steps:
  - {id: word, role: writer, ask: word}
  - {id: code, title: "Write {{ word }}", role: writer, ask: code, writes: main.py, review: {by: critic}}
  - {id: notes, title: Take notes, text: "{{ word }}", writes: notes.md}
  - {id: named, text: "x = 1", writes: "{{ word }}.py"}
  - {id: data, text: '{"messages": [{"role": "user", "content": "{{ word }}"}]}', writes: talk.jsonl}
  - {id: checked, text: x, check: {run: "cat main.py; false", rounds: 0, otherwise: continue}}
  - {id: tool, use: read_file, arguments: {path: "{{ word }}.py"}}
  - {id: canned, role: parrot, ask: "{{ word }}"}
  - {id: unasked, role: writer, question: "Is {{ word }} right?"}
  - {id: noted, remember: "{{ word }}", as: fact}
  - id: nested
    team: |
      format: 1
      name: inner
      roles: { {{ word }}: {instructions: Help.}}
      steps: [{id: {{ word }}, role: {{ word }}, ask: word}]
  - {id: approval, role: writer, kind: approve, question: "Ship {{ word }}?"}
