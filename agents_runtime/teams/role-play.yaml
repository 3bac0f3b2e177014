format: 1
name: role-play
title: Role-play
summary: Turns a vague idea into a concrete task, casts two experts, and has one instruct the other step by step until it is done.
category: writing
tags: [role-play, dialogue, brainstorming, problem solving]

readme: |
  ## What you get

  The conversation as `conversation.md` and `conversation.jsonl`, with the reason why it ended.

  ## What it needs

  An idea, however vague.

  ## Limits

  - Nothing checks that a solution is true, and its code is not run.
  - The conversation may reach its limit before the task is done.

example:
  goal: Help a small bakery waste less bread
  inputs: {size: standard, planning: "yes"}
  happens:
    - A specifier makes the idea one concrete task of at most 50 words, and casts the two roles.
    - A planner lists the parts of the task.
    - The instructor gives one instruction at a time, and the solver carries it out.
    - A message that swaps roles, repeats, only promises or only thanks is set aside, corrected and counted.
    - You get the conversation as a document and as JSON Lines, with the reason why it ended.

inputs:
  size:
    title: Length
    default: standard
    choices:
      smallest: Up to 4 short messages.
      standard: Up to 20 messages.
      long: Up to 60 longer messages.
  planning:
    title: Plan first
    default: "no"
    choices:
      "no": The instructor finds its own way through the task.
      "yes": A planner first lists the parts of the task.

facts:
  sizes:
    smallest: {words: 30, messages: 4, chars: 400, tokens: 600, corrections: 1}
    standard: {words: 50, messages: 20, chars: 4000, tokens: 15000, corrections: 2}
    long: {words: 50, messages: 60, chars: 8000, tokens: 60000, corrections: 2}

roles:
  specifier:
    title: Specifier
    instructions: You turn a vague idea into one concrete task that can be finished in writing.
  planner:
    title: Planner
    instructions: You divide a task into a few parts, in the order in which to do them.
  instructor:
    title: Instructor
    instructions: You get a task done by instructing an expert. Each instruction is one specific thing to write or work out.
  solver:
    title: Solver
    instructions: You are an expert who carries out instructions. You give the finished result, specific and complete.

steps:
  - id: specified
    title: Make the idea concrete
    role: specifier
    ask: |
      The idea: {{ goal }}

      Make it one specific task, in at most {{ sizes[size].words }} words. Then name who wants it done, and the expert who can do it.
    max_tokens: 400
    if_unusable: skip
    returns:
      type: object
      required: [task, client, expert]
      additionalProperties: false
      properties:
        task: {type: string, minLength: 1, maxLength: 500}
        client: {type: string, maxLength: 50, description: a job title}
        expert: {type: string, maxLength: 50, description: a job title}

  - id: task
    title: Keep to the word limit
    value: (specified.task | within_words(sizes[size].words)) if specified else goal

  - id: plan
    title: Plan
    when: planning == "yes"
    role: planner
    ask: "List the parts of this task, a few words each: {{ task }}"
    max_tokens: 400
    if_unusable: skip
    returns:
      type: object
      required: [parts]
      additionalProperties: false
      properties:
        parts: {type: array, minItems: 1, maxItems: 6, items: {type: string, maxLength: 120}}

  - id: talk
    title: Instruct and solve
    role_play:
      instructor: instructor
      solver: solver
      instructor_as: "{{ specified.client | default }}"
      solver_as: "{{ specified.expert | default }}"
      task: |
        {{ task }}
        {% if size != "smallest" and specified %}

        It comes from this request: {{ goal | clip(2000) }}
        {% endif %}
        {% if plan %}

        Its parts:
        {{ plan.parts | bullets }}
        {% endif %}
      max_messages: sizes[size].messages
      max_message_chars: sizes[size].chars
      max_tokens: sizes[size].tokens
      corrections: sizes[size].corrections

  - id: record
    title: Save the conversation
    writes: conversation.jsonl
    text: "{{ talk | json_lines }}"

  - id: report
    title: Write it up
    writes: conversation.md
    text: |
      # {{ talk.instructor | cell }} instructs {{ talk.solver | cell }}

      {{ talk.task }}

      {% for pair in talk.pairs %}
      ## Step {{ loop.index }}

      > {{ pair.instruction | cell }}

      {{ pair.solution }}

      {% if pair.cut %}
      *This was cut off at the limit on a message's length.*

      {% endif %}
      {% else %}
      No instruction was solved.

      {% endfor %}
      ## How it ended

      Reason: `{{ talk.reason }}`.{{ "" if talk.reason == "done" else " The instructor had not said that the task was done." }}

      | Messages set aside for | Count |
      |---|--:|
      | Taking the other's role | {{ talk.counts.role_flip }} |
      | Repeating what had been said | {{ talk.counts.repetition }} |
      | Promising without doing | {{ talk.counts.empty_promise }} |
      | Courtesies alone | {{ talk.counts.courtesy }} |
