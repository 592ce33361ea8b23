"""What a guide term is, and how terms are chosen."""
