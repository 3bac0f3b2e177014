format: 1
name: software-company
title: Software company
summary: Turns a request into a Python or Node program, a web page, or a small web app with a database. It is specified, designed, written, reviewed, tested and tried out.
category: software
tags: [python, node, web app, testing, code review]

readme: |
  ## What you get

  A Python or Node program, a web page or a small web app, with tests and a `README.md`. The thorough depths add
  requirements, a design, a task list and a user's report.

  ## What it needs

  A request, best with an example of a command and what it should print. To change a project, upload it as a zip.

  ## Limits

  - Packages come only from the store's list, and the quick depth adds none.
  - Its tests are written by models, unless your request has examples. Add checks of your own to be sure.
  - It hands over its best version even if its own checks still fail. The store's verdict then decides whether the run
    succeeded.

example:
  goal: Build me a tool that gives the least common multiple of two numbers. `python main.py 4 6` prints `12`.
  inputs: {depth: quick, kind: python}
  happens:
    - The example in your request becomes a test.
    - The engineer writes main.py, and the sandbox runs the test.
    - If it fails, the engineer is shown why and tries again.
    - You get the program, its tests and a README, with the store's verdict on them.

inputs:
  depth:
    title: How thorough
    default: quick
    choices:
      quick: A few roles and no documents. For a small job or a small model.
      waterfall: Every role, once. Requirements, design, tasks, code, tests and a user's report.
      scrum: Up to three sprints. The essentials come first, and each sprint takes up what the user found.
  kind:
    title: What kind of software
    default: any
    choices:
      any: The product manager decides. A small model nearly always picks Python.
      python: A Python program for the terminal.
      node: A Node program for the terminal.
      page: A web page that needs no server.
      app: A Python web app that keeps its data in SQLite.

roles:
  product_manager:
    title: Product manager
    instructions: You are a product manager. You say briefly what a program must do, and add nothing that was not asked for.
  architect:
    title: Architect
    instructions: You are a software architect. You choose the simplest design that works.
  project_manager:
    title: Project manager
    instructions: You are a project manager. You split work into as few programming tasks as will do, one for each file.
    model: fast
  engineer:
    title: Engineer
    instructions: You are a careful engineer. You write short, complete programs, and leave nothing for later.
  reviewer:
    title: Reviewer
    instructions: You review work. You approve what does its job, and return it only for a definite fault.
  qa:
    title: QA engineer
    instructions: You test programs against what was asked for.
  user:
    title: User
    instructions: You try out software as the person who asked for it would. You report only what you saw go wrong.
    model: fast

facts:
  stacks:
    python:
      entry: main.py
      rules: It is written in Python, and is run as `python main.py`.
      tests: &pytest {file: test_acceptance.py, tool: pytest}
      testing: Import the functions, or run main.py with subprocess and sys.executable.
      open:
      first_task: [{file: main.py, job: Starts the program.}]
    node:
      entry: main.js
      rules: It is written in JavaScript with require and module.exports, and is run as `node main.js`.
      tests: &node_test {file: acceptance.test.js, tool: "node:test and node:assert"}
      testing: Require the functions, or run main.js with child_process.
      open:
      first_task: [{file: main.js, job: Starts the program.}]
    page:
      entry: index.html
      rules: >-
        It is index.html with plain script files, and loads nothing from the internet. The rules of the product are in a
        script of their own that never touches the page, and that ends by setting module.exports if `module` is defined.
      tests: *node_test
      testing: Require only the script that holds the rules. There is no browser in the tests.
      open: ""
      first_task: [{file: index.html, job: "The page, which loads the scripts."}]
    app:
      entry: server.py
      rules: >-
        It is written in Python with sqlite3. `python server.py` serves it on 127.0.0.1, on the port in the environment
        variable PORT, and importing server.py starts nothing. Pages load nothing from the internet, and escape what users typed.
      tests: *pytest
      testing: Import the functions, and give each test a new database in tmp_path.
      open: python server.py
      first_task: [{file: server.py, job: Serves the pages.}]
  kinds:
    Python command-line tool: python
    interactive or file-reading Python program: python
    Node program: node
    web page: page
    web app with a database: app
  backlogs:  # the priorities that each sprint builds
    waterfall: [[must, should]]
    scrum: [[must], [should], []]

