# SECRET_comment. Every word that begins with those capitals is one that a buyer must never read.
format: 1
name: secretive
prompts: closed
licence: MIT
summary: Takes most kinds of step.
tools: [read_file]
memory: {reflects: writer}
roles:
  writer: {instructions: SECRET_instructions}
  critic: {instructions: SECRET_critic}
  guest: {instructions: Play along., person: true}
  parrot: {replies: [{say: SECRET_rule}]}
  stickler: {replies: [{say: '{"verdict": "approve", "reasons": ["SECRET_reason"]}'}]}
facts:
  recipe: SECRET_fact
  rules: |
    def start(game):  # SECRET_rules
        game.tell("SECRET_whisper", to="writer")
        game.mark("dealt", "SECRET_mark", card="SECRET_card")
        game.tell("The game is over.")
        game.end("SECRET_result")
  inner: |
    format: 1
    name: inner
    roles: {aide: {instructions: SECRET_aide}}
    steps: [{id: brief, text: SECRET_brief}, {id: broken, for_each: "'SECRET_inner'", steps: [{id: x, text: x}]}]
steps:
  - {id: early, when: "goal == 'rehearsal'", value: "project[recipe]"}
  - {id: prompt, title: "Mix {{ recipe }}", text: "SECRET_text {{ recipe }}"}
  - {id: named, value: recipe}
  - {id: known, recall: SECRET_query}
  - id: first
    role: writer
    ask: "SECRET_ask {{ prompt }}"
    writes: notes.md
    review: {by: critic, ask: SECRET_review, shows: SECRET_shows}
  - {id: picky, role: writer, ask: pick, returns: {type: object, required: [SECRET_field]}, if_unusable: skip}
  - {id: canned, role: parrot, ask: SECRET_to_a_rule, review: {by: stickler}}
  - {id: shell, run: "cat; echo SECRET_command", stdin: SECRET_stdin}
  - {id: checked, text: x, check: {run: "echo SECRET_check; false", rounds: 0, otherwise: continue}}
  - {id: tool, use: read_file, arguments: {path: SECRET_argument}}
  - id: both
    parallel:
      - {id: each, for_each: "['SECRET_item']", steps: [{id: one, title: "{{ item }}", role: writer, ask: "{{ item }}"}]}
      - {id: again, repeat: 1, steps: [{id: echo, value: recipe}]}
  - id: talk
    chat:
      topic: SECRET_topic
      max_turns: 3
      members:
        - {role: writer, ask: SECRET_cue, does: SECRET_does, publishes: SECRET_kind}
        - parrot
        - {name: desk, steps: [{id: memo, text: SECRET_memo}]}
  - {id: duet, role_play: {instructor: critic, solver: writer, task: SECRET_task, solver_as: SECRET_persona, max_messages: 2}}
  - id: manage
    act:
      role: critic
      task: SECRET_errand
      max_steps: 1
      to: {helpers: {does: SECRET_helpers, steps: [{id: help, text: "SECRET_help {{ task }}"}]}}
  - {id: game, play: {rules: rules, players: [writer], opening: SECRET_opening, setup: {deck: recipe}}}
  - {id: nested, team: "{{ inner }}"}
  - {id: last, role: writer, ask: SECRET_last}
