"""How often an extractor that is fitted on one page type gives rows for a site's other types.

    python benchmarks/membership.py DATA

It is fitted on the first six pages of a type, and given about 25 more, and six of each other type.
"""

import sys
from collections import Counter
from pathlib import Path

from common import table

from guidenb import TemplateExtractor, TemplateTables

TRAINING = 6


def measure(site):
    """For each pair of types, how many pages were given, and how many of them gave rows."""
    types = {d.name: sorted(d.glob("*.html")) for d in sorted(site.iterdir()) if d.is_dir()}
    for fitted, own in types.items():
        if len(own) > TRAINING + 1:
            model = TemplateTables.of(TemplateExtractor().fit(own[:TRAINING]))
            for given, pages in types.items():
                step = max(1, len(own) // 25)
                asked = own[TRAINING::step] if given == fitted else pages[:TRAINING]
                yield fitted, given, len(asked), sum(bool(r) for _, r in model.extract(asked))


if __name__ == "__main__":
    sites = sorted(Path(sys.argv[1], "sites").iterdir())
    pairs = [(site.name, *pair) for site in sites for pair in measure(site)]
    table(
        ["Site", "Fitted", "Given", "Pages", "With rows"],
        [p for p in pairs if p[1] != p[2] and p[4]],
    )
    asked, read = Counter(), Counter()
    for _, fitted, given, pages, with_rows in pairs:
        asked[fitted == given] += pages
        read[fitted == given] += with_rows
    print(f"Own type: {read[True]} of {asked[True]}. Other types: {read[False]} of {asked[False]}.")
