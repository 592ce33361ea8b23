"""Fails if a score on real pages is under its floor: guard.py SCORER_FOLDER DATA"""

import importlib
import sys
import tomllib
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

FLOORS = tomllib.loads(Path(__file__).with_name("floors.toml").read_text("utf-8"))


def figures(check: str) -> dict[str, float]:
    sys.path.insert(0, sys.argv[1])
    checks = {job.__name__: job for job in importlib.import_module("score").CHECKS}
    with redirect_stdout(StringIO()):  # The scorer prints details for each site.
        return {name: value for name, value, _ in checks[check](Path(sys.argv[2]))}


if __name__ == "__main__":
    fallen = False
    with ProcessPoolExecutor(2) as workers:
        for check, found in zip(FLOORS, workers.map(figures, FLOORS), strict=True):
            for name, floor in FLOORS[check].items():
                holds = found[name] >= floor
                print(f"{check}, {name}: {found[name]:.3f} (floor {floor}){' FELL' * (not holds)}")
                fallen |= not holds
    sys.exit(fallen)
