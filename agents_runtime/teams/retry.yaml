format: 1
name: retry
title: Retry
summary: One model that tries again until the examples in your request pass. The second baseline that a team has to beat.
category: software
tags: [python, command line, functions, baseline]

readme: |
  ## What you get

  One Python file, `main.py`: the first of up to eight tries that passes your examples, or else the one that passed most.

  ## What it needs

  A request for a Python function or a small program, with examples such as `assert add(1, 2) == 3` or
  "`python main.py 1 2` prints `3`".

  ## Limits

  - It asks exactly what Solo asks, and never shows the model what went wrong.
  - With no examples, the first try that compiles is delivered.
  - Code that passes the examples can still be wrong on other inputs.

example:
  goal: Build me a tip calculator. `python main.py --bill 100 --percent 15` prints `15.00`.
  happens:
    - The engineer writes main.py in one reply.
    - The sandbox tries it on your example. If it fails, the engineer starts again.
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
    retry: afresh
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
    check:
      run: try-examples main.py
      stdin: "{{ goal }}"
      timeout_s: 60
      rounds: 7
      keep: best
      otherwise: continue
