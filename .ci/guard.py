"""Fails if a real-page score has fallen: guard.py SCORER_FOLDER DATA"""

import importlib
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# Speed is left to the benchmarks, since a shared machine cannot time anything.
CHECKS = ("genres", "main_text", "card", "unknown", "fields", "templates", "blocks")


def figures(check: str) -> list[tuple[str, float, float]]:
    sys.path.insert(0, sys.argv[1])
    return list(getattr(importlib.import_module("score"), check)(Path(sys.argv[2])))


if __name__ == "__main__":
    short = False
    with ProcessPoolExecutor(2) as workers:
        for check, found in zip(CHECKS, workers.map(figures, CHECKS), strict=True):
            for name, value, target in found:
                print(f"{check}, {name}: {value:.3f} (at least {target})")
                short |= value < target
    sys.exit(short)
