format: 1
name: agent-workshop
title: Agent workshop
summary: Describe a team that you wish you had. A product manager, an architect, a programmer, a tester and an operator design it, try it on a request, and save it as your private draft, ready to launch or edit.
category: automation
tags: [team builder, agents, no-code]
tools: [save_team]

readme: |
  ## What you get

  A new team, saved as your private draft, with its file `team.yaml` and a `README.md` that says where it is and how
  its trial went.

  ## What it needs

  A description of the team that you want, and your permission to save it (`save_team`).

  ## Limits

  - The new team has up to five members who work in turn. It uses no tools.
  - It is tried on one request, which a model makes up and a model judges.
  - A team that fails its trial is not saved, and the run fails.

example:
  goal: A team that turns a product idea into a name and a slogan.
  inputs: {size: smallest}
  happens:
    - The product manager names the team and thinks of a request to try it on.
    - The architect chooses its members, and the programmer writes each one's instructions.
    - The new team runs inside this run, under your cap, and the tester reads what it delivered.
    - If it ran to its end, the operator saves it as your private draft. README.md says where it is.

inputs:
  size:
    title: Size
    default: standard
    choices:
      smallest: A team of two who write a few sentences each, tried once. Suits a small model.
      standard: Up to five members, who may write Python and review each other. It is revised up to twice after its trial.

facts:
  trials: {smallest: 1, standard: 3}

roles:
  manager:
    title: Product manager
    instructions: You define a team of AI agents as a product, briefly.
  architect:
    title: Architect
    instructions: You divide a job among a few members of a team, who work one after another.
  programmer:
    title: Programmer
    instructions: You write the instructions that an AI agent follows. They fit any request that the agent may get.
  tester:
    title: Tester
    instructions: You judge whether a delivery is what was asked for, briefly and frankly.
  operator:
    title: Operator
    model: fast
    instructions: You tell the owner of a new team how to use it, briefly.

