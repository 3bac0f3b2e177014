# Easiest first. A team sees only `goal`. The checks never repeat a goal's own example.
name: build-me
title: Build me X
summary: Twelve requests as a buyer would word them, from counting vowels to the game 2048 and a small CRM.
effort_minutes: 10
hourly_rate: "60"

cases:
  - id: vowels
    goal: >-
      Build me a command-line tool that counts the vowels (a, e, i, o and u, in either case) in a text.
      For example, `python main.py "Open source"` prints `5`.
    checks:
      rows:
        - {run: 'python main.py "AN UNUSUAL idea"', expect: "8", exact: true}
        - {run: python main.py rhythm, expect: "0", exact: true}
        - {run: python main.py queueing, expect: "5", exact: true}

  - id: leap-year
    goal: >-
      I want a program that tells me whether a year is a leap year in the Gregorian calendar.
      `python main.py 2024` prints `leap`, and for any year that is not one it prints `common`.
    checks:
      rows:
        - {run: python main.py 1996, expect: leap, exact: true}
        - {run: python main.py 2023, expect: common, exact: true}
        - {run: python main.py 1900, expect: common, exact: true}
        - {run: python main.py 2000, expect: leap, exact: true}

  - id: median
    goal: >-
      Build me a tool that prints the median of the numbers given to it, with one decimal.
      For example, `python main.py 7 1 4 10` prints `5.5`.
    checks:
      rows:
        - {run: python main.py 9 2 30, expect: "9.0", exact: true}
        - {run: python main.py 1.5 2.5 100 0, expect: "2.0", exact: true}
        - {run: python main.py 42, expect: "42.0", exact: true}

  - id: days-between
    goal: >-
      Make a program that prints how many days lie between two dates, whichever is given first.
      For example, `python main.py 2025-03-10 2025-03-01` prints `9`.
    checks:
      rows:
        - {run: python main.py 2024-02-01 2024-03-01, expect: "29", exact: true}
        - {run: python main.py 2026-01-01 2025-01-01, expect: "365", exact: true}
        - {run: python main.py 2020-06-15 2020-06-15, expect: "0", exact: true}

  - id: split-bill
    goal: >-
      Build me a bill splitter. It adds a tip, given as a percentage, and prints each person's share with two decimals.
      For example, `python main.py --total 120 --tip 10 --people 4` prints `33.00`.
    checks:
      rows:
        - {run: python main.py --total 50 --tip 20 --people 3, expect: "20.00", exact: true}
        - {run: python main.py --people 2 --total 19.9 --tip 0, expect: "9.95", exact: true}
        - {run: python main.py --total 100 --tip 15 --people 7, expect: "16.43", exact: true}

  - id: slug
    goal: >-
      I need a tool that turns a title into a URL slug: lower case, with every run of other characters than letters and
      digits replaced by one hyphen, and no hyphen at either end. `python main.py "Hello, Big World!"` prints `hello-big-world`.
    checks:
      rows:
        - {run: 'python main.py "10 Tips  for Django"', expect: 10-tips-for-django, exact: true}
        - {run: 'python main.py "(Why?) Because."', expect: why-because, exact: true}
        - {run: 'python main.py "input/output"', expect: input-output, exact: true}

  - id: roman
    effort_minutes: 20
    goal: >-
      Build me a converter for Roman numerals from 1 to 3999 that works both ways. `python main.py 1994` prints `MCMXCIV`,
      and `python main.py XLII` prints `42`.
    checks:
      rows:
        - {run: python main.py 3999, expect: MMMCMXCIX, exact: true}
        - {run: python main.py 444, expect: CDXLIV, exact: true}
        - {run: python main.py MMXXVI, expect: "2026", exact: true}
        - {run: python main.py IX, expect: "9", exact: true}

  - id: word-frequency
    effort_minutes: 15
    goal: >-
      Write a Node program, main.js, that reads text from standard input and prints its N most frequent words in lower
      case, one to a line as `word count`, most frequent first and ties in alphabetical order. Words are runs of letters.
      N is its only argument.
    checks:
      rows:
        - {run: node main.js 2, stdin: "The cat, the dog.\nTHE dog!", expect: "the 3\ndog 2", exact: true}
        - {run: node main.js 5, stdin: b a constructor, expect: "a 1\nb 1\nconstructor 1", exact: true}

  - id: tasks
    effort_minutes: 30
    goal: >-
      Build me a to-do list for the command line that keeps its tasks in tasks.json. `python main.py add "Buy milk"` adds
      a task, numbered from 1. `python main.py done 1` marks that task as done. `python main.py list` prints one task to
      a line, as `1. [x] Buy milk` or `2. [ ] Call Ann`. An unknown number gives an error and a non-zero exit status.
    checks:
      rows:
        - run: (python main.py add Paint && python main.py add "Fix the tap" && python main.py done 2) > /dev/null && python main.py list
          expect: "1. [ ] Paint\n2. [x] Fix the tap"
          exact: true
      commands:
        - python main.py add Paint && grep -q Paint tasks.json && ! python main.py done 9

  - id: length-page
    effort_minutes: 20
    goal: >-
      Make a web page that converts inches to centimetres. It has a field labelled "Inches" and a button "Convert", and
      shows the result with two decimals, as in "5.08 cm". If the field holds no number it shows "Enter a number".
    checks:
      commands:
        - |
          browse <<< '[{"do": "type", "target": "Inches", "text": "12.5"}, {"do": "click", "target": "Convert"},
                       {"do": "expect", "text": "31.75 cm"}]'
        - |
          browse <<< '[{"do": "click", "target": "Convert"}, {"do": "expect", "text": "Enter a number"}]'

  - id: "2048"
    effort_minutes: 180
    goal: >-
      Build the game 2048 as a static web page, played with the arrow keys, with a score and a "New game" button. Keep the
      rules in game.js, which Node can also require. It exports slide(row), which moves one row of four numbers (0 is an
      empty cell) to the left and returns {row, points}, and isOver(board), for a list of four rows.
    checks:
      tests:
        rules.test.js: |
          const assert = require("node:assert");
          const test = require("node:test");
          const { slide, isOver } = require("./game.js");

          test("a tile merges once in a move", () => {
            assert.deepEqual(slide([2, 2, 4, 0]), { row: [4, 4, 0, 0], points: 4 });
            assert.deepEqual(slide([2, 2, 2, 2]), { row: [4, 4, 0, 0], points: 8 });
            assert.deepEqual(slide([0, 8, 0, 8]), { row: [16, 0, 0, 0], points: 16 });
            assert.deepEqual(slide([2, 4, 2, 4]), { row: [2, 4, 2, 4], points: 0 });
          });

          test("the game is over only when no move is left", () => {
            const [odd, even] = [[2, 4, 2, 4], [4, 2, 4, 2]];
            assert.equal(isOver([odd, even, odd, even]), true);
            assert.equal(isOver([odd, even, even, odd]), false);
            assert.equal(isOver([odd, even, odd, [4, 2, 4, 0]]), false);
          });
      commands:
        - |  # After forty moves some tile is 8 or more, which only merging can make.
          moves=$(for turn in {1..10}; do printf '{"do": "press", "text": "Arrow%s"},' Left Down Right Up; done)
          browse <<< "[$moves {\"do\": \"expect\", \"text\": \"New game\"}]" | grep -E '(^| )(8|16|32)( |$)'

  - id: crm
    effort_minutes: 120
    goal: >-
      Build me a small CRM as a Python web app that keeps its data in SQLite. The first page lists the contacts, and has a
      form with the fields "Name" and "Email" and a button "Add contact". `/?q=TEXT` lists only the contacts whose name
      holds that text. `/contacts.json` gives all of them as a JSON list of objects with `name` and `email`.
    checks:
      commands:
        - |
          browse --serve 'python server.py' <<< '[
            {"do": "type", "target": "Name", "text": "Ann <b>O’Neil</b>"}, {"do": "type", "target": "Email", "text": "ann@example.com"},
            {"do": "click", "target": "Add contact"}, {"do": "expect", "text": "Ann <b>O’Neil</b>"}]' &&
          browse --serve 'python server.py' <<< '[
            {"do": "open", "target": "/contacts.json"}, {"do": "expect", "text": "ann@example.com"},
            {"do": "open", "target": "/?q=Ann"}, {"do": "expect", "text": "Neil"}]' &&
          ! browse --serve 'python server.py' <<< '[{"do": "open", "target": "/?q=Zed"}, {"do": "expect", "text": "Neil"}]' &&
          grep -rlq 'SQLite format 3' .
