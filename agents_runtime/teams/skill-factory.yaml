format: 1
name: skill-factory
title: Skill factory
summary: Answers with a tool. It looks among your skills for one that does the job, makes and tests one if none does, and keeps it for later runs. A skill that fails is repaired as a new version. Give examples, one a line, as "input -> result".
category: automation
tags: [tools, skills, python, functions]
tools: [skills]
hosts: ["*"]  # a skill has the buyer's secret for a host only if that is granted by name

readme: |
  ## What you get

  `answer.md` with the call and its result, and a tested Python function that is kept among your skills.

  ## What it needs

  A request, best with three examples, one a line, as `input -> result`. They become the skill's tests.

  ## Limits

  - A skill is one function. It sees none of the run's files.
  - It reaches a host only once you have approved its code.
  - If no skill passes, there is no answer and the run fails.

example:
  goal: |
    Count the vowels in "encyclopedia".
    banana -> 3
    sky -> 0
    queue -> 4
  inputs: {size: smallest}
  happens:
    - The team looks among your skills for one that does the job.
    - If none does, it specifies one and writes its code. Your examples are its tests.
    - The platform scans the code, runs the tests in the sandbox and, if they pass, adds the skill to your Skills page.
    - The skill is called, and answer.md shows the call and its result.
    - Ask again about another word, and the same skill answers, with no new code.

inputs:
  size:
    title: Size
    default: standard
    choices:
      smallest: A skill with one parameter, tested only on your examples. Give three. Suits a small model.
      standard: Up to four parameters, and web APIs that you approve. A tester adds tests if you give fewer than three examples.
  approval:
    title: Before a skill is kept
    default: automatic
    choices:
      automatic: Keep it once it has passed. You are still asked about one that reaches a host.
      ask: Show me its code, and wait for my approval.

facts:
  attempts: {smallest: 3, standard: 4}

roles:
  librarian:
    title: Librarian
    model: fast
    instructions: You know which tool does which job.
  specifier:
    title: Specifier
    instructions: You specify small, general Python functions.
  tester:
    title: Tester
    instructions: You write tests from a specification, before any code exists. You assert only what you are sure of.
  programmer:
    title: Programmer
    instructions: You write one short Python function, in one code block, with no explanation and no example of its use.
  caller:
    title: Caller
    model: fast
    instructions: You copy values out of a request, exactly. You never answer the request.
  clerk:
    title: Clerk
    replies: [{say: "{{ message }}"}]  # with `returns`, this turns text into data at no cost

