"""Parses mutated rule expressions. Each must be parsed or rejected within `MAX_PARSE_SECONDS`.

python -m tests.fuzz.rules [SECONDS]
"""

import itertools
import random
import sys
import time

from whosees.errors import BadInputError
from whosees.policy.expressions import parse_expression
from whosees_schema.base import MAX_NAME_CHARS

MAX_PARSE_SECONDS = 1
RULES = [
    'Friends with school = "Art School"',
    "Family , Good Friends except Work with not ( age >= 18.5 or town != 'Köln' ) and born < -3",
]
TOKENS = [
    *" ".join(RULES).split(),
    *"\"'“”()=!<>,.-\0\n\t\\é٣²İß👪",
    *["", "WITH", "not not not", "( ( (", "1e999", "nan", "9" * 400, "''", '""', "O'Neil"],
]
FRIENDS = [{}, {"age": ["19", "٣", "²", "", "9" * 400], "School": ["art school"], "town": [], "born": ["-4"]}]


def generate_rules(seed):
    rng = random.Random(seed)
    while True:
        words = rng.choice(RULES).split()
        for _ in range(rng.choice([1, 1, 2, 8])):
            start = rng.randrange(len(words) + 1)
            fragment = [rng.choice(TOKENS), *words[start : start + rng.randrange(4)]]
            words[start : start + rng.randrange(3)] = fragment * rng.choice([1] * 30 + [0, 0, 0, 30, 2000])
        yield rng.choice([" ", " ", " ", ""]).join(words[:MAX_NAME_CHARS])[:MAX_NAME_CHARS]


def try_parse(rule):
    start_time = time.process_time()
    try:
        expression = parse_expression(rule)
        assert all(expression.matches_attributes(friend) in (True, False) for friend in FRIENDS)
    except BadInputError:
        return False
    except Exception as error:
        raise AssertionError(repr(rule)) from error
    finally:
        assert time.process_time() - start_time < MAX_PARSE_SECONDS, rule
    return True


def main():
    deadline = time.monotonic() + (float(sys.argv[1]) if sys.argv[1:] else 600)
    rule_count = parsed_count = 0
    for rule in itertools.takewhile(lambda _: time.monotonic() < deadline, generate_rules(1)):
        rule_count, parsed_count = rule_count + 1, parsed_count + try_parse(rule)
    print(
        f"{rule_count:,} rules in {time.process_time():.0f} s of CPU: "
        f"{parsed_count:,} parsed, the rest rejected"
    )


if __name__ == "__main__":
    main()
