format: 1
name: dataset-factory
title: Dataset factory
summary: Makes a data set of instructions and solutions on your subject, from a batch of role-plays under one cap. What is finished is exported even if the cap runs out.
category: data
tags: [synthetic data, fine-tuning, jsonl, role-play]

readme: |
  ## What you get

  `conversations.jsonl`, `pairs.jsonl` with each instruction and its solution, and a data card.

  ## What it needs

  A subject, and a cap that suits the size: the largest is up to 125 conversations.

  ## Limits

  - Models write all of it. Nothing checks that a solution is true, and its code is not run.
  - The data card is written only when the whole batch has finished.

example:
  goal: Everyday questions about running a small farm
  inputs: {kind: society, size: standard}
  happens:
    - A curator names those who need help and the experts who give it, then tasks for each pairing.
    - Each task is made concrete and played out, four conversations at a time.
    - You get conversations.jsonl, pairs.jsonl and a data card.
    - The Conversations tab searches them, and charts why they ended.
    - If the cap runs out you keep the finished conversations, and Continue does only the rest.

inputs:
  kind:
    title: Kind of data
    default: society
    choices:
      society: Clients, by experts, by tasks.
      code: Domains, by programming languages, by tasks.
  size:
    title: Size
    default: standard
    choices:
      smallest: Up to 2 conversations (1 by 1 by 2) of 4 short messages.
      standard: Up to 12 conversations (2 by 2 by 3) of 12 messages.
      large: Up to 125 conversations (5 by 5 by 5) of 20 messages.

facts:
  sizes:
    smallest: {each: 1, tasks: 2, messages: 4, chars: 300, tokens: 300, corrections: 1}
    standard: {each: 2, tasks: 3, messages: 12, chars: 3000, tokens: 6000, corrections: 2}
    large: {each: 5, tasks: 5, messages: 20, chars: 3000, tokens: 10000, corrections: 2}
  kinds:  # what follows each name
    society: {instructor: "", solver: ""}
    code: {instructor: " specialist", solver: " programmer"}

roles:
  curator:
    title: Curator
    instructions: You design varied data sets. No two items of your lists are alike.
  specifier:
    title: Specifier
    model: fast
    instructions: You turn a vague task into a concrete one that can be finished in writing.
  instructor:
    title: Instructor
    model: fast
    instructions: You get a task done by instructing an expert. Each instruction is one specific thing to write or work out.
  solver:
    title: Solver
    instructions: You are an expert who carries out instructions. You give the finished result, specific and complete.

steps:
  - id: people
    title: Name the roles
    when: kind == "society"
    role: curator
    ask: |
      The subject: {{ goal }}

      Give the job titles of {{ sizes[size].each }} who need help with it, and of {{ sizes[size].each }} who can help them.
    max_tokens: 300
    returns:
      type: object
      required: [clients, experts]
      additionalProperties: false
      properties:
        clients: &names {type: array, minItems: 1, maxItems: 5, items: {type: string, minLength: 1, maxLength: 40}}
        experts: *names

  - id: fields
    title: Name the domains and languages
    when: kind == "code"
    role: curator
    ask: |
      The subject: {{ goal }}

      Name {{ sizes[size].each }} of each, in a word or two: fields of work that need such programs, and programming languages.
    max_tokens: 300
    returns:
      type: object
      required: [domains, languages]
      additionalProperties: false
      properties: {domains: *names, languages: *names}

  - id: pairings
    title: Pair them
    value: >-
      (people.clients if people else fields.domains) | unique | take(sizes[size].each) | named("asking")
      | product((people.experts if people else fields.languages) | unique | take(sizes[size].each) | named("helping"))

  - id: briefs
    title: Think of tasks
    for_each: pairings
    as: pairing
    at_once: 4
    steps:
      - id: ideas
        title: Tasks for {{ pairing.asking }} and {{ pairing.helping }}
        role: curator
        ask: |
          The subject: {{ goal }}

          List {{ sizes[size].tasks }} short tasks that "{{ pairing.helping }}{{ kinds[kind].solver }}" could do in writing for "{{ pairing.asking }}{{ kinds[kind].instructor }}".
        max_tokens: 500
        if_unusable: skip
        returns:
          type: object
          required: [tasks]
          additionalProperties: false
          properties:
            tasks: {type: array, minItems: 1, maxItems: 5, items: {type: string, minLength: 1, maxLength: 160}}
      - id: listed
        title: List them
        value: pairing | product((ideas.tasks | unique | take(sizes[size].tasks) | named("idea")) if ideas else [])

  - id: batch
    title: Play them out
    for_each: briefs | flatten | or_refuse("The curator gave no usable task, so there is nothing to play out.")
    as: brief
    at_once: 4
    exports:
      conversations.jsonl: talk
      pairs.jsonl: talk.task | named("task") | product(talk.pairs)
    steps:
      - id: specified
        title: Make the task concrete
        when: size != "smallest"
        role: specifier
        ask: "Make this task specific, in at most 50 words: {{ brief.idea }}"
        max_tokens: 300
        if_unusable: skip
        returns:
          type: object
          required: [task]
          additionalProperties: false
          properties:
            task: {type: string, minLength: 1, maxLength: 500}
      - id: talk
        title: "{{ brief.idea }}"
        role_play:
          instructor: instructor
          solver: solver
          instructor_as: "{{ brief.asking }}{{ kinds[kind].instructor }}"
          solver_as: "{{ brief.helping }}{{ kinds[kind].solver }}"
          task: "{{ specified.task | default(brief.idea) | within_words(50) }}"
          max_messages: sizes[size].messages
          max_message_chars: sizes[size].chars
          max_tokens: sizes[size].tokens
          corrections: sizes[size].corrections

  - id: card
    title: Write the data card
    writes: README.md
    text: |
      # Data card

      The subject: {{ goal | cell }}

      Models wrote all of this data. Nobody has checked that it is true, and no code in it was run.

      | File | Lines | Each line |
      |---|--:|---|
      | [conversations.jsonl](conversations.jsonl) | {{ batch | length }} | `task`, `instructor`, `solver`, `messages`, `pairs`, `reason`, `counts` |
      | [pairs.jsonl](pairs.jsonl) | {{ batch | pluck("pairs") | flatten | length }} | `task`, `instruction`, `solution`, `cut` |

      Pairs that reached the limit on length, and so have `cut` set to true: {{ batch | pluck("pairs") | flatten | where("cut", true) | length }}.

      {{ batch | count_by("reason") | bar_chart("reason", "count", "Why conversations ended") }}

      | Instructor | Solver | Task | Pairs | Ended |
      |---|---|---|--:|---|
      {% for each in batch %}
      | {{ each.instructor | cell }} | {{ each.solver | cell }} | {{ each.task | cell }} | {{ each.pairs | length }} | `{{ each.reason }}` |
      {% endfor %}
