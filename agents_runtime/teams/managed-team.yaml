format: 1
name: managed-team
title: Managed team
summary: A manager splits your goal into tasks and hands each to one of three sub-teams, who write code, discuss a question or write a document. It reads each result before it gives out the next task.
category: automation
tags: [delegation, manager, python, documents]

readme: |
  ## What you get

  What the sub-teams made, such as `main.py` and documents, and `REPORT.md` with who was asked for what.

  ## What it needs

  A goal that splits into code, advice and writing.

  ## Limits

  - The programmers write one Python file.
  - Nothing is looked up.
  - The manager decides when the work is done. Add checks of your own to be sure.

example:
  goal: Write a Python program that converts Roman numerals to numbers, and a short guide to using it.
  happens:
    - The manager gives the programmers a task. Their code is checked in the sandbox, and sent back if it is faulty.
    - The manager reads what came back and gives out the next task, such as the guide to the writers.
    - A question with several sides goes to the advisers, who talk it over and report a decision.
    - You get the files, and REPORT.md with who was asked for what.

inputs:
  size:
    title: How many tasks?
    default: standard
    choices:
      smallest: One task.
      standard: Up to 8 tasks.
      large: Up to 25 tasks.

facts:
  sizes:
    smallest: {moves: 1, turns: 2}
    standard: {moves: 8, turns: 4}
    large: {moves: 25, turns: 6}

roles:
  manager:
    title: Manager
    instructions: You do no work yourself. You give one complete task at a time to the sub-team that suits it, and finish when the goal is met.
  programmer:
    title: Programmer
    instructions: You write short, complete Python programs with only the standard library.
  optimist:
    title: Advocate
    model: fast
    instructions: You propose the best course and argue for it, in at most three sentences.
  sceptic:
    title: Sceptic
    model: fast
    instructions: You name the weakest point of a proposal and a remedy, in at most three sentences.
  writer:
    title: Writer
    model: fast
    instructions: You write short, plain Markdown documents.

steps:
  - id: work
    title: Delegate
    act:
      role: manager
      task: "{{ goal }}"
      min_steps: 1
      max_steps: sizes[size].moves
      max_tokens: 1000
      to:
        programmers:
          does: Write or change the Python program, main.py.
          steps:
            - id: code
              title: Write the program
              role: programmer
              edits: main.py
              max_tokens: 3000
              ask: |
                The whole goal: {{ goal }}
                {% if "main.py" in files %}

                main.py:
                ```python
                {{ files["main.py"] }}```
                {% endif %}

                Your task: {{ task }}
              check: {run: inspect-code main.py}
            - id: coded
              text: "{{ files|interfaces('main.py') }}"
        advisers:
          does: Discuss a question, and decide it.
          steps:
            - id: discussion
              title: Discuss
              chat:
                members: [optimist, sceptic]
                topic: "The whole goal: {{ goal }}\nThe question: {{ task }}"
                max_turns: sizes[size].turns
                max_chars: 600
                if_unusable: end
            - id: decision
              title: Decide
              role: optimist
              max_tokens: 600
              writes: "{{ 'docs/decision.md'|unused_in(files) }}"
              ask: |
                The question: {{ task }}

                {{ discussion|pluck("text")|bullets }}

                State the decision and its reason.
        writers:
          does: Write a document.
          steps:
            - id: document
              title: Write the document
              role: writer
              max_tokens: 2000
              writes: "{{ 'docs/document.md'|unused_in(files) }}"
              ask: |
                The whole goal: {{ goal }}
                {% if "main.py" in files %}

                {{ files|interfaces("main.py") }}
                {% endif %}

                Your task: {{ task }}

  - id: report
    title: Report
    writes: "{{ 'REPORT.md'|unused_in(files) }}"
    text: |
      # Report

      {{ goal }}

      {% if work.ended == "finished" %}
      {{ work.answer }}
      {% elif work.ended == "max_steps" %}
      The manager gave out as many tasks as this size allows, and did not say that the goal is met.
      {% else %}
      **Unfinished.** The manager repeated itself, or gave no usable task.
      {% endif %}

      | Sub-team | Task | Outcome |
      |---|---|---|
      {% for step in work.steps %}
      | {{ step.tool }} | {{ step.arguments.task|cell }} | {% if step.ok %}Delivered{% else %}**Failed:** {{ step.output|clip(300)|cell }}{% endif %} |
      {% endfor %}

  - id: achieved
    value: (work.answer is string or work.steps|where("ok", true)|length > 0)|or_refuse("Nothing that it tried worked.")
