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
    ask: |
      {{ goal }}

      Write it as one complete Python program. Take its inputs as command-line arguments, with argparse.
    writes: main.py
