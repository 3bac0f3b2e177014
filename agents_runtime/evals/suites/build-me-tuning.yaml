# For tuning prompts, so that build-me need never be used for that.
name: build-me-tuning
title: Build me X, for tuning
summary: Eight small command-line programs to tune a team on. None of them is in build-me.
effort_minutes: 5
hourly_rate: "60"

cases:
  - id: digits
    goal: >-
      Build me a tool that adds up the digits of a whole number. For example, `python main.py 1234` prints `10`.
    checks:
      rows:
        - {run: "python main.py 909", expect: "18", exact: true}
        - {run: "python main.py 7", expect: "7", exact: true}

  - id: lcm
    goal: >-
      Build me a command-line tool that prints the least common multiple of two whole numbers. For example, `python
      main.py 4 6` prints `12`.
    checks:
      rows:
        - {run: "python main.py 21 6", expect: "42", exact: true}
        - {run: "python main.py 5 5", expect: "5", exact: true}

  - id: hms
    goal: >-
      I need a program that turns a number of seconds into hours, minutes and seconds. For example, `python main.py
      3725` prints `01:02:05`.
    checks:
      rows:
        - {run: "python main.py 59", expect: "00:00:59", exact: true}
        - {run: "python main.py 36000", expect: "10:00:00", exact: true}

  - id: anagram
    goal: >-
      Build me an anagram checker that ignores case. `python main.py Listen silent` prints `yes`, and for words that
      are not anagrams it prints `no`.
    checks:
      rows:
        - {run: "python main.py abc abd", expect: "no", exact: true}
        - {run: "python main.py aab abb", expect: "no", exact: true}

  - id: discount
    goal: >-
      Build me a discount calculator. `python main.py --price 80 --off 25` prints `60.00`, the price after taking off
      that percentage.
    checks:
      rows:
        - {run: "python main.py --price 19.5 --off 10", expect: "17.55", exact: true}
        - {run: "python main.py --off 0 --price 5", expect: "5.00", exact: true}

  - id: uniq
    goal: >-
      Make a program that prints its arguments without repeats, in their first order, separated by spaces. `python
      main.py b a b c a` prints `b a c`.
    checks:
      rows:
        - {run: "python main.py x x", expect: "x", exact: true}
        - {run: "python main.py 3 1 3 2 1", expect: "3 1 2", exact: true}

  - id: rle
    goal: >-
      Build me a run-length encoder. For example, `python main.py aaabcc` prints `a3b1c2`.
    checks:
      rows:
        - {run: "python main.py zzyz", expect: "z2y1z1", exact: true}
        - {run: "python main.py w", expect: "w1", exact: true}

  - id: initials
    goal: >-
      Build me a tool that prints the initials of a name in capitals, each followed by a dot. For example, `python
      main.py "ada king lovelace"` prints `A.K.L.`
    checks:
      rows:
        - {run: "python main.py 'Bob ray'", expect: "B.R.", exact: true}
        - {run: "python main.py cher", expect: "C.", exact: true}
