"""Labelling and clipping in the browser."""
