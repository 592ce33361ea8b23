"""Laying a page out again for a small screen."""
