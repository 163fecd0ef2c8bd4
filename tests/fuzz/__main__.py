"""Compile random programs, and compare what they compute with NumPy."""

import argparse
import faulthandler
import os
import sys
import traceback

from . import oracle
from .search import search
from .strategies import FAMILIES

ROUND = 100
"""How many programs a family gets before the next has its turn."""


def _options():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("--programs", type=int, default=100, help="how many distinct ones to run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--family", choices=FAMILIES, action="append", help="default: all")
    parser.add_argument("--shrink", action="store_true", help="stop at a failure, and shrink it")
    return parser.parse_args()


def main():
    options, passed, failed = _options(), set(), set()
    families = options.family or list(FAMILIES)
    os.environ["TIRBRIDGE_CACHE"] = "off"
    faulthandler.enable()

    def remaining():
        return options.programs - len(passed) - len(failed)

    def check(program):
        text, is_shrinking = str(program), options.shrink and failed
        if not is_shrinking and (text in passed or text in failed or remaining() <= 0):
            return
        try:
            oracle.check(program)
        except oracle.FAILURES as error:
            failed.add(text)
            error.add_note(oracle.second_opinion(program))
            if options.shrink:
                raise
            print(f"FAILED\n{text}\n{traceback.format_exc(-4)}", flush=True)
        else:
            passed.add(text)

    try:
        turn, share = 0, min(ROUND, options.programs // len(families))
        while remaining() > 0:
            strategy = FAMILIES[families[turn % len(families)]]
            count = min(share, remaining()) + 2  # the first few repeat those of earlier turns
            search(strategy, check, count, f"{options.seed}/{turn}", options.shrink)
            turn += 1
    finally:
        print(f"{len(passed) + len(failed)} distinct programs ran, {len(failed)} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
