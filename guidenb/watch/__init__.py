"""From a crawl to tables, and keeping those up to date."""
