"""One page to its rows, on any site, with no training."""
