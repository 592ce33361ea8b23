"""`python -m guidenb.datasets` runs the paper's experiment."""

import sys

from guidenb.datasets.experiment import run_experiment

if __name__ == "__main__":
    sys.stdout.buffer.write(f"{run_experiment()}\n".encode())  # UTF-8, whatever the locale.