steps:
  - id: brief
    title: Define the team
    role: manager
    ask: |
      The buyer wants this team: {{ goal }}

      Define it.
    returns:
      type: object
      required: [title, summary, request]
      additionalProperties: false
      properties:
        title: {type: string, minLength: 1, maxLength: 40, description: two or three words}
        summary: {type: string, minLength: 1, maxLength: 200, description: one sentence on what it delivers}
        request: {type: string, minLength: 1, maxLength: 300, description: "one concrete request that a customer might give it"}
    max_tokens: 600

  - id: slug
    title: Give it a name
    stdin: "{{ brief.title | lower }}"
    run: name=$(tr -cs a-z0-9 - | sed 's/^-//; s/-$//'); echo "${name:-my-team}"

  - id: designing
    title: Design it
    steps:
      - &design
        id: pair
        title: Choose two members
        when: size == "smallest"
        role: architect
        ask: |
          The team: {{ goal }}

          List its {{ "two members" if size == "smallest" else "members, as few as do the job well," }} in the order that they work. Each sees the work of those before, and the last one delivers the result.
        returns:
          type: object
          required: [members]
          additionalProperties: false
          properties:
            members:
              type: array
              minItems: 2
              maxItems: 2
              items:
                type: object
                required: [title, job]
                additionalProperties: false
                properties: &member
                  title: {type: string, minLength: 1, maxLength: 40, description: a job title}
                  job: {type: string, minLength: 1, maxLength: 160, description: one sentence}
        max_tokens: 1500
      - <<: *design
        id: crew
        title: Choose the members
        when: size != "smallest"
        returns:
          type: object
          required: [members]
          additionalProperties: false
          properties:
            members:
              type: array
              minItems: 1
              maxItems: 5
              items:
                type: object
                required: [title, job]
                additionalProperties: false
                properties:
                  <<: *member
                  writes: {type: string, enum: [prose, python], default: prose, description: python is one program in main.py}
                  is_reviewed: {type: boolean, default: false, description: whether a reviewer may send this work back}

  - {id: members, value: (pair or crew).members}

  - id: passes
    title: Build and try it
    repeat: trials[size]
    until: trial.ok and (not verdict or verdict.is_good)
    steps:
      - id: programs
        title: Instruct its members
        for_each: members
        as: member
        steps:
          - id: program
            title: "Instruct the {{ member.title }}"
            role: programmer
            ask: |
              The team: {{ goal }}
              {% if turn.previous %}

              Its last version:
              {{ turn.previous.its_file }}

              In its trial: {{ turn.previous.its_trial.problem or turn.previous.its_verdict.finding }}
              {% endif %}

              Write instructions for its {{ member.title }}, whose job is: {{ member.job }}
              Address them as "you"{{ ", in two sentences" if size == "smallest" else "" }}.
            returns:
              type: object
              required: [instructions]
              additionalProperties: false
              properties: {instructions: {type: string, minLength: 1, maxLength: 600}}
            max_tokens: 800
            if_unusable: skip

      # What a model wrote goes in as quoted text, under keys that are never read as templates.
      - id: file
        title: Write the team file
        writes: team.yaml
        text: |
          format: 1
          name: {{ slug.output | tojson }}
          title: {{ (brief.title | cell or slug.output) | tojson }}
          summary: {{ brief.summary | tojson }}
          example:
            goal: {{ brief.request | tojson }}

          facts:
            jobs:
          {% for member in members %}
              part{{ loop.index }}: {{ member.job | tojson }}
          {% endfor %}

          roles:
          {% for member in members %}
            member{{ loop.index }}:
              title: {{ (member.title | cell or "Member") | tojson }}
              instructions: {{ (programs[loop.index0].instructions if programs[loop.index0] else member.job) | tojson }}
          {% endfor %}
          {% if crew and members | where("is_reviewed", true) %}
            reviewer:
              title: Reviewer
              instructions: You return work only for a fault that matters, and say what it is.
          {% endif %}

          steps:
          {% for member in members %}
            - id: part{{ loop.index }}
              title: Part {{ loop.index }} of the work
              role: member{{ loop.index }}
              ask: |
                Request: {{ "{{ goal }}" }}
          {% for earlier in members[:loop.index0] %}

                Work so far, part {{ loop.index }}:
                {{ "{{" }} part{{ loop.index }}{{ ".text" if pair else "" }} {{ "}}" }}
          {% endfor %}

                Your job: {{ "{{" }} jobs.part{{ loop.index }} {{ "}}" }}
          {% if pair %}
              returns:
                type: object
                required: [text]
                additionalProperties: false
                properties: {text: {type: string, minLength: 1, maxLength: 400, description: your work}}
              max_tokens: 300
          {% elif member.writes == "python" %}
              writes: main.py
              check: {run: inspect-code}
          {% endif %}
          {% if crew and member.is_reviewed %}
              review: {by: reviewer, rounds: 1, otherwise: continue}
          {% endif %}
          {% endfor %}
          {% if pair or (members | last).writes != "python" %}
            - id: result
              text: "{{ "{{" }} part{{ members | length }}{{ ".text" if pair else "" }} {{ "}}" }}"
              writes: result.md
          {% endif %}

      - id: trial
        title: Try the new team
        team: "{{ file }}"
        goal: "{{ brief.request }}"

      - id: verdict
        title: Judge the trial
        when: trial.ok
        role: tester
        ask: |
          The team: {{ goal }}
          It was asked: {{ brief.request }}
          {% for path, content in trial.files | items %}

          It delivered {{ path }}:
          {{ content }}
          {% endfor %}
        returns:
          type: object
          required: [finding, is_good]
          additionalProperties: false
          properties:
            finding: {type: string, maxLength: 240, description: one sentence on how well this meets the request}
            is_good: {type: boolean}
        max_tokens: 400
        if_unusable: skip

      - id: outcome
        parallel:
          - {id: its_file, value: file}
          - {id: its_trial, value: trial}
          - {id: its_verdict, value: verdict}

  - {id: last, value: passes | last}

  - id: operating
    title: Put it into service
    when: last.its_trial.ok
    steps:
      - id: note
        title: Write a note on its use
        role: operator
        ask: |
          The team: {{ brief.summary }}

          Say in one sentence what its owner should put in a request to it.
        returns: {type: object, required: [advice], additionalProperties: false, properties: {advice: {type: string, maxLength: 240}}}
        max_tokens: 400
        if_unusable: skip
      - id: saved
        title: Save it as your draft
        use: save_team
        arguments: {template: "{{ last.its_file }}"}

  # With no draft there is no README.md, so the platform fails the delivery.
  - id: report
    title: Report
    plans: "['README.md']"
    writes: "{{ 'README.md' if saved and saved.ok else 'not-saved.md' }}"
    text: |
      # {{ brief.title | cell }}

      {{ brief.summary }}

      **{{ saved.output | cell if saved else "It failed its trial, so it was not saved." }}**

      {{ note.advice if note else "" }} Its file is [team.yaml](team.yaml).

      | Member | Job |
      |---|---|
      {% for member in members %}
      | {{ member.title | cell }} | {{ member.job | cell }} |
      {% endfor %}

      ## Its trial

      It was asked: {{ brief.request }}
      {% if not last.its_trial.ok %}

      ````text
      {{ last.its_trial.problem }}
      ````
      {% endif %}
      {% for path, content in last.its_trial.files | items %}

      It delivered `{{ path }}`:

      ````text
      {{ content | trim }}
      ````
      {% endfor %}
      {% if last.its_verdict %}

      The tester, a model, {{ "passed" if last.its_verdict.is_good else "did not pass" }} it: {{ last.its_verdict.finding }}
      {% endif %}
