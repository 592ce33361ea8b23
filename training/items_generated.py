"""Generated pages with their true rows: small, plain sites, of which the corpora have few.

They teach the item models the ways in which records are marked up, and nothing about words.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

Row = dict[str, Any]

_SYLLABLES = "ba ko mi ren tal os ve dur li an sho pe ur ga ne fi wo zel".split()  # noqa: SIM905
_NAMES = {
    "record": "item card entry row result story product post",
    "title": "title name subject",
    "price": "price amount cost",
    "date": "date time",
    "author": "author by user",
    "text": "text content body summary",
    "meta": "meta info sub",
}
_PRICES = ("${}.00", "£{}.00", "{},00 €", "{}円", "€ {}")
_DATES = (
    "{y}-{m:02}-{d:02}",
    "{d:02}.{m:02}.{y}",
    "{y}年{m}月{d}日",
    "{d} {name} {y}",
    "{name} {d}, {y}",
)
_FACTS = (
    ("<table>{}</table>", "<tr><th>{}<td>{}"),
    ("<table>{}</table>", "<tr><td>{}<td>{}"),
    ("<dl>{}</dl>", "<dt>{}<dd>{}"),
    ("<div>{}</div>", "<p>{}: {}</p>"),
    ("<div>{}</div>", "<b>{}:</b> {}<br>"),
    ("<ul>{}</ul>", "<li><strong>{}</strong>: {}"),
    ("<div>{}</div>", "<div class=row><div>{}</div><div>{}</div></div>"),
    ("<div>{}</div>", "<h3>{}</h3><p>{}</p>"),
)


class Site:
    """One generated page, in a random style."""

    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        style = random.choice(("telling", "telling", "random", "none"))
        names = {
            key: random.choice(words.split()) if style == "telling" else self.word()
            for key, words in _NAMES.items()
        }
        self.names = {key: f" class={name}" * (style != "none") for key, name in names.items()}
        self.price, self.date = random.choice(_PRICES), random.choice(_DATES)
        self.by = random.choice(("by ", "Posted by ", "Author: ", "von ", ""))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def word(self) -> str:
        return "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 3)))

    def words(self, least: int, most: int) -> str:
        return " ".join(self.word() for _ in range(self.random.randint(least, most))).capitalize()

    def row(self, columns: list[str], day: int, paragraphs: int = 1) -> tuple[Row, dict[str, str]]:
        """A row's values, and the markup of each."""
        amount, (m, d) = self.random.randint(3, 900), divmod(day, 28)
        texts = [f"{self.words(6, 35)}." for _ in range(paragraphs)]
        link, image = (f"/{self.word()}/{self.random.randrange(9999)}{end}" for end in ("", ".jpg"))
        title, author = (
            self.words(2, 6),
            self.word() if self.chance(0.5) else self.words(2, 2).title(),
        )
        date = self.date.format(y=2019, m=m + 1, d=d + 1, name=("January", "February", "March")[m])
        values = {"title": title, "link": link, "price": amount, "author": author, "image": image}
        values |= {"date": f"2019-{m + 1:02}-{d + 1:02}", "text": "\n".join(texts)}
        markup = {
            "title": f"<a href={link}>{title}</a>",
            "price": f"<span{self.names['price']}>{self.price.format(amount)}</span>",
            "author": f"{self.by}<a{self.names['author']} href=/u/{author.split()[0]}>{author}</a>"
            if len(self.by) % 2
            else self.by + author,
            "date": f"<span{self.names['date']}>{date}</span>",
            "text": "".join(f"<p>{text}</p>" for text in texts),
            "image": f"<img src={image}>",
        }
        row = {column: values[column] if column in columns else None for column in values}
        markup = {column: text * (column in columns) for column, text in markup.items()}
        return row, markup | {"link": link, "name": title, "rank": str(81 - day)}

    def listing(self, count: int) -> tuple[str, list[Row]]:
        optional = [c for c in ("price", "date", "author", "text", "image") if self.chance(0.45)]
        columns, names = ["title", "link", *(optional or ["image"])], self.names
        meta = f"<div{names['meta']}>{{price}} {{author}} {{date}}</div>"
        card = f"{{image}}<h3{names['title']}>{{title}}</h3>{meta}{{text}}"
        cells = [c for c in columns if c != "link"]
        header = "<tr>" + "".join(f"<th>{self.words(1, 1)}" for _ in cells)
        frame, record = self.random.choice(
            (
                ("<ul>{}</ul>", f"<li{names['record']}>{card}"),
                ("<div>{}</div>", f"<div{names['record']}>{card}</div>"),
                ("<ul>{}</ul>", "<li>{image}{title} {price} {date} {author}{text}"),
                ("<div>{}</div>", card),
                (
                    "<ul>{}</ul>",
                    "<li><a href={link}>{image}<div>{name}</div></a>{price}{date}{text}",
                ),
                (
                    "<table>{}</table>",
                    f"<tr{names['record']}><td>{{rank}}.<td>{{image}}{{title}}<tr{names['meta']}>"
                    "<td><td><span>{rank}7 votes</span> {price} {author} {date}{text}",
                ),
                (f"<table>{header}{{}}</table>", "<tr>" + "".join(f"<td>{{{c}}}" for c in cells)),
                (
                    "<table>{}</table>",
                    f"<tr{names['record']}><td>{{image}}<td>{{title}}"
                    f"<tr{names['meta']}><td><td>{{price}} {{author}} {{date}}{{text}}",
                ),
                ("<dl>{}</dl>", "<dt>{title}<dd>{image}{text}{price} {date} {author}"),
                (
                    "<div>{}</div>",
                    f"<h2>{{title}}</h2><div{names['record']}>{meta}{{image}}{{text}}</div>",
                ),
                (
                    "<div>{}</div>",
                    f"<p{names['title']}>{{title}} {{date}}<br>{{author}} {{price}}</p>"
                    "{image}{text}",
                ),
            )
        )
        if "{name}" in record and "author" in columns:
            columns.remove("author")
        paragraphs = self.random.choice((1, 1, 1, 3))
        rows = [self.row(columns, 80 - at, paragraphs) for at in range(count)]
        records = [record.format(**markup) for _, markup in rows]
        step = self.random.randint(3, 5) if count > 8 and self.chance(0.4) else count
        parts = [frame.format("".join(records[at : at + step])) for at in range(0, count, step)]
        sections = (f"<div class=section><h2>{self.words(1, 2)}</h2>{part}</div>" for part in parts)
        return "".join(sections if step < count else parts), [row for row, _ in rows]

    def results(self, count: int) -> tuple[str, list[Row]]:
        """Search results as old pages set them: among the rows of the page's own table."""
        optional = [c for c in ("date", "text", "text", "price") if self.chance(0.5)]
        rows = [self.row(["title", "link", *optional], 80 - at) for at in range(count)]
        number = self.random.choice(("", "{rank}. ", "{rank}. ", "<b>{rank}.</b> "))
        note = self.random.choice(("", "<br><small>{link} - {rank}3k</small>", " <i>({rank}%)</i>"))
        rest = f"<br>{{teaser}} {{price}} {{date}}{note}"
        part, record = self.random.choice(
            (
                ("<tr><td colspan=2>{}", f"<tr><td>{number}<td><b>{{title}}</b>{rest}"),
                ("<tr><td>{}", f"<tr><td><table><tr><td>{number}{{title}}<tr><td>{rest}</table>"),
                ("<tr><td>{}", f"<tr><td>{number}{{title}}<tr><td><font size=-1>{rest}</font>"),
                ("<table><tr><td>{}</table>", f"<table><tr><td>{number}{{title}}{rest}</table>"),
                ("<p>{}</p>", f"<p>{number}{{title}}{rest}</p>"),
                ("{}<br><br>", f"{number}{{title}}{rest}<br><br>"),
                ("{}<hr>", f"<dl><dt>{number}{{title}}<dd>{rest}</dl>"),
            )
        )
        records = [
            record.format(**markup | {"rank": at, "teaser": row["text"] or ""})
            for at, (row, markup) in enumerate(rows, 1)
        ]
        form = f"<form>{self.words(1, 3)} <input name=q> <input type=submit></form>"
        pager = " ".join(f"<a href=?p={page}>{page}</a>" for page in range(2, 7))
        heading = f"<b>{self.words(1, 2)} 1 - {count} / {9 * count}</b>"
        before, after = (
            "".join(part.format(one) for one in parts if self.chance(0.6))
            for parts in (
                (self.links(), form, self.words(3, 20), heading, pager),
                (pager, form, self.links(), self.words(3, 25)),
            )
        )
        body = before + "".join(records) + after
        return f"<table>{body}</table>" if part.startswith("<tr") else body, [r for r, _ in rows]

    def data(self, count: int) -> tuple[str, list[Row]]:
        """A table of names and figures."""
        figures = self.random.choices(
            ("{}", "{}.5", "{}%", "${}", "1,{:03}", "May 3, {:04}", ""), k=self.random.randint(2, 8)
        )
        table, line, header, cell = self.random.choice(
            (
                ("<table>{}</table>", "<tr>{}", "<th>{}", "<td>{}"),
                ("<table>{}</table>", "<tr>{}", "<th>{}", "<td>{}"),
                ("<table>{}</table>", "<tr>{}", "<td><b>{}</b>", "<td>{}"),
                ("<div>{}</div>", "<div class=r>{}</div>", *["<div class=c>{}</div>"] * 2),
            )
        )
        is_ranked, is_linked = self.chance(0.4), self.chance(0.5)
        headers = [self.words(1, 2) for _ in range(len(figures) + 1 + is_ranked)]
        lines, rows = ["".join(map(header.format, headers))], []
        for rank in range(1, count + 1):
            name = self.words(1, 3)
            cells = [f"<a href=/{self.word()}>{name}</a>" if is_linked else name]
            cells += [one.format(self.random.randrange(999)) or self.words(1, 2) for one in figures]
            lines.append("".join(map(cell.format, [rank] * is_ranked + cells)))
            rows.append({"title": name})
        return table.format("".join(map(line.format, lines))), rows

    def links(self) -> str:
        count = self.random.randint(1, 6)
        return " ".join(f"<a href=/{self.word()}>{self.words(1, 1)}</a>" for _ in range(count))

    def prose(self, *counts: int) -> str:
        return "".join(f"<p>{self.words(15, 50)}.</p>" for _ in range(self.random.choice(counts)))

    def posts(self, count: int) -> tuple[str, list[Row]]:
        names, on = self.names, self.random.choice((" on ", " - ", " | ", ", "))
        head, body = f"{{author}}{on}{{date}}", f"<div{names['text']}>{{text}}</div>"
        frame, post = self.random.choice(
            (
                (
                    "<div>{}</div>",
                    f"<div{names['record']}><div{names['meta']}>{head}</div>{body}</div>",
                ),
                (
                    "<div id=comments>{}</div>",
                    f"<div class=comment><div{names['meta']}>{head}</div>{body}</div>",
                ),
                ("<div>{}</div>", f"<div{names['record']}><h4>{head}</h4>{body}</div>"),
                ("<table>{}</table>", f"<tr{names['record']}><td>{{author}}<td>{{date}}{body}"),
                ("<ol>{}</ol>", f"<li>{body}<div{names['meta']}>{head}</div>"),
            )
        )
        rows = [
            self.row(["author", "date", "text"], 1 + at, self.random.randint(1, 3))
            for at in range(count)
        ]
        return frame.format("".join(post.format(**markup) for _, markup in rows)), [
            row for row, _ in rows
        ]

    def sections(self) -> tuple[str, str]:
        """A body in sections, as a manual's is, and its text. Its headings lead nowhere."""
        frame = self.random.choice(
            (
                "{}{}",
                "<section>{}{}</section>",
                f"<div class={self.word()}>{{}}<div>{{}}</div></div>",
            )
        )
        parts, lines = [], []
        for _ in range(self.random.randint(3, 10)):
            heading = self.words(1, 4)
            texts = [f"{self.words(10, 40)}." for _ in range(self.random.randint(1, 8))]
            parts.append(
                frame.format(f"<h2>{heading}</h2>", "".join(map("<p>{}</p>".format, texts)))
            )
            lines += [heading, *texts]
        return "".join(parts), "\n".join(lines)

    def item(self) -> tuple[str, Row]:
        is_product = self.chance(0.5)
        columns = (
            ["price", *["image"] * self.chance(0.7)]
            if is_product
            else [c for c in ("date", "author") if self.chance(0.6)]
        )
        paragraphs = self.random.choice((0, 1, 1, 2, 5, 9))
        row, markup = self.row([*columns, *["text"] * bool(paragraphs)], 40, paragraphs)
        if paragraphs > 4 and self.chance(0.5):
            markup["text"], row["text"] = self.sections()
        frame, fact = self.random.choice(_FACTS)
        values = (
            self.words(1, 2) if self.chance(0.6) else str(self.random.randrange(999))
            for _ in range(self.random.choice((0, 3, 4, 8, 30)))
        )
        facts = frame.format("".join(fact.format(self.words(1, 2), value) for value in values))
        parts = [facts, f"<div{self.names['text']}>{markup['text']}</div>"]
        self.random.shuffle(parts)
        body = "{image}<p>{price} {author} {date}</p>".format(**markup) + "".join(parts)
        if self.chance(0.3):
            body += "<div class=share><a href=/fb>Share</a> <a href=/tw>Tweet</a></div>"
        if paragraphs and self.chance(0.3):
            others = self.listing(self.random.randint(2, 5))[0]
            body += f"<section class=related><h2>{self.words(1, 2)}</h2>{others}</section>"
        if paragraphs > 4 and self.chance(0.3):
            body += self.data(self.random.randint(3, 6))[0]
        if paragraphs > 4 and self.chance(0.5):
            body += f"<h2>Comments</h2>{self.posts(self.random.randint(1, 4))[0]}"
        return body, row

    def page(self, kind: str) -> tuple[str, list[Row]]:
        title, count = self.words(1, 5), self.random.choice((2, 3, 4, 6, 10, 12, 20))
        if kind == "item":
            body, row = self.item()
            rows = [row | {"title": title}]
        elif kind == "thread":
            body, rows = self.posts(count)
        elif self.chance(0.3):
            body, rows = self.results(max(count, 4))
            return f"<title>{title}</title>{body}", rows
        else:
            body, rows = self.data(3 * count) if self.chance(0.3) else self.listing(count)
            if len(rows) > 9:  # A list may be introduced and explained.
                body = self.prose(0, 0, 1, 2) + body + self.prose(0, 0, 1, 4)
        if kind == "thread" and self.chance(0.4):
            _, markup = self.row(["author", "date", "text"], 0, 2)
            body = (
                "<div><span>{author} {date}</span><div>{text}</div></div>".format(**markup) + body
            )
        menu = self.links() * self.chance(0.85)
        content = self.random.choice(("<main>{}</main>", "<div>{}</div>", "{}")).format(
            f"<h1>{title}</h1>{body}"
        )
        return (
            f"<title>{title}</title><nav>{menu}</nav>{content}"
            + f"<footer>{self.words(2, 5)}</footer>" * self.chance(0.5),
            rows,
        )


def generated_pages(count: int) -> Iterator[tuple[str, str, list[Row]]]:
    """Each page's kind, markup and rows."""
    for seed in range(count):
        kind = ("item", "list", "item", "list", "list", "thread")[seed % 6]
        yield kind, *Site(seed).page(kind)
