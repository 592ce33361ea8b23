"""The work that the workbench shows and saves, apart from any interface."""
