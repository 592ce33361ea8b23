"""Grouping pages by template."""
