format: 1
name: pair-coder
title: Pair coder
summary: A coder writes Python, a sandbox runs it and reports back, and so on until it works. You get the code that ran and what it printed.
category: software
tags: [python, scripts, calculation, debugging]

readme: |
  ## What you get

  The last code that ran without error, and `CONVERSATION.md` with each try and what it printed.

  ## What it needs

  A task that a Python program can do without a network or keyboard input.

  ## Limits

  - Code that runs can still be wrong. It writes no tests.
  - The run fails if no code ever ran.

example:
  goal: Count the primes below 10,000 by their last digit, and print the counts as a table.
  happens:
    - The coder writes a program.
    - The sandbox runs it and answers with the output or the error. That costs nothing.
    - The coder reads the answer, and corrects the program or says that it is finished.
    - You get the last code that ran without error, and the whole exchange in CONVERSATION.md.

inputs:
  size:
    title: How long they keep trying
    default: standard
    choices:
      smallest: Up to three short tries. The first program that runs is delivered.
      standard: Up to six tries. The coder checks the output before finishing.
      long: Up to twenty tries.

facts:
  sizes:
    smallest: {turns: 6, tokens: 400}
    standard: {turns: 13, tokens: 8000}
    long: {turns: 41, tokens: 8000}

roles:
  coder:
    title: Coder
    instructions: >-
      You solve tasks by writing short, complete Python programs with the standard library.
      Each one is run for you with no arguments, keyboard or network, and you are shown what it printed.
      If it failed or printed something wrong, give the whole corrected program.

steps:
  - id: talk
    title: Write and run the code
    chat:
      topic: |
        {{ goal }}
        {% if "main.py" in files %}

        Start from this program, and keep what works:
        ```python
        {{ files["main.py"] }}```
        {% endif %}
      members:
        - role: coder
          ask: |
            {% if conversation.last.passed %}
            If that output does what was asked, state the result and finish, with no code. If not, correct the program.
            {% else %}
            Reply with only the whole program, in one python code block. It must print its result.
            {% endif %}
        - name: sandbox
          executes: {languages: [python], keeps: main.py}
      max_turns: sizes[size].turns
      max_tokens: sizes[size].tokens
      stop: {by: [coder], word: FINISHED}
      # Once a program has run, a reply with no more code also ends it.
      until: >-
        conversation.messages | where("passed", true) | length > 0 and
        (size == "smallest" or conversation.last.role == "sandbox" and conversation.last.passed is none)
      if_unusable: end

  - id: worked
    value: talk | where("role", "sandbox") | where("passed", true) | length > 0

  - id: record
    title: Write down the exchange
    writes: CONVERSATION.md
    text: |
      # Conversation

      {{ goal }}

      {% if not worked %}
      **No program ran without error, so none is delivered.**

      {% endif %}
      {% for turn in talk %}
      {% if turn.role == "sandbox" %}
      ## Sandbox

      ~~~~~~text
      {{ turn.text }}
      ~~~~~~
      {% else %}
      ## Coder

      {{ turn.text }}
      {% endif %}

      {% endfor %}

  - id: delivered
    value: worked | or_refuse("No program ran without error.")
