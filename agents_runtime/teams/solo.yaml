format: 1
name: solo
title: Solo
summary: One model, one attempt, no review and no tests. The cheapest way to a small Python program, and the baseline that a team has to beat.
category: software
tags: [python, command line, scripts, baseline]

readme: |
  ## What you get

  One Python program, `main.py`. If you start from a project that has that file, it is changed.

  ## What it needs

  A request for a Python function, or for a small program that takes its input as arguments.

  ## Limits

  - It uses only Python's standard library.
  - Nobody reviews, tests or repairs it. The store still checks that it starts, and runs any checks of yours.

example:
  goal: Build me a tip calculator. `python main.py --bill 100 --percent 15` prints `15.00`.
  happens:
    - The engineer writes main.py in one reply.
    - The store checks that it starts, and runs any checks of yours.
    - You get main.py.

roles:
  engineer:
    title: Engineer
    instructions: You are a careful Python engineer. You write short, complete programs with only the standard library.

steps:
  - id: code
    title: Write the program
    role: engineer
    edits: main.py
    ask: |
      {% if "main.py" in files %}
      main.py:
      ```python
      {{ files["main.py"] }}```

      Change it, and keep what works: {{ goal }}
      {% else %}
      {{ goal }}

      {% if "main.py" not in goal and ("def " in goal or "assert " in goal or "python function" in goal | lower) %}
      Write the whole function, with no tests or explanation.
      {% elif "main.py" not in goal %}
      Write it as one complete Python program. Take its inputs as command-line arguments, with argparse.
      {% elif " --" in goal %}
      Write it as one short Python program. Read the options with argparse, and print only the result.
      {% else %}
      Write it as one short Python program. Read the arguments from sys.argv, and print only the result.
      {% endif %}
      {% endif %}
