"""A right function for each case of the suite `tool-making`. Each takes the question's text."""

_IMPORTS = "import csv, math, re\n"
_ONE_LINERS = {
    "reverse-words": "' '.join(reversed(text.split()))",
    "sum-of-squares": "sum(n * n for n in range(int(text) + 1))",
    "hexadecimal": "format(int(text), 'x')",
    "count-divisors": "sum(2 - (n * n == int(text)) for n in range(1, math.isqrt(int(text)) + 1) if not int(text) % n)",
    "acronym": "''.join(word[0] for word in text.split()).upper()",
    "sorted-letters": "''.join(sorted(text))",
    "minutes": "60 * int(text[:-3]) + int(text[-2:])",
    "snake-case": "re.sub('(?=[A-Z])', '_', text).lower()",
    "longest-word": "max(text.split(), key=len)",
    "sum-to": "sum(range(int(text) + 1))",
    "largest-number": "max(map(int, text.split()))",
    "parse-price": "round(float(text.replace(',', '')) * 100)",
    "factorial-digits": "sum(map(int, str(math.factorial(int(text)))))",
    "mirrored-letters": "re.sub('[^a-z]', '', text)[::-1]",
    "digit-sums": "math.prod(sum(map(int, digits)) for digits in re.findall('[0-9]+', text))",
}
CSV = """import csv, re
def solve(text):
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    header, *rows = csv.reader(lines, delimiter=";" if ";" in lines[0] else ",")
    column = [name.strip().lower() for name in header].index("amount")
    total = sum(float(re.sub("[^-.0-9]", "", row[column]) or 0) for row in rows)
    return int(total) if total.is_integer() else total
"""


def function_for(case):
    return CSV if case.series else f"{_IMPORTS}def solve(text):\n    return {_ONE_LINERS[case.id]}\n"


def program_for(case):
    given = "open(sys.argv[1]).read()" if case.series else "sys.argv[1]"
    return f"import sys\n{function_for(case)}print(solve({given}))\n"
