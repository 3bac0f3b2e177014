# coach.py fills in the facts and the choices. Each prompt starts with the failures, so a server reads them once.
format: 1
name: coach
title: Coach
summary: Reads a team's failures, picks one change to the team, and words it.

facts:
  menu: []
  questions: {}

roles:
  coach:
    title: Coach
    instructions: You improve the instructions of a team of AI agents. You never solve its tasks. You answer briefly.

steps:
  - id: choice
    title: Pick a change
    role: coach
    max_tokens: 200
    ask: |
      {{ goal }}

      Which one change would help the team most on new tasks?
      {{ menu | bullets }}
    returns:
      type: object
      required: [change]
      additionalProperties: false
      properties:
        change: {type: string, enum: []}

  - id: wording
    title: Word the change
    when: choice.change in questions
    role: coach
    max_tokens: 250
    ask: |
      {{ goal }}

      {{ questions[choice.change] }} Do not mention these tasks, and write no code.
    returns:
      type: object
      required: [instruction]
      additionalProperties: false
      properties:
        instruction: {type: string, minLength: 10, maxLength: 400}
