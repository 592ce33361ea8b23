"""Fetching pages. The only code that reaches the network."""
