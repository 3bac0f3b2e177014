format: 1
name: solo
title: Solo
summary: One model, one attempt, no review and no tests. The cheapest way to a small Python program, and the baseline that a team has to beat.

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

      {% if "main.py" not in goal %}
      Write it as one complete Python program. Take its inputs as command-line arguments, with argparse.
      {% elif " --" in goal %}
      Write it as one short Python program. Read the options with argparse, and print only the result.
      {% else %}
      Write it as one short Python program. Read the arguments from sys.argv, and print only the result.
      {% endif %}
      {% endif %}
