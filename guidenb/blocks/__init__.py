"""Splitting pages into titled blocks, and reusing the blocks."""
