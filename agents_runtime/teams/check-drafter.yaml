format: 1
name: check-drafter
title: Check drafter
summary: Proposes acceptance checks for a command-line program, for its buyer to correct and approve. It writes no code.
category: software
tags: [testing, acceptance checks]

readme: |
  ## What you get

  Up to five test cases, each with the program's arguments and what it should print.

  ## What it needs

  A request for a Python or Node command-line program that says what arguments it takes.

  ## Limits

  - Nothing is run. The expected results are a model's, so check each one before you rely on it.

roles:
  tester:
    title: Tester
    instructions: You write test cases for command-line programs.

steps:
  - id: program
    title: Choose the command
    text: >-
      {% if "node.js" in goal | lower or "main.js" in goal or "javascript" in goal | lower or "Node" in goal
      %}node main.js{% else %}python main.py{% endif %}

  - id: draft
    title: Draft the checks
    role: tester
    max_tokens: 400
    ask: |
      A program is being written for this request:
      {{ goal | clip(3000) }}

      It is run as `{{ program }} ARGUMENTS`. Give three different test cases with simple values. Use only arguments that the request describes.
    returns:
      type: object
      required: [cases]
      properties:
        cases:
          type: array
          minItems: 1
          maxItems: 5
          items:
            type: object
            required: [arguments, prints]
            properties:
              arguments: {type: string, maxLength: 200}
              prints: {type: string, minLength: 1, maxLength: 200, description: only the number or word that is the result}