steps:
  - id: found
    title: Look among your skills
    find_skills: "{{ goal }}"

  # A small model takes whatever it is offered, so it is offered only skills that share words with the request.
  - id: offered
    value: "(found | where('is_related', true))[:3] if size == 'smallest' else found"

  - id: choice
    title: Choose a skill
    when: offered
    role: librarian
    ask: |
      Tools:
      {% for skill in offered %}
      - {{ skill.name }}: {{ skill.description }}
      {% endfor %}

      Request: {{ goal }}

      Give the name of the tool that does this job, or "none".
    returns: {type: object, required: [name], additionalProperties: false, properties: {name: {type: string, maxLength: 40}}}
    max_tokens: 200
    if_unusable: skip

  - id: picked
    value: "offered | where('name', choice.name | trim | lower) if choice else []"

  - id: specifying
    title: Specify a skill
    when: not picked
    steps:
      - &specify
        id: small_spec
        title: Specify the skill
        when: size == "smallest"
        role: specifier
        ask: |
          Request: {{ goal }}

          Specify a Python function that would do this job for any input. Name it after what it does.
        returns:
          type: object
          required: [name, description, parameters]
          additionalProperties: false
          properties:
            name: &name {type: string, minLength: 1, maxLength: 40}
            description: &description {type: string, minLength: 1, maxLength: 200, description: one sentence on what it returns}
            parameters:
              type: array
              minItems: 1
              maxItems: 1
              items: &parameter
                type: object
                required: [name, type]
                additionalProperties: false
                properties:
                  name: {type: string, minLength: 1, maxLength: 30}
                  type: {type: string, enum: [string, integer, number, boolean, array, object]}
        max_tokens: 250
      - <<: *specify
        id: full_spec
        title: Specify the skill and its hosts
        when: size != "smallest"
        ask: |
          Request: {{ goal }}

          Specify a Python function that would do this job for any input. It has no files, and returns a value that JSON can hold.
          {% if found %}
          These names are taken: {{ found | pluck("name") | join(", ") }}.
          {% endif %}
        returns:
          type: object
          required: [name, description, parameters]
          additionalProperties: false
          properties:
            name: *name
            description: *description
            parameters: {type: array, maxItems: 4, items: *parameter}
            hosts: {type: array, maxItems: 3, default: [], items: {type: string, maxLength: 100}, description: "of web APIs that it must call, usually none"}
            sends: {type: boolean, default: false, description: whether it needs more than GET requests}
        max_tokens: 1500

  # A specification with the name of a skill that exists is a second way of finding it.
  - id: chosen
    value: "picked or found | where('name', (small_spec or full_spec).name | trim | lower)"

  - id: plan
    value: "chosen | first if chosen else small_spec or full_spec"

  # Expected values come from the buyer wherever they can, and never from the code.
  - id: arrows
    title: Read your examples
    stdin: "{{ goal }}"
    run: |
      python -c '
      import json, re, sys
      pairs = (re.fullmatch(r"(?:[-*] )?(.+?) *(?:->|=>|→) *(.+)", line.strip()) for line in sys.stdin)
      print(json.dumps([{"given": pair[1], "expect": pair[2]} for pair in pairs if pair][:5], ensure_ascii=False))'

  - id: listed
    title: List your examples
    when: arrows.passed and arrows.output != "[]"
    role: clerk
    ask: "{{ arrows.output }}"
    returns: {type: array}
    if_unusable: skip

  - id: noticed
    title: Look for examples in the request
    when: not listed and (not chosen or size != "smallest")
    role: caller
    ask: |
      Request: {{ goal }}

      Copy each example for which the request states both the input and its result. There may be none.
    returns:
      type: object
      required: [examples]
      additionalProperties: false
      properties:
        examples:
          type: array
          maxItems: 5
          items:
            type: object
            required: [given, expect]
            additionalProperties: false
            properties: {given: {type: string, maxLength: 100}, expect: {type: string, minLength: 1, maxLength: 100}}
    max_tokens: 500
    if_unusable: skip

  - id: examples
    value: "listed or (noticed.examples | quoted_from(goal) if noticed else [])"

  - id: values
    title: Work out the arguments
    for_each: plan.parameters
    as: parameter
    steps:
      - id: argument
        title: "Find the value of {{ parameter.name }}"
        # One text parameter and one quotation need no model, and a small one garbles what it copies.
        when: not (plan.parameters | length == 1 and parameter.type == "string" and goal | quotations | length == 1)
        role: caller
        ask: |
          Request: {{ goal }}

          {{ plan.name }} will be called to answer it. Copy the value for its parameter {{ parameter.name }} ({{ parameter.type }}) from the question{{ ", not from the examples" if examples else "" }}.
        returns: {type: object, required: [value], additionalProperties: false, properties: {value: {type: string}}}
        max_tokens: 800
      - {id: given, value: argument.value if argument else goal | quotations | first}

  - id: confirmed
    title: Test the skill on your examples
    when: chosen and examples and not plan.hosts
    make_skill: &skill
      name: "{{ plan.name }}"
      description: "{{ plan.description }}"
      parameters: plan.parameters
      hosts: plan.hosts | default([])
      sends: plan.sends | default(false)
      needs_approval: approval == "ask"
      code: "{{ plan.code }}"
      tests: examples

  - id: reusing
    title: Use the skill that you have
    when: chosen and (not confirmed or confirmed.failed != "tests")
    steps:
      - &call
        id: old_call
        title: Write out the call
        role: clerk
        ask: >-
          [{"given": { {% for each in plan.parameters %}{{ each.name | tojson }}:
          {{ values[loop.index0] | tojson if each.type == "string" else values[loop.index0] }}{{ "" if loop.last else ", " }}{% endfor %} }}]
        returns: {type: array}
        if_unusable: skip
      - id: reused
        title: "Call {{ plan.name }}"
        when: old_call
        use: "{{ plan.name }}"
        arguments: old_call[0].given

  - id: fault
    text: >-
      {% if confirmed and confirmed.failed == "tests" %}{{ confirmed.problem }}
      {% elif reused and not reused.ok and reused.output[:17] == "The skill failed." %}{{ reused.output }}{% endif %}

  - id: written
    title: Write tests
    when: size != "smallest" and not chosen and (plan.hosts or examples | length < 3)
    role: tester
    ask: |
      Request: {{ goal }}

      Write 3 to 5 tests of {{ plan.name }}({{ plan.parameters | pluck("name") | join(", ") }}): {{ plan.description }}

      Each is Python that calls it and asserts something that a wrong function would fail. Use inputs whose results you can work out exactly, or a property that must hold. The function is already imported.
      {% if plan.hosts %}
      A test reaches no host, so list each URL that the function will ask for, with a body to answer it.
      {% endif %}
    returns:
      type: object
      required: [tests]
      additionalProperties: false
      properties:
        tests:
          type: array
          minItems: 3
          maxItems: 5
          items:
            type: object
            required: [code]
            additionalProperties: false
            properties:
              code: {type: string, maxLength: 400}
              responses:
                type: array
                maxItems: 2
                items: {type: object, required: [url, body], additionalProperties: false, properties: {url: {type: string}, body: {type: string, maxLength: 300}}}
    max_tokens: 3000
    if_unusable: skip

  # A call that made the skill fail becomes a test that it must not raise an error.
  - id: new_tests
    value: >-
      (written.tests if written else []) if plan.hosts | default([]) else
      (old_call if reused and fault else []) | plus(examples) | plus(written.tests if written else [])

  - id: making
    title: Make or repair the skill
    when: fault or (not chosen and new_tests | length >= 3)
    repeat: attempts[size]
    until: made and (made.ok or made.failed not in ["scan", "tests", "trial"])
    steps:
      - id: code
        title: "{{ 'Repair' if chosen else 'Write' }} {{ plan.name }}"
        role: programmer
        ask: |
          Write the Python function {{ plan.name }}({{ plan.parameters | pluck("name") | join(", ") }}). {{ plan.description }}
          It returns its result, and prints nothing.

          It is for this request:
          {{ goal }}
          {% if size != "smallest" %}

          It must work for any input. Import only computing modules of the standard library: no files, processes or eval.
          {% if found | length > chosen | length and not plan.hosts %}
          It may use these, with `from skills import NAME`: {% for skill in found if skill.name != plan.name %}{{ skill.signature }}; {% endfor %}

          {% endif %}
          {% if plan.hosts %}
          It reaches {{ plan.hosts | join(", ") }} after `import web`: web.get(url) and web.post(url, json=...) give .status, .text and .json().
          {% endif %}
          It must pass these tests: {{ plan.tests | default([]) | plus(new_tests[:5]) | clip(6000) }}
          {% if chosen %}

          The version in use:
          ```python
          {{ plan.code }}```
          {% endif %}
          {% endif %}
          {% if turn.previous or fault %}

          {{ ["The last version failed.", "Take another approach.", "Keep it as simple as you can.", "Think again."][turn.index] }} {{ (turn.previous.problem if turn.previous else fault) | clip(300 if size == "smallest" else 1500) }}
          {% endif %}
        max_tokens: 700
        if_unusable: skip
      - id: made
        title: Scan, test and register it
        when: code
        make_skill:
          <<: *skill
          code: "{{ code }}"
          tests: new_tests[:5]

  - id: last
    value: "making | last if making else none"

  - id: using
    title: Use the new skill
    when: last and last.ok
    steps:
      - <<: *call
        id: new_call
        ask: >-
          [{"given": { {% for each in last.skill.parameters %}{{ each.name | tojson }}:
          {{ values[loop.index0] | tojson if each.type == "string" else values[loop.index0] }}{{ "" if loop.last else ", " }}{% endfor %} }}]
      - id: used
        title: "Call {{ last.skill.name }}"
        when: new_call
        use: "{{ last.skill.name }}"
        arguments: new_call[0].given

  - {id: result, value: used or reused}
  - {id: tool, value: "last.skill if last and last.ok else chosen | first if chosen else none"}

  # With no answer there is no answer.md, so the platform fails the delivery.
  - id: report
    title: Report
    plans: "['answer.md']"
    writes: "{{ 'answer.md' if result and result.ok else 'no-answer.md' }}"
    text: |
      {% if result and result.ok %}
      # Answer

      ````text
      {{ result.output }}
      ````

      That is what `{{ tool.name }}` returned for `{{ (new_call or old_call)[0].given }}`.
      {% else %}
      # No answer

      {% if last and not last.ok %}
      The skill was not registered:

      ````text
      {{ last.problem }}
      ````
      {% elif making and not last %}
      The programmer wrote no usable code.
      {% elif result %}
      ````text
      {{ result.output }}
      ````
      {% elif tool %}
      The request does not give usable values for `{{ tool.signature }}`.
      {% else %}
      A skill needs three tests, and this one had {{ new_tests | length }}. Add three examples to your request, one a line, as `input -> result`.
      {% endif %}
      {% endif %}
      {% if tool %}

      ## The skill

      `{{ tool.signature }}`, version {{ tool.version }}: {{ tool.description }}

      {% if not (last and last.is_new) %}
      You already had it, and it is unchanged.
      {% elif chosen %}
      It failed, and was repaired in this run. This version passes the earlier tests too.
      {% elif written %}
      It was made in this run. A model wrote some or all of its tests, without seeing the code.
      {% else %}
      It was made in this run, and its tests are your examples.
      {% endif %}

      ````python
      {{ tool.code }}````
      {% endif %}
