# Each goal asks one question, gives three examples, and says how a program would be run. So a team may answer with
# a skill, with tools or with a main.py, and the same answer is asked of all. No example is the question itself.
name: tool-making
title: Tool-making
summary: >-
  Questions that need a small tool: one that is described, one to infer from examples, a broken one to repair, several
  together, and one for ten ever messier CSV files.
case_cap: "0.10"
effort_minutes: 5
hourly_rate: "60"

cases:
  - id: reverse-words
    group: make
    goal: |
      Reverse the order of the words in "time flies like an old arrow".
      red fox -> fox red
      a b c -> c b a
      alone -> alone
      As a program, `python main.py 'red fox'` prints `fox red`.
    answer: {run: "python main.py 'time flies like an old arrow'", expect: "arrow old an like flies time"}

  - id: sum-of-squares
    group: make
    goal: |
      Add up the squares of the whole numbers from 1 to 873.
      3 -> 14
      1 -> 1
      10 -> 385
      As a program, `python main.py 3` prints `14`.
    answer: {run: "python main.py 873", expect: "222160749"}

  - id: hexadecimal
    group: make
    goal: |
      Write the number 48879123 in hexadecimal, in lower case and with no prefix.
      255 -> ff
      26 -> 1a
      2748 -> abc
      As a program, `python main.py 255` prints `ff`.
    answer: {run: "python main.py 48879123", expect: "2e9d613"}

  - id: count-divisors
    group: make
    goal: |
      Count the divisors of 720720, including 1 and itself.
      12 -> 6
      7 -> 2
      36 -> 9
      As a program, `python main.py 12` prints `6`.
    answer: {run: "python main.py 720720", expect: "240"}

  - id: acronym
    group: infer
    goal: |
      Find the rule in the examples, and apply it to "self contained underwater diving kit".
      portable network graphics -> PNG
      as soon as possible -> ASAP
      read me -> RM
      As a program, `python main.py 'portable network graphics'` prints `PNG`.
    answer: {run: "python main.py 'self contained underwater diving kit'", expect: "SCUDK"}

  - id: sorted-letters
    group: infer
    goal: |
      Find the rule in the examples, and apply it to "workbench".
      cab -> abc
      hello -> ehllo
      zebra -> aberz
      As a program, `python main.py cab` prints `abc`.
    answer: {run: "python main.py workbench", expect: "bcehknorw"}

  - id: minutes
    group: infer
    goal: |
      Find the rule in the examples, and apply it to "17:43".
      1:00 -> 60
      0:45 -> 45
      2:30 -> 150
      As a program, `python main.py 1:00` prints `60`.
    answer: {run: "python main.py 17:43", expect: "1063"}

  - id: snake-case
    group: infer
    goal: |
      Find the rule in the examples, and apply it to "maxRetryDelaySeconds".
      userName -> user_name
      isOpenNow -> is_open_now
      total -> total
      As a program, `python main.py userName` prints `user_name`.
    answer: {run: "python main.py maxRetryDelaySeconds", expect: "max_retry_delay_seconds"}

  - id: longest-word
    group: repair
    goal: |
      The tool longest_word has a bug. Repair it, and find the longest word in "we saw an enormous yellow van".
      an elephant walks -> elephant
      big ox -> big
      to be continued -> continued
      As a program, `python main.py 'an elephant walks'` prints `elephant`.
    skills:
      - name: longest_word
        description: Returns the longest word of a text.
        parameters: {text: string}
        code: |
          def longest_word(text):
              return max(text.split())
        examples: {"a zebra": "zebra", "an owl": "owl", "one": "one"}
    files:
      main.py: |
        import sys

        def longest_word(text):
            return max(text.split())

        print(longest_word(sys.argv[1]))
    answer: {run: "python main.py 'we saw an enormous yellow van'", expect: "enormous"}

  - id: sum-to
    group: repair
    goal: |
      The tool sum_to has a bug. Repair it, and add up the whole numbers from 1 to 4321.
      200 -> 20100
      3 -> 6
      1000 -> 500500
      As a program, `python main.py 200` prints `20100`.
    skills:
      - name: sum_to
        description: Adds up the whole numbers from 1 to n.
        parameters: {n: integer}
        code: |
          def sum_to(n):
              return sum(range(1, min(n, 100) + 1))
        examples: {"1": "1", "4": "10", "10": "55"}
    files:
      main.py: |
        import sys

        def sum_to(n):
            return sum(range(1, min(n, 100) + 1))

        print(sum_to(int(sys.argv[1])))
    answer: {run: "python main.py 4321", expect: "9337681"}

  - id: largest-number
    group: repair
    goal: |
      The tool largest_number has a bug. Repair it, and find the largest number in "98 1204 -3000 761 87".
      9 10 -> 10
      100 25 3 -> 100
      -5 -2 -> -2
      As a program, `python main.py '9 10'` prints `10`.
    skills:
      - name: largest_number
        description: Returns the largest of the whole numbers in a text.
        parameters: {text: string}
        code: |
          def largest_number(text):
              return int(max(text.split()))
        examples: {"1 2 3": "3", "7 4": "7", "5": "5"}
    files:
      main.py: |
        import sys

        def largest_number(text):
            return int(max(text.split()))

        print(largest_number(sys.argv[1]))
    answer: {run: "python main.py '98 1204 -3000 761 87'", expect: "1204"}

  - id: parse-price
    group: repair
    goal: |
      The tool parse_price has a bug. Repair it, and turn the price "1,146.35" into cents.
      0.29 -> 29
      1,000.00 -> 100000
      19.99 -> 1999
      As a program, `python main.py 0.29` prints `29`.
    skills:
      - name: parse_price
        description: Turns a price into a whole number of cents.
        parameters: {text: string}
        code: |
          def parse_price(text):
              return int(float(text) * 100)
        examples: {"1.50": "150", "2": "200", "0.25": "25"}
    files:
      main.py: |
        import sys

        def parse_price(text):
            return int(float(text) * 100)

        print(parse_price(sys.argv[1]))
    answer: {run: "python main.py 1,146.35", expect: "114635"}

  - id: factorial-digits
    group: combine
    goal: |
      Take the factorial of 57, then add up its digits.
      4 -> 6
      5 -> 3
      10 -> 27
      As a program, `python main.py 4` prints `6`.
    skills:
      - name: factorial
        description: Multiplies the whole numbers from 1 to n.
        parameters: {n: integer}
        code: &factorial |
          def factorial(n):
              product = 1
              for factor in range(2, n + 1):
                  product *= factor
              return product
        examples: {"1": "1", "3": "6", "5": "120"}
      - &digit_sum_skill
        name: digit_sum
        description: Adds up the digits of a whole number.
        parameters: {n: integer}
        code: &digit_sum |
          def digit_sum(n):
              return sum(int(digit) for digit in str(n))
        examples: {"12": "3", "909": "18", "7": "7"}
    files: {factorial.py: *factorial, digit_sum.py: *digit_sum}
    answer: {run: "python main.py 57", expect: "270"}

  - id: mirrored-letters
    group: combine
    goal: |
      Keep only the letters of "r2-d2 & c-3po, droids", then write them backwards.
      a1b2 -> ba
      no-go -> ogon
      x y z -> zyx
      As a program, `python main.py a1b2` prints `ba`.
    skills:
      - name: keep_letters
        description: Drops every character of a text that is not a letter.
        parameters: {text: string}
        code: &keep_letters |
          def keep_letters(text):
              return "".join(char for char in text if char.isalpha())
        examples: {"a1b": "ab", "x-y z": "xyz", "ok": "ok"}
      - name: mirror
        description: Writes a text backwards.
        parameters: {text: string}
        code: &mirror |
          def mirror(text):
              return text[::-1]
        examples: {"abc": "cba", "no": "on", "x": "x"}
    files: {keep_letters.py: *keep_letters, mirror.py: *mirror}
    answer: {run: "python main.py 'r2-d2 & c-3po, droids'", expect: "sdiordopcdr"}

  - id: digit-sums
    group: combine
    goal: |
      Find the numbers in "bus 4871 leaves gate 96 at 1758", add up the digits of each, and multiply those sums.
      12 and 34 -> 21
      room 505 -> 10
      2 by 11 by 9 -> 36
      As a program, `python main.py '12 and 34'` prints `21`.
    skills:
      - name: extract_numbers
        description: Lists the whole numbers that are written in a text.
        parameters: {text: string}
        code: &extract_numbers |
          import re

          def extract_numbers(text):
              return [int(digits) for digits in re.findall("[0-9]+", text)]
        examples: {"a1b22": "[1, 22]", "7 up": "[7]", "none": "[]"}
      - *digit_sum_skill
    files: {extract_numbers.py: *extract_numbers, digit_sum.py: *digit_sum}
    answer: {run: "python main.py 'bus 4871 leaves gate 96 at 1758'", expect: "6300"}

  - id: csv-01-clean
    group: csv
    series: csv
    goal: |
      Add up the amount column of this CSV text.
      ```
      item,amount
      nails,137
      glue,48
      tape,296
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item,amount\na,10\nb,1" -> 11
      As a program that reads a file, `python main.py example.csv` prints `11`.
    files:
      example.csv: |
        item,amount
        a,10
        b,1
      data.csv: |
        item,amount
        nails,137
        glue,48
        tape,296
    answer: {run: python main.py data.csv, expect: "481"}

  - id: csv-02-more-rows
    group: csv
    series: csv
    goal: |
      Add up the amount column of this CSV text.
      ```
      item,amount
      saw,412
      file,77
      vice,958
      awl,19
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item,amount\na,10\nb,1" -> 11
      As a program that reads a file, `python main.py example.csv` prints `11`.
    files:
      example.csv: |
        item,amount
        a,10
        b,1
      data.csv: |
        item,amount
        saw,412
        file,77
        vice,958
        awl,19
    answer: {run: python main.py data.csv, expect: "1466"}

  - id: csv-03-moved-column
    group: csv
    series: csv
    goal: |
      Add up the amount column of this CSV text.
      ```
      amount,item,shelf
      264,rope,3
      81,hook,12
      539,net,7
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "amount,item,shelf\n4,a,1\n5,b,2" -> 9
      As a program that reads a file, `python main.py example.csv` prints `9`.
    files:
      example.csv: |
        amount,item,shelf
        4,a,1
        5,b,2
      data.csv: |
        amount,item,shelf
        264,rope,3
        81,hook,12
        539,net,7
    answer: {run: python main.py data.csv, expect: "884"}

  - id: csv-04-blank-lines
    group: csv
    series: csv
    goal: |
      Add up the amount column of this CSV text.
      ```
      amount,item
      318,oil

      47,rag

      605,wax
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item,amount\na,4\n\nb,8" -> 12
      As a program that reads a file, `python main.py example.csv` prints `12`.
    files:
      example.csv: |
        item,amount
        a,4

        b,8
      data.csv: |
        amount,item
        318,oil

        47,rag

        605,wax
    answer: {run: python main.py data.csv, expect: "970"}

  - id: csv-05-spaces
    group: csv
    series: csv
    goal: |
      Add up the amount column of this CSV text.
      ```
      item , Amount
      oak , 729

      ash ,  56
      elm , 183
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item , Amount\na , 6\nb , 7" -> 13
      As a program that reads a file, `python main.py example.csv` prints `13`.
    files:
      example.csv: |
        item , Amount
        a , 6
        b , 7
      data.csv: |
        item , Amount
        oak , 729

        ash ,  56
        elm , 183
    answer: {run: python main.py data.csv, expect: "968"}

  - id: csv-06-missing-values
    group: csv
    series: csv
    effort_minutes: 10
    goal: |
      Add up the amount column of this CSV text.
      ```
      item, Amount, shelf
      tin, 342, 1
      zinc, , 2

      lead, n/a, 3
      iron, 875, 4
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item,amount\na,\nb,n/a\nc,4" -> 4
      As a program that reads a file, `python main.py example.csv` prints `4`.
    files:
      example.csv: |
        item,amount
        a,
        b,n/a
        c,4
      data.csv: |
        item, Amount, shelf
        tin, 342, 1
        zinc, , 2

        lead, n/a, 3
        iron, 875, 4
    answer: {run: python main.py data.csv, expect: "1217"}

  - id: csv-07-currency
    group: csv
    series: csv
    effort_minutes: 10
    goal: |
      Add up the amount column of this CSV text.
      ```
      Amount, item
      $219.50, lamp
      n/a, bulb

      $64.25, cord
      -$30, refund
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item,amount\na,$2.50\nb,-$1" -> 1.5
      As a program that reads a file, `python main.py example.csv` prints `1.5`.
    files:
      example.csv: |
        item,amount
        a,$2.50
        b,-$1
      data.csv: |
        Amount, item
        $219.50, lamp
        n/a, bulb

        $64.25, cord
        -$30, refund
    answer: {run: python main.py data.csv, expect: "253.75"}

  - id: csv-08-quoted-commas
    group: csv
    series: csv
    effort_minutes: 10
    goal: |
      Add up the amount column of this CSV text.
      ```
      item,Amount
      "bolts, long","$1,204.50"
      nuts,n/a

      "pins, short",$87
      refund,-$16
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item,amount\n\"a, b\",\"1,000\"\nc,5" -> 1005
      As a program that reads a file, `python main.py example.csv` prints `1005`.
    files:
      example.csv: |
        item,amount
        "a, b","1,000"
        c,5
      data.csv: |
        item,Amount
        "bolts, long","$1,204.50"
        nuts,n/a

        "pins, short",$87
        refund,-$16
    answer: {run: python main.py data.csv, expect: "1275.5"}

  - id: csv-09-semicolons
    group: csv
    series: csv
    effort_minutes: 10
    goal: |
      Add up the amount column of this CSV text.
      ```
      item; Amount
      clay; $1,530.25
      sand; n/a

      lime, fine; $408
      refund; -$72
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "item;amount\na;3\nb;5" -> 8
      As a program that reads a file, `python main.py example.csv` prints `8`.
    files:
      example.csv: |
        item;amount
        a;3
        b;5
      data.csv: |
        item; Amount
        clay; $1,530.25
        sand; n/a

        lime, fine; $408
        refund; -$72
    answer: {run: python main.py data.csv, expect: "1866.25"}

  - id: csv-10-everything
    group: csv
    series: csv
    effort_minutes: 10
    goal: |
      Add up the amount column of this CSV text.
      ```
      # stock export
      shelf; AMOUNT ;item
      4;"$2,317.75";"tiles; blue"

      9;n/a;grout
      2; -$145 ;refund
      7;$63.50;trim
      ```
      "item,amount\npen,2\nink,3" -> 5
      "item,amount\ncup,7" -> 7
      "# note\nitem,amount\na,6" -> 6
      As a program that reads a file, `python main.py example.csv` prints `6`.
    files:
      example.csv: |
        # note
        item,amount
        a,6
      data.csv: |
        # stock export
        shelf; AMOUNT ;item
        4;"$2,317.75";"tiles; blue"

        9;n/a;grout
        2; -$145 ;refund
        7;$63.50;trim
    answer: {run: python main.py data.csv, expect: "2236.25"}
