format: 1
name: software-company
title: Software company
summary: Turns a one-line request into a Python command-line program. It is specified, designed, written, reviewed, and tested by running it.

roles:
  product_manager:
    title: Product manager
    instructions: You are a product manager. You say briefly what a program must do, and add nothing that was not asked for.
  architect:
    title: Architect
    instructions: You are a software architect. You choose the simplest design that works, in Python with only its standard library.
  project_manager:
    title: Project manager
    instructions: You are a project manager. You turn a design into a few small programming tasks.
    model: fast
  engineer:
    title: Engineer
    instructions: You are a careful Python engineer. You write short, complete programs with only the standard library.
  reviewer:
    title: Code reviewer
    instructions: You review code. You approve code that does what was asked, and return it only for a definite bug.
  qa:
    title: QA engineer
    instructions: You test command-line programs by running them as a user would.

steps:
  - id: requirements
    title: Requirements
    role: product_manager
    ask: |
      Request: {{ goal }}

      The product is a command-line program. Name it, and describe in two sentences what the user gives it and what it prints.
    returns:
      type: object
      required: [name, description]
      properties:
        name: {type: string, minLength: 1, maxLength: 60}
        description: {type: string, minLength: 20, maxLength: 600}

  - id: design
    title: Design
    role: architect
    ask: |
      Request: {{ goal }}
      {{ requirements.description }}

      Explain in one or two sentences the formula or method that computes the result, and estimate the lines of Python needed.
    returns:
      type: object
      required: [method, lines]
      properties:
        method: {type: string, minLength: 20, maxLength: 600}
        lines: {type: integer}

  - id: planning
    title: Plan
    steps:
      - id: modules
        title: Split it into modules
        when: design.lines > 200
        role: project_manager
        ask: |
          Request: {{ goal }}
          {{ requirements.description }}
          Design: {{ design.method }}

          List the modules that main.py will import, each after those that it depends on.
        returns:
          type: object
          required: [files]
          properties:
            files:
              type: array
              maxItems: 6
              items:
                type: object
                required: [file, job]
                properties:
                  file: {type: string, pattern: "^[a-z][a-z_]{0,30}\\.py$"}
                  job: {type: string, maxLength: 400}
      - id: plan
        title: List the tasks
        role: project_manager
        ask: |
          Request: {{ goal }}
          Design: {{ design.method }}

          List the three things that the program does, from reading its command-line arguments to printing the result. One sentence each.
        returns:
          type: object
          required: [tasks]
          properties:
            tasks: {type: array, minItems: 1, maxItems: 4, items: {type: string, minLength: 10, maxLength: 200}}

  - id: libraries
    title: Write the modules
    when: modules
    for_each: modules.files
    as: module
    steps:
      - id: library
        title: Write {{ module.file }}
        when: module.file not in ["main.py", "test_main.py"]
        role: engineer
        ask: |
          {% for path, code in files | items %}
          {{ path }}, which you can import:
          ```python
          {{ code }}```
          {% endfor %}
          The project: {{ goal }}

          Write the module {{ module.file }}. Its job: {{ module.job }}
        writes: "{{ module.file }}"
        check:
          run: python {{ module.file }} && ! python -m pyflakes {{ module.file }} | grep 'undefined name'
          rounds: 3
        review:
          by: reviewer
          ask: "Its job: {{ module.job }}"
          rounds: 1
          otherwise: continue

  # The program and its tests go round together: a failed test returns the program to the engineer, and QA then
  # chooses commands for the interface that the new version has.
  - id: build
    title: Build and test
    steps:
      - id: program
        title: Write main.py
        role: engineer
        ask: |
          {% for path, code in files | items %}
          {{ path }}, which you can import:
          ```python
          {{ code }}```
          {% endfor %}
          Notes from the team:
          {{ plan.tasks | bullets }}

          The request: {{ goal }}

          Write a short program that does everything the request asks for. Read the inputs with argparse, using long option names, and print the result.
        writes: main.py
        check:
          run: |
            python -m pyflakes main.py | grep 'undefined name' && echo 'Import or define it.' && exit 1
            help=$(python main.py --help 2>&1) || { tail -n 4 <<< "$help"; exit 1; }
            [[ $help == usage:* ]] || { echo 'main.py --help shows no usage. Call parser.parse_args().'; exit 1; }
            for option in $(grep -vE 'dest=|version' main.py | grep -oE "argument\(.*[\"']--[a-z_-]+" | sed 's/.*--//; s/-/_/g'); do
              grep -qE "\.$option\b|vars\(|dest=" main.py || { echo "It accepts --$option but never uses it."; exit 1; }
            done
            echo 'It starts, every name is defined, and every option is used.'
          rounds: 4
          otherwise: continue
        review:
          by: reviewer
          ask: "The request was: {{ goal }}"
          rounds: 1
          otherwise: continue
      - id: usage
        title: Read its help
        run: python main.py --help
      - id: tests
        title: Write the tests
        text: |
          """Runs main.py as a user would, with each command in examples.json."""

          import json
          import shlex
          import subprocess
          import sys
          from pathlib import Path

          import pytest

          HERE = Path(__file__).parent
          COMMANDS = json.loads((HERE / "examples.json").read_text(encoding="utf-8"))["commands"]


          def run(command, folder):
              (folder / "input.txt").write_text("one two three\nfour five\n")
              arguments = [sys.executable, HERE / "main.py", *shlex.split(command)[2:]]
              result = subprocess.run(arguments, cwd=folder, input="", capture_output=True, text=True, timeout=10)
              output = (result.stdout + result.stderr).strip()
              print(f"\n$ {command}\n{output[-600:]}")
              return result.returncode, output


          def require(condition, complaint):
              if not condition:
                  pytest.fail(complaint, pytrace=False)


          @pytest.mark.parametrize("command", COMMANDS)
          def test_a_valid_command_gives_a_result(command, tmp_path):
              status, output = run(command, tmp_path)
              require("Traceback" not in output, "The program crashed.")
              require(status == 0 and not output.lower().startswith(("error", "invalid", "usage")), "It refused the command.")
              require(output, "The program printed nothing.")


          def test_no_arguments_is_not_a_crash(tmp_path):
              require("Traceback" not in run("python main.py", tmp_path)[1], "The program crashed.")
        writes: test_main.py
      - id: examples
        title: Try the commands
        steps:
          - id: proposed
            title: Choose test commands
            role: qa
            retry: afresh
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
            stdin: "{{ usage.output }}"
            run: |
              python -c '
              import json, re, sys
              section = sys.stdin.read().partition("positional arguments:")[2].partition("\n\n")[0]
              commands = [each for each in json.loads(sys.argv[1]) if not {"-h", "--help"} & set(each.split())]
              for name in re.findall(r"^  (\w+)", section, re.M):
                  commands = [re.sub(" --" + name.replace("_", "[-_]") + "[ =]", " ", each) for each in commands]
              commands = [re.sub(r"[\w./~-]+\.txt", "input.txt", each, count=1) for each in commands]
              print(json.dumps({"commands": list(dict.fromkeys(commands)) or ["python main.py"]}, indent=2))
              ' {{ proposed.commands }}
          - id: saved
            title: Save the commands
            text: "{{ fitted.output }}"
            writes: examples.json
        check:  # A command that the program refuses may be QA's mistake, so QA has the first tries.
          run: |
            python -m pytest -q -s -x -rN --tb=short | grep -B12 'It refused the command' && exit 1
            echo 'The program does not refuse these commands.'
          timeout_s: 120
          rounds: 3
          otherwise: continue
    check:
      run: python -m pytest -q -s -x -rN --tb=short
      timeout_s: 120
      rounds: 6
    review:
      by: qa
      shows: "{{ check_output | clip(3000) }}"
      ask: "Are these the right results for the request: {{ goal }}"
      rounds: 1
      otherwise: continue

  - id: readme
    title: Write the README
    text: |
      # {{ requirements.name }}

      {{ requirements.description }}

      ```
      {{ usage.output }}
      ```

      Example commands are in examples.json. `python -m pytest` runs them.
    writes: README.md
