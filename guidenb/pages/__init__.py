"""Reading and parsing pages, for every estimator and command."""
