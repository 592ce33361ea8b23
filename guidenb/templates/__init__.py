"""Grouping pages by template, and extracting their fields."""
