baker:
  role: >
    Baker of {topic}
  goal: Bake for {town}
  backstory: You rise early.
  llm: some/model
  verbose: true
taster:
  role: 品尝员
  goal: no
  backstory: 3.10
