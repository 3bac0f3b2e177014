format: 1
name: function-smith
title: Function smith
summary: Writes one Python function several ways, runs the drafts on your examples and on new inputs, and delivers the one that they agree on.
category: software
tags: [python, functions, algorithms, examples]

readme: |
  ## What you get

  `main.py`, with the function and whatever it needs.

  ## What it needs

  One function, described in words or by a signature and a docstring. Examples help most of all, such as
  `assert add(1, 2) == 3`, `add(1, 2) returns 3` or a doctest.

  ## Limits

  - It uses only Python's standard library, and writes no tests.
  - Drafts can agree and all be wrong.
  - If no draft passes your examples, you get the nearest, with a notice.
  - The model's comments are not kept.

example:
  goal: |
    Write a Python function that writes seconds as hours, minutes and seconds.

    assert clock(3725) == "1:02:05"
  happens:
    - The smith writes a draft. Each one is asked for in a different way.
    - The sandbox mends its imports and name, and runs it on your example and on similar inputs. That costs nothing.
    - It stops when two drafts pass and give the same answers, or after eight.
    - If none passes, small changes to each are tried, such as `<=` for `<`.
    - You get the best one in main.py.

facts:
  approaches:
    - Write the whole function, with no docstring, tests or explanation.
    - Write the function with a plain loop, and a short comment before each step. No docstring or tests.
    - Write the function as briefly as you can. No docstring or tests.
    - First say in one sentence what it must return. Then write the function, with no docstring or tests.
    - Write the function, and take care of the edge cases. No docstring or tests.
    - Write the function with Python's built-in functions and standard library. No docstring or tests.
    - Write the function in small steps, with a helper function if that is clearer. No docstring or tests.
    - Read the examples closely, and write a function that returns exactly those results. No docstring or tests.

roles:
  smith:
    title: Smith
    instructions: You are a careful Python engineer. You write short, correct functions with only the standard library.

steps:
  - id: examples
    title: Find the examples
    run: try-examples --list
    stdin: "{{ goal }}"

  - id: words
    title: Put the request into words
    run: restate-function
    stdin: "{{ goal }}"

  - id: calls
    title: Think of inputs
    when: not examples.passed
    role: smith
    ask: |
      {{ goal }}

      Do not write the function. Write three calls of it with different small arguments, one on each line.
    max_tokens: 300
    if_unusable: skip

  - id: pools
    title: Draft until two agree
    repeat: approaches | length
    until: leader.passed
    steps:
      - id: draft
        title: Write a draft
        role: smith
        ask: |
          {{ words.output if words.passed and turn.index in [1, 3, 5, 7] else goal }}

          {{ approaches[turn.index] }}
        writes: main.py
        max_tokens: 1000
        if_unusable: skip
      - id: pool
        title: Add it to the others
        text: |
          {{ turn.previous | default("") }}
          ```python
          {{ draft | default("") }}
          ```
      - id: leader
        title: Run the drafts
        run: choose-function --votes 2
        stdin: '{"request": {{ goal | tojson }}, "calls": {{ calls | tojson }}, "drafts": {{ pool | tojson }}}'
        timeout_s: 120
      - id: so_far
        title: Keep the best so far
        text: "{{ leader.output }}"
        writes: main.py
      - {id: passed_on, value: pool}

  - id: chosen
    title: Choose, and repair a near miss
    run: choose-function --repair
    stdin: '{"request": {{ goal | tojson }}, "calls": {{ calls | tojson }}, "drafts": {{ pools | last | tojson }}}'
    timeout_s: 180

  - id: code
    title: Deliver
    text: "{{ chosen.output }}"
    writes: main.py
    check: {run: try-examples main.py, stdin: "{{ goal }}", timeout_s: 60, rounds: 0, otherwise: continue}
