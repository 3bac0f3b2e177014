"""The limits that pages state and services keep."""

MIN_REWARD_MICROS = 100_000
MAX_REWARD_MICROS = 10_000_000_000
MAX_HOURS = 30 * 24
MAX_TITLE_CHARS = 100
MAX_OPEN_PER_POSTER = 20

MAX_ENTRIES = 200
MAX_ENTRIES_PER_CREATOR = 5  # each one tells its entrant a little about the checks
UNSTAKED_ENTRIES = 2
REWARD_PER_STAKE = 10  # a further entry stakes a tenth of the reward

MAX_RULES_PER_CREATOR = 10
MAX_WORDS_CHARS = 200