steps:
  - id: understanding
    title: Understand the request
    steps:
      - id: given
        value: files | items | pluck(0)
      - id: doubt
        title: Look for gaps in the request
        when: project.attended
        role: product_manager
        if_unusable: skip
        ask: |
          {{ project.earlier_goals | bullets }}
          Request: {{ goal }}

          Could a programmer build this with sensible guesses? If not, give the one question that matters most.
        returns:
          type: object
          required: [clear]
          properties:
            clear: {type: boolean}
            question: {type: string, maxLength: 400, default: ""}
      - id: answer
        title: Ask the buyer
        when: doubt and not doubt.clear and doubt.question
        role: product_manager
        question: "{{ doubt.question }}"
      - id: request
        text: |
          {% if project.earlier_goals %}
          The program was built for these requests:
          {{ project.earlier_goals | bullets | clip(3000) }}
          Now change it: {% endif %}{{ goal }}
          {% if answer %}
          Asked "{{ doubt.question }}", the buyer said: {{ answer }}
          {% endif %}
      - id: brief
        title: Name the product
        role: product_manager
        ask: |
          Request: {{ request }}

          What kind of software is asked for? Give it a short name.
        returns:
          type: object
          required: [kind, name]
          properties:
            kind:
              type: string
              enum: [Python command-line tool, interactive or file-reading Python program, Node program, web page, web app with a database]
            name: {type: string, minLength: 1, maxLength: 60}
      - id: named
        value: given or goal
      - id: stack
        value: >-
          stacks[kind if kind != "any"
          else "app" if "server.py" in named else "page" if "index.html" in named
          else "python" if "main.py" in named else "node" if "main.js" in named else kinds[brief.kind]]
      - id: rules  # a project that was brought in keeps its own ways
        value: stack.rules if stack.entry in given or not given else ""
      - id: allowed
        value: project.python_packages if stack.tests.tool == "pytest" else project.node_packages if stack.open is none else []
      - id: is_one_script
        value: >-
          depth == "quick" and stack.entry == "main.py" and (
          "main.py" in given and "examples.json" in given and "examples.json" in files["test_main.py"] | default
          if given else "interactive" not in brief.kind)

  # A small Python program, the way that suits a small model: it cannot work out what a result should be, so only the
  # buyer's own examples say what is right, and the engineer tries again until they hold.
  - id: script
    title: Build and test one script
    when: is_one_script
    plans: '["main.py"]'
    steps:
      - id: copied
        title: Find the buyer's examples
        when: '"main.py" in goal'
        role: qa
        if_unusable: skip
        ask: |
          Request: {{ goal }}

          Copy each example from the request: the command, and what it prints. Leave out any that needs an earlier command.
        returns:
          type: object
          required: [examples]
          properties:
            examples:
              type: array
              maxItems: 4
              items:
                type: object
                required: [command, prints]
                properties:
                  command: {type: string, minLength: 1, maxLength: 300}
                  prints: {type: string, minLength: 1, maxLength: 300}
      - id: quoted
        value: copied.examples | quoted_from(goal) if copied else []
      - id: old_examples
        value: files["examples.json"] if given and project.keep_old_tests else "{}"
      - id: has_examples
        value: quoted | length > 0 or '"prints":' in old_examples
      - id: reading
        text: Read the {{ "options with argparse" if quoted and " --" in quoted[0].command else "arguments from sys.argv" }}
      - id: harness
        title: Write the tests
        when: '"test_main.py" not in files'
        writes: test_main.py
        text: |
          """Runs main.py as a user would, with each example in examples.json."""

          import json
          import shlex
          import subprocess
          import sys
          from pathlib import Path

          import pytest

          HERE = Path(__file__).parent
          EXAMPLES = json.loads((HERE / "examples.json").read_text(encoding="utf-8"))["examples"]


          @pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["command"])
          def test_example(example, tmp_path):
              (tmp_path / "input.txt").write_text("one two three\nfour five\n")
              arguments = [sys.executable, HERE / "main.py", *shlex.split(example["command"])[2:]]
              result = subprocess.run(arguments, cwd=tmp_path, input="", capture_output=True, text=True, timeout=10)
              printed, error = result.stdout.strip(), result.stderr.strip()
              assert "Traceback" not in error, f"It crashed:\n{error[-400:]}"
              if "prints" in example:
                  said = printed or error
                  assert said == example["prints"].strip(), f"It must print only {example['prints']!r}, not {said[-200:]!r}."
              else:
                  refused = result.returncode != 0 or printed.lower().startswith(("error", "invalid", "usage"))
                  assert not refused, f"It refused the command: {(printed + error)[-300:]}"
                  assert printed, "It printed nothing."
      - id: attempt
        title: Write it and run it
        steps:
          - id: program  # Asked the same way, a small model makes the same mistake, so later tries are worded otherwise.
            title: Write main.py
            role: engineer
            edits: main.py
            ask: |
              {% if given %}
              main.py:
              ```python
              {{ files["main.py"] }}```

              {% endif %}
              {{ request }}

              {% if given %}
              Keep what works as it is.
              {% elif quoted and try_number in [3, 4, 6, 8, 10] %}
              Write a Python function `solve` that returns the result as a string, such as {{ quoted[0].prints | tojson }}. {{ reading }}, and end with print(solve(...)).
              {% elif quoted and try_number in [5, 9] %}
              First explain in two sentences why the result is `{{ quoted[0].prints }}`. Then write it as a short Python program. {{ reading }}, and print only the result.
              {% elif quoted %}
              Write it as one short Python program. {{ reading }}, and print only the result.
              {% else %}
              Write a short Python program that does everything the request asks for. Read the inputs with argparse, using long option names, and print the result.
              {% endif %}
            check:
              run: |
                inspect-code main.py || exit 1
                {% if not has_examples %}
                help=$(python main.py --help 2>&1) || { tail -n 4 <<< "$help"; exit 1; }
                [[ $help == usage:* ]] || { echo 'main.py --help shows no usage. Call parser.parse_args().'; exit 1; }
                {% endif %}
                for option in $(grep -vE 'dest=|version' main.py | grep -oE "argument\(.*[\"']--[A-Za-z0-9_-]+" | sed 's/.*--//; s/-/_/g'); do
                  grep -qE "\.$option\b|vars\(|dest=" main.py || { echo "It accepts --$option but never uses it."; exit 1; }
                done
              rounds: 3
              otherwise: continue
          - id: usage
            title: Read its help
            when: not has_examples
            run: python main.py --help
          - id: examples
            title: Choose the examples
            steps:
              - id: proposed
                title: Think of commands to try
                when: not has_examples
                role: qa
                retry: afresh
                if_unusable: skip
                ask: |
                  $ python main.py --help
                  {{ usage.output | clip(2000) }}

                  Give three different example commands that use this program correctly, with realistic values.
                returns:
                  type: object
                  required: [commands]
                  properties:
                    commands:
                      type: array
                      minItems: 2
                      maxItems: 4
                      items: {type: string, pattern: "^python main\\.py[ -!#-\\[\\]-~]{0,200}$"}
              # Slips that say nothing about the program: asking for help, naming a positional argument as if it were
              # an option, and reading a text file that the tests do not provide.
              - id: fitted
                title: Fit the commands to the program
                stdin: "{{ usage.output | default }}"
                run: |
                  python -c '
                  import json, re, sys
                  old, quoted, commands = map(json.loads, sys.argv[1:])
                  section = sys.stdin.read().partition("positional arguments:")[2].partition("\n\n")[0]
                  commands = [each for each in commands if not {"-h", "--help"} & set(each.split())]
                  for name in re.findall(r"^  (\w+)", section, re.M):
                      commands = [re.sub(" --" + name.replace("_", "[-_]") + "[ =]", " ", each) for each in commands]
                  quoted = [{**each, "command": "python main.py " + each["command"].split("main.py")[-1].strip()} for each in quoted]
                  tried = [{"command": re.sub(r"[\w./~-]+\.txt", "input.txt", each, count=1)} for each in commands]
                  examples = {each["command"]: each for each in tried + old.get("examples", []) + quoted}
                  print(json.dumps({"examples": list(examples.values()) or [{"command": "python main.py"}]}, indent=2))
                  ' {{ old_examples }} {{ quoted }} {{ proposed.commands | default([]) }}
              - id: saved
                title: Save the examples
                text: "{{ fitted.output }}"
                writes: examples.json
            check:  # A command that the program refuses may be QA's mistake, so QA has the first tries.
              run: "{% if has_examples %}true{% else %}! run-tests | grep 'It refused the command'{% endif %}"
              timeout_s: 120
              rounds: 3
              otherwise: continue
        check:
          run: |
            report=$(inspect-code main.py && run-tests) || { grep -vE '^(No faults|  (assert |at test_main|[-+?] ))' <<< "$report"; exit 1; }
            python -c '
            import json, shlex, subprocess
            for example in json.load(open("examples.json"))["examples"]:
                print("$", example["command"])
                subprocess.run(shlex.split(example["command"]))
            '
          timeout_s: 120
          rounds: 9
          keep: best
          otherwise: continue
        review:
          by: reviewer
          shows: |
            ```python
            {{ files["main.py"] }}```

            {{ check_output | clip(2000) }}
          ask: "The request was: {{ request }}"
          rounds: 1
          otherwise: continue
          only_if_checked: true

  - id: requirements
    title: Requirements
    when: depth != "quick"
    steps:
      - id: research
        title: Research
        parallel:
          - id: product
            title: Goals and user stories
            role: product_manager
            ask: |
              Request: {{ request }}

              Give the product's goals, and its user stories. One sentence each.
            returns:
              type: object
              required: [goals, stories]
              properties:
                goals: {type: array, minItems: 1, maxItems: 3, items: &sentence {type: string, minLength: 1, maxLength: 300}}
                stories: {type: array, minItems: 1, maxItems: 5, items: *sentence}
          - id: market
            title: Competitors
            when: not given
            role: product_manager
            if_unusable: skip
            ask: |
              Request: {{ request }}

              Name products that already do this. Give each one's main weakness, and rate it.
            returns:
              type: object
              required: [competitors]
              properties:
                competitors:
                  type: array
                  minItems: 1
                  maxItems: 5
                  items:
                    type: object
                    required: [name, weakness, x, y]
                    properties:
                      name: &name {type: string, minLength: 1, maxLength: 60}
                      weakness: *sentence
                      x: {type: integer, minimum: 0, maximum: 10, description: "ease of use, 0 to 10"}
                      y: {type: integer, minimum: 0, maximum: 10, description: "breadth of features, 0 to 10"}
      - id: pool
        title: Requirement pool
        role: product_manager
        ask: |
          Request: {{ request }}
          {{ product.stories | bullets }}

          List the requirements, each with an acceptance criterion that a test could check. All that the request states is a "must". Then list any open questions.
        returns:
          type: object
          required: [requirements]
          properties:
            requirements:
              type: array
              minItems: 1
              maxItems: 10
              items:
                type: object
                required: [requirement, priority, acceptance]
                properties:
                  requirement: *sentence
                  priority: {type: string, enum: [must, should, could]}
                  acceptance: *sentence
            open_questions: {type: array, maxItems: 4, items: *sentence, default: []}
      - id: requirements_page
        title: Write up the requirements
        writes: '{{ "docs/requirements.md" | unused_in(files) }}'
        text: |
          # {{ brief.name | cell }}: requirements

          ## Goals

          {{ product.goals | bullets }}

          ## User stories

          {{ product.stories | bullets }}
          {% if market %}

          ## Competitors

          This is the model's opinion. It did not search, so the names and ratings may be wrong.

          | Product | Main weakness |
          |---|---|
          {% for each in market.competitors %}
          | {{ each.name | cell }} | {{ each.weakness | cell }} |
          {% endfor %}

          {{ market.competitors | quadrant_chart("ease of use", "breadth") }}
          {% endif %}

          ## Requirement pool

          | Priority | Requirement | Accepted when |
          |---|---|---|
          {% for priority in ["must", "should", "could"] %}
          {% for each in pool.requirements | where("priority", priority) %}
          | {{ priority }} | {{ each.requirement | cell }} | {{ each.acceptance | cell }} |
          {% endfor %}
          {% endfor %}

          ## Open questions

          {{ pool.open_questions | bullets or "None." }}
    review:
      by: reviewer
      ask: "Do these requirements cover this request, and nothing against it?\n{{ request }}"
      rounds: 1
      otherwise: continue

  - id: architecture
    title: Design
    when: depth != "quick" and not given
    steps:
      - id: design
        title: Choose the files
        role: architect
        ask: |
          Request: {{ request }}
          {{ pool.requirements | where("priority", "must", "should") | pluck("requirement") | bullets }}

          {{ rules }} {% if allowed %}It may use these packages: {{ allowed | join(", ") }}.{% else %}It uses only the standard library.{% endif %}

          Describe the approach in a few sentences, and list the files, {{ stack.entry }} among them. Leave out tests and documents.
        returns:
          type: object
          required: [approach, files]
          properties:
            approach: {type: string, minLength: 1, maxLength: 1000}
            files:
              type: array
              minItems: 1
              maxItems: 12
              items:
                type: object
                required: [file, job]
                properties:
                  file: &file {type: string, pattern: "^([A-Za-z0-9_][A-Za-z0-9_.-]{0,40}/){0,6}[A-Za-z0-9_][A-Za-z0-9_.-]{0,60}$"}
                  job: *sentence
            packages: {type: array, maxItems: 6, items: *name, default: []}
      - id: model
        title: Data structures and interfaces
        role: architect
        if_unusable: skip
        ask: |
          Request: {{ request }}
          Approach: {{ design.approach }}
          Files: {{ design.files | pluck("file") | join(", ") }}

          List the main classes or modules, with their fields, their function signatures and the others that they use. Then give the calls between them when the product is used, in order.
        returns:
          type: object
          required: [classes, calls]
          properties:
            classes:
              type: array
              minItems: 1
              maxItems: 8
              items:
                type: object
                required: [name, methods]
                properties:
                  name: *name
                  fields: &signatures {type: array, maxItems: 8, items: {type: string, maxLength: 120}, default: []}
                  methods: *signatures
                  uses: {type: array, maxItems: 6, items: *name, default: []}
            calls:
              type: array
              minItems: 1
              maxItems: 10
              items:
                type: object
                required: [sender, receiver, message]
                properties: {sender: *name, receiver: *name, message: {type: string, maxLength: 120}}
      - id: design_page
        title: Write up the design
        writes: docs/design.md
        text: |
          # {{ brief.name | cell }}: design

          {{ design.approach }}

          ## Stack

          {{ rules }}

          ## Files

          | File | Job |
          |---|---|
          {% for each in design.files %}
          | {{ each.file }} | {{ each.job | cell }} |
          {% endfor %}
          {% if model %}

          ## Data structures and interfaces

          {{ model.classes | class_diagram }}

          ## Flow of calls

          {{ model.calls | sequence_diagram }}
          {% endif %}
    check:
      run: |
        {% if stack.entry not in design.files | pluck("file") %}
        echo The files must include {{ stack.entry }}.; exit 1
        {% endif %}
        echo The design has a file to start from.
      rounds: 1
      otherwise: continue
    review:
      by: reviewer
      ask: "Could this design do all of this request?\n{{ request }}"
      rounds: 1
      otherwise: continue

  - id: wanted  # as a JSON list, to compare names in any case
    value: design.packages | default([]) | lower
  - id: packages
    title: List the packages
    when: allowed and wanted != "[]"
    writes: '{{ "requirements.txt" if stack.tests.tool == "pytest" else "package.json" }}'
    text: |
      {% if stack.tests.tool == "pytest" %}
      {% for package in allowed if package | lower | tojson in wanted %}
      {{ package }}
      {% endfor %}
      {% else %}
      {"dependencies": { {% for package in allowed if package | lower | tojson in wanted %}{{ package | tojson }}: "*"{{ "" if loop.last else ", " }}{% endfor %} }}
      {% endif %}

  - id: sprints
    title: Build
    when: not is_one_script
    repeat: 3
    as: sprint
    until: >-
      depth != "scrum" or not (report and report.problems)
      and (sprint.number > 1 or not pool.requirements | where("priority", "should"))
    steps:
      - id: backlog
        value: pool.requirements | where("priority", *backlogs[depth][sprint.index]) if pool else []
      - id: is_change
        value: given | length > 0 or sprint.number > 1
      - id: work
        text: |
          Request: {{ request }}
          {% if backlog %}
          To build now:
          {{ backlog | pluck("requirement") | bullets }}
          {% endif %}
          {% if sprint.previous %}
          The user tried it, and found these problems:
          {{ sprint.previous | bullets }}
          {% endif %}

      - id: plan
        title: Plan the tasks
        role: project_manager
        ask: |
          {% if is_change %}
          The project has these files: {{ files | join(", ") | clip(2000) }}

          {{ files | interfaces(files | code_files) }}
          {% elif design %}
          The design has these files:
          {% for each in design.files %}
          - {{ each.file }}: {{ each.job }}
          {% endfor %}
          {% endif %}

          {{ work }}

          {{ rules }}
          List the files to {{ "change or add" if is_change else "write" }}, each with its job and the other files whose code it needs. Leave out tests and documents.
        returns:
          type: object
          required: [tasks]
          properties:
            tasks:
              type: array
              minItems: 1
              maxItems: 12
              items:
                type: object
                required: [file, job, needs]
                properties: {file: *file, job: *sentence, needs: {type: array, maxItems: 11, items: *file}}
      - id: writable
        value: plan.tasks | where("file", *(plan.tasks | pluck("file") | text_files))
      - id: tasks
        value: writable if is_change or writable | where("file", stack.entry) else writable | plus(stack.first_task)
        plans: tasks | pluck("file")
      - id: tasks_page
        title: Write up the tasks
        when: depth != "quick" and not given
        writes: docs/tasks.md
        text: |
          {{ files["docs/tasks.md"] | default("# Tasks") | trim }}

          ## Sprint {{ sprint.number }}

          | File | Task |
          |---|---|
          {% for task in tasks %}
          | {{ task.file }} | {{ task.job | cell }} |
          {% endfor %}

          {{ tasks | flowchart("file", "needs") }}

      - id: coding
        title: Write the files
        for_each: tasks
        as: task
        name: task.file
        needs: task.needs | default(tasks | pluck("file"))
        at_once: 8
        steps:
          - id: context
            text: |
              {{ work }}

              {{ rules }} {% if packages %}Its packages: {{ packages }}{% elif not given %}It uses only the standard library.{% endif %}

              {% if model and not is_change %}
              {% for each in model.classes %}
              {{ each.name }}: {{ each.fields | plus(each.methods) | join(", ") }}
              {% endfor %}
              {% endif %}
              {% if tasks | length > 1 %}
              {% for other in tasks %}
              - {{ other.file }}: {{ other.job }}
              {% endfor %}
              {% endif %}

              {{ files | interfaces(task.needs | default(tasks | pluck("file"))) }}
          - id: outline
            title: List the functions of {{ task.file }}
            when: depth != "quick" and task.file not in files and task.file[-3:] in [".py", ".js"]
            role: engineer
            if_unusable: skip
            ask: |
              {{ context }}

              List the functions that {{ task.file }} needs. Its job: {{ task.job }}
            returns:
              type: object
              required: [functions]
              properties:
                functions:
                  type: array
                  maxItems: 16
                  items:
                    type: object
                    required: [name, job]
                    properties:
                      name: &function {type: string, pattern: "^[A-Za-z_][A-Za-z0-9_]{0,60}$"}
                      job: *sentence
          - id: is_long
            value: outline and outline.functions | length > 8
          - id: file
            title: Make {{ task.file }}
            steps:
              - id: code
                title: Write the code of {{ task.file }}
                role: engineer
                edits: "{{ task.file }}"
                if_unusable: skip
                ask: |
                  {{ context }}

                  {% if task.file in files %}
                  {{ task.file }} is now:
                  ```
                  {{ files[task.file] }}```

                  Change it, and keep what works. The task: {{ task.job }}
                  {% else %}
                  Write {{ task.file }}. Its job: {{ task.job }}
                  {% endif %}
                  {% for each in outline.functions | default([]) %}
                  - {{ each.name }}: {{ each.job }}
                  {% endfor %}
                  {% if is_long %}
                  Give the imports, the constants and the code that starts it. Of each function give only its signature, a one-line description and an empty body.
                  {% endif %}
              - id: bodies
                title: Write one function at a time
                when: is_long and code
                for_each: outline.functions
                as: function
                steps:
                  - id: body
                    title: Write {{ function.name }} in {{ task.file }}
                    role: engineer
                    edits: "{{ task.file }}"
                    function: "{{ function.name }}"
                    if_unusable: skip
                    ask: |
                      {{ context }}

                      {{ files | interfaces(task.file) }}

                      Write {{ function.name }}. Its job: {{ function.job }}
            check:
              run: inspect-code --pending {{ tasks | pluck("file") }} {{ task.file }}
              rounds: 3
              otherwise: continue
            review:
              by: reviewer
              ask: "{{ work }}\n\nThis file's job: {{ task.job }}"
              rounds: 1
              otherwise: continue
              only_if_checked: true
            repair:
              - id: revision
                title: Revise {{ task.file }}
                role: engineer
                edits: "{{ task.file }}"
                if_unusable: skip
                ask: |
                  {{ context }}

                  {{ task.file }} has this job: {{ task.job }}
                  ```
                  {{ files[task.file] | default }}```

                  {{ feedback }}

      - id: test_file
        value: stack.tests.file | unused_in(files)
      - id: can_open
        value: stack.open is not none and stack.entry in files and project.has_browser
      - id: tests
        title: Write the tests
        role: qa
        edits: "{{ test_file }}"
        if_unusable: skip
        ask: |
          {{ files | interfaces(files | code_files) }}

          {{ work }}
          {% if backlog %}
          Write one test for each of these criteria:
          {{ backlog | pluck("acceptance") | bullets }}
          {% else %}
          Write a few short tests of that.
          {% endif %}
          Use {{ stack.tests.tool }}. {{ stack.testing }} Each test asserts a result that follows from the request.
        check:
          run: inspect-code {{ test_file }}
          otherwise: continue

      - id: testing
        title: Run the tests, and repair
        value: test_file
        check:
          run: |
            inspect-code {% for path in tasks | pluck("file") %}{{ path }} {% endfor %} || exit 1
            {% if can_open %}
            page=$(browse {% if stack.open %}--serve {{ stack.open }}{% endif %}) || { echo "$page"; exit 1; }
            {% endif %}
            run-tests
          browser: true
          timeout_s: 180
          rounds: 6
          keep: best
          otherwise: continue
        repair:
          - id: diagnosis
            title: Find the fault
            role: qa
            if_unusable: skip
            ask: |
              {{ files | interfaces(files | code_files, 6000) }}

              {{ test_file }}:
              ```
              {{ files[test_file] | default | clip(4000) }}```

              {{ work }}

              {{ feedback }}

              Why does it fail? The test is at fault only if it expects something that the request does not, or misuses the code. Name the file to change, and the function if the fault is in one.
            returns:
              type: object
              required: [cause, fault, file]
              properties:
                cause: {type: string, minLength: 1, maxLength: 600}
                fault: {type: string, enum: [code, test]}
                file: *file
                function: {type: string, maxLength: 60, default: ""}
          # Tests from before this run are the buyer's guard against regressions, so they are not QA's to change.
          - id: culprit
            when: diagnosis
            value: >-
              (diagnosis.file if diagnosis.file in files and diagnosis.file not in files | code_files
              and not (project.keep_old_tests and diagnosis.file in given) else test_file) if diagnosis.fault == "test"
              else diagnosis.file if diagnosis.file in files | code_files or tasks | where("file", diagnosis.file)
              else tasks[0].file if tasks else stack.entry
          - id: test_fix
            title: Correct {{ culprit }}
            when: diagnosis and diagnosis.fault == "test"
            role: qa
            edits: "{{ culprit }}"
            if_unusable: skip
            ask: &fix |
              {{ files | interfaces(files | code_files, 4000) }}

              {{ work }}

              {{ culprit }}:
              ```
              {{ files[culprit] | default }}```

              {{ feedback }}

              The cause: {{ diagnosis.cause }}
              Put that right in {{ culprit }}.
          - id: code_fix
            title: Repair {{ culprit }}
            when: diagnosis and diagnosis.fault == "code"
            role: engineer
            edits: "{{ culprit }}"
            function: "{{ diagnosis.function if diagnosis.function in files[culprit] | default else '' }}"
            if_unusable: skip
            ask: *fix

      - id: trial
        title: Try it as a user
        when: depth != "quick" and (can_open or stack.open is none and stack.entry in files)
        steps:
          - id: first_look
            title: Open it
            run: |
              {% if stack.open is none %}
              {{ "python" if stack.entry == "main.py" else "node" }} {{ stack.entry }} --help
              {% else %}
              browse {% if stack.open %}--serve {{ stack.open }}{% endif %}
              {% endif %}
            browser: true
            timeout_s: 90
          - id: typing
            title: Decide what to type
            when: stack.open is none
            role: user
            if_unusable: skip
            ask: |
              You asked for: {{ request }}

              {{ rules }} Started with --help, it printed:
              {{ first_look.output | clip(2000) }}

              Give the commands that you would run to try it, each with what you would type if it asks.
            returns:
              type: object
              required: [session]
              properties:
                session:
                  type: array
                  minItems: 1
                  maxItems: 5
                  items:
                    type: object
                    required: [command, typed]
                    properties: {command: *sentence, typed: {type: string, maxLength: 300}}
          - id: terminal
            title: Use the command line
            when: typing
            timeout_s: 90
            run: |
              {% for each in typing.session %}
              echo '$' {{ each.command }}; timeout 10 bash -c {{ each.command }} <<< {{ each.typed }} 2>&1 | tail -n 20
              {% endfor %}
          - id: clicking
            title: Decide what to click
            when: stack.open is not none
            role: user
            if_unusable: skip
            ask: |
              You asked for: {{ request }}

              The page shows:
              {{ first_look.output | clip(2000) }}

              List what you would do to try it.
            returns:
              type: object
              required: [actions]
              properties:
                actions:
                  type: array
                  minItems: 1
                  maxItems: 12
                  items:
                    type: object
                    required: [do, target, text]
                    properties:
                      do: {type: string, enum: [click, type, press, reload]}
                      target: {type: string, maxLength: 100, description: the words on a button or field}
                      text: {type: string, maxLength: 200, description: "what to type, or a key such as Enter"}
          - id: page
            title: Use the page
            when: clicking
            run: browse {% if stack.open %}--serve {{ stack.open }}{% endif %}
            stdin: "{{ clicking.actions }}"
            browser: true
            timeout_s: 90
          - id: report
            title: Report back
            role: user
            if_unusable: skip
            ask: |
              You asked for: {{ request }}

              You tried it, and saw this:
              {{ (terminal or page or first_look).output | clip(3000) }}

              Say in a sentence how it went, and list what the product got wrong, if anything. A slip of your own is not a problem.
            returns:
              type: object
              required: [summary, problems]
              properties:
                summary: *sentence
                problems: {type: array, maxItems: 4, items: *sentence}
          - id: report_page
            title: Write up the report
            when: report
            writes: docs/user-report.md
            text: |
              # What the user found

              A model tried the product after sprint {{ sprint.number }}. It said: {{ report.summary }}

              {{ report.problems | bullets or "It found no problem." }}
      - id: problems
        value: report.problems | default([])

  - id: readme
    title: Write the README
    when: '"README.md" not in files'
    writes: README.md
    text: |
      # {{ brief.name | cell }}

      {{ goal }}

      {% if stack.open is none %}
      Run it with `{{ "python" if stack.entry == "main.py" else "node" }} {{ stack.entry }}`.
      {% elif stack.open %}
      Start it with `PORT=8000 {{ stack.open }}`, and open http://127.0.0.1:8000.
      {% else %}
      Open index.html in a browser.
      {% endif %}
      {% if usage %}

      ```
      {{ usage.output }}
      ```

      {% endif %}
      `{{ "python -m pytest" if stack.tests.tool == "pytest" else "node --test" }}` runs its tests.
