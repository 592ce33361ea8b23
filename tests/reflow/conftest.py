from workbench.browsing import chromium  # noqa: F401
