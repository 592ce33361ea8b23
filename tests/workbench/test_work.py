"""The saved work, through restarts, edits in a spreadsheet, moves and second sources."""

import csv
import io
import random
import shutil
from pathlib import Path

import pytest
from warcio import StatusAndHeaders, WARCWriter

import guidenb
from guidenb.datasets import make_auction_pages, write_pages
from guidenb.pages.labels import read_labels
from guidenb.work.training import doubts, last_result, train_and_save


def saved(folder):
    return [page.label for page in guidenb.read_pages(folder / "labels.csv")]


def name_all(work, *names):
    for group, name in zip(list(work.labels.members), names, strict=False):
        work.labels.name_group(group, name)
    return work


def clip_and_correct(work, number=0):
    block = work.clipping.blocks(number)[0]
    work.store.clip(work.source.pages[number], block)
    work.clipping.correct(number, block, None, "advert")


@pytest.fixture
def other_site(tmp_path):
    write_pages(make_auction_pages("takaraichi", n_listings=3, n_details=5), tmp_path / "other")
    return tmp_path / "other"


@pytest.mark.parametrize("seed", range(4))
def test_labels_match_a_plain_model_through_restarts_and_undoing(open_work, folder, output, seed):
    rng, labels = random.Random(seed), open_work(folder).labels
    group_of, names, own = [mark.group for mark in labels.marks], {}, {}
    for _ in range(25):
        label, number = rng.choice(["a", "=b", "商品", ""]), rng.randrange(1, 13)
        before, group = labels.marks, group_of[number]
        naming = rng.random() < 0.5
        undo = labels.name_group(group, label) if naming else labels.label_pages([number], label)
        if rng.random() < 0.2:
            undo()
            assert labels.marks == before
        elif naming:
            names[group] = label
        elif label and label == names.get(group):
            own.pop(number, None)
        else:
            own[number] = label
        if rng.random() < 0.5:
            labels = type(labels)(labels.source, output)
        wanted = [own.get(n, names.get(group, "")) for n, group in enumerate(group_of)]
        assert labels.labels == wanted
        assert {g: n for g, n in labels.names.items() if n} == {g: n for g, n in names.items() if n}
    assert saved(output) == [label or None for label in wanted]


def test_new_pages_wait_for_the_groups_name(open_work, folder):
    later = sorted(folder.glob("*item*"))[:5]
    for file in later:
        file.rename(folder.parent / file.name)
    before = name_all(open_work(folder), "listing", "item")
    before.labels.label_pages([1], "")
    for file in later:
        (folder.parent / file.name).rename(file)
    after = open_work(folder)
    assert after.numbers[before.keys[1]] == 6
    states = [mark.state for mark in after.labels.marks[1:9]]
    assert states == ["new"] * 5 + ["left out", "inherited", "inherited"]
    after.labels.name_group(after.labels.marks[1].group, "item")
    assert after.labels.labels[1:9] == ["item"] * 5 + ["", "item", "item"]


def test_a_label_has_one_spelling_which_can_be_changed(open_work, folder, output):
    labels = name_all(open_work(folder), "item", " ITEM ").labels
    assert set(saved(output)) == {None, "item"}
    labels.name_group(labels.marks[1].group, "Item")
    assert set(saved(output)) == {None, "Item"}
    assert set(labels.names.values()) == {"", "Item"}


def test_sub_folders_give_the_first_labels_and_a_name_replaces_them(open_work, folder, output):
    for number, file in enumerate(sorted(folder.glob("gavel*"))):
        place = folder / ("list" if number > 7 else f"200{number // 5}")
        place.mkdir(exist_ok=True)
        file.rename(place / file.name)
    work = open_work(folder)
    assert [work.labels.names[group] for group in work.labels.members] == ["", "list", ""]
    name_all(work, "item")
    assert saved(output) == [None] + ["item"] * 8 + ["list"] * 4


def test_edits_to_the_csv_and_rows_of_other_pages_are_kept(open_work, folder, output):
    labels = name_all(open_work(folder), "item", "listing").labels
    (output.parent / "other.html").write_text("<p>Other")
    rows = labels.file.read_text().replace(",listing,", ",index,").splitlines()
    rows[2:4] = [rows[2].replace(",item,", ",sold,")]
    labels.file.write_text("\n".join([*rows, "../other.html,other,"]))
    labels.reload()
    assert [mark.state for mark in labels.marks[:4]] == [
        "new",
        "corrected",
        "left out",
        "inherited",
    ]
    assert [labels.names[group] for group in labels.members] == ["item", "index", ""]
    labels.name_group(labels.marks[1].group, "lot")
    assert saved(output) == [None, "sold", *["lot"] * 6, *["index"] * 4, "other", None]


@pytest.mark.parametrize(
    ("separator", "encoding"),
    [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16"), (",", "cp932")],
)
def test_a_users_own_columns_are_kept(open_work, folder, output, separator, encoding):
    def cells(encoding):
        with labels.file.open(encoding=encoding, newline="") as file:
            return list(csv.reader(file, delimiter=separator))

    labels = name_all(open_work(folder), "item", "listing").labels
    notes = ["確認しました。あとで見直してください", "=1+1", 'a, "b"; c\nd', "e\rf", "'007"]
    rows = [["Checked in May"], ["note", "Label", "file", "type", "note", "", "url"]]
    for at, (file, label) in enumerate(zip(labels.files[::-1], labels.labels[::-1], strict=True)):
        rows.append([notes[at % 5], label, f"../pages/{file.name}", "x", str(at), "y", ""])
    rows.append(["No page of this source", "other", "", "", "", "", "https://a.example/"])
    with labels.file.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    labels.reload()
    labels.label_pages([12], "sold")
    rows[2][1] = "sold"
    assert cells("utf-8" if encoding == "utf-8" else "utf-8-sig") == rows

    moved = folder.rename(folder.with_name("moved"))
    assert open_work(moved).labels.labels == labels.labels
    assert cells("utf-8-sig") == [[c.replace("/pages/", "/moved/") for c in row] for row in rows]


def test_deleted_columns_come_back_and_odd_file_names_keep_their_rows(open_work, folder):
    for name in ("'a.html", " b.html", "=c.html", "d\ne.html"):
        shutil.copy(folder / "a-news.html", folder / name)
    labels = open_work(folder, folder).labels
    labels.file.write_text("label,url,note\nother,https://a.example/,mine\n")
    labels.reload()
    labels.label_pages(list(range(17)), "a")
    labels.label_pages(list(range(17)), "b")
    assert [row[1:] for row in read_labels(labels.file)] == [
        ("https://a.example/", "other", False),
        *[(None, "b", False)] * 17,
    ]
    assert labels.file.read_text().startswith("label,url,note,file\nother,https://a.example/,mine")


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1, "groups": {}, "pages": {"a": 1}}'])
def test_a_damaged_record_is_named_and_can_be_deleted(open_work, folder, output, content):
    before = name_all(open_work(folder), "item").labels.labels
    (output / "groups.json").write_text(content)
    with pytest.raises(ValueError, match=r"groups\.json is damaged"):
        open_work(folder)
    (output / "groups.json").unlink()
    assert open_work(folder).labels.labels == before


def test_a_group_is_split_by_layout_and_stays_split(open_work, folder):
    labels = open_work(folder).labels
    labels.regroup(list(range(1, 13)))
    labels.name_group(labels.marks[1].group, "page")
    labels.split(labels.marks[1].group)
    labels.regroup([1, 2])
    labels = open_work(folder).labels
    assert sorted(labels.members.values()) == [[0], [1, 2], [3, 4, 5, 6, 7, 8], [9, 10, 11, 12]]
    assert labels.labels == ["", *["page"] * 12]


def test_a_warc_with_a_page_twice(open_work, tmp_path, output):
    pages, warc = make_auction_pages("takaraichi", n_listings=3, n_details=5), tmp_path / "a.warc"
    with warc.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for page in [*pages, pages[4]]:
            kind = [("Content-Type", f"text/html; charset={page.encoding}")]
            http, body = StatusAndHeaders("200 OK", kind, "HTTP/1.1"), io.BytesIO(page.html)
            size = len(page.html)
            writer.write_record(
                writer.create_warc_record(page.url, "response", body, size, http_headers=http)
            )
    work = name_all(open_work(warc), "detail", "listing")
    work.labels.label_pages([4], "sold")
    clip_and_correct(work, 4)
    wanted = ["sold" if page is pages[4] else page.label for page in pages]
    assert open_work(warc).labels.labels == saved(output) == wanted
    fitted = guidenb.TitleBlockSegmenter().fit(pages, output / "blocks.jsonl")
    assert fitted.segment(pages[4:5])[0][0].role == "advert"


@pytest.mark.parametrize("moved", ["both", "copied", "pages", "work", "zip"])
def test_the_work_follows_a_move(open_work, folder, tmp_path, moved):
    old, new = tmp_path / "old", tmp_path / "new" / "deeper"
    name = "site.zip" if moved == "zip" else "pages"
    shutil.make_archive(old / "site", "zip", shutil.copytree(folder, old / "pages"))
    clip_and_correct(name_all(open_work(old / name, old / "work"), "item", "listing"))
    new.mkdir(parents=True)
    places = {name: old / name, "work": old / "work"}
    for part in [moved] if moved in places else list(places):
        places[part] = Path(
            (shutil.copytree if moved == "copied" else shutil.move)(old / part, new / part)
        )
    pages, output = places.values()
    work = None if moved == "both" else open_work(pages, output)  # Then the files need no help.
    fitted = guidenb.TitleBlockSegmenter().fit(guidenb.read_pages(pages), output / "blocks.jsonl")
    assert fitted.segment([folder / "a-news.html"])[0][0].role == "advert"
    assert saved(output) == [None, *["item"] * 8, *["listing"] * 4]
    work = work or open_work(pages, output)
    assert (work.folder, list(work.clipping.clips(0))) == (output, [0])
    assert work.clipping.blocks(0)[0].role == "advert"


@pytest.mark.parametrize("recorded", [True, False])
def test_a_second_source_has_its_own_folder(open_work, folder, other_site, output, recorded):
    first = name_all(open_work(folder), "item", "listing")
    train_and_save(first.labels)
    clip_and_correct(first)
    for name in () if recorded else ("source.json", "groups.json"):
        (output / name).unlink()
    before = {name: (output / name).read_bytes() for name in ("labels.csv", "model.json")}
    second = open_work(other_site)
    train_and_save(second.labels)
    assert (second.folder, len(second.store)) == (output / "other", 1)
    assert len(saved(second.folder)) == 8
    assert before == {name: (output / name).read_bytes() for name in before}
    assert (open_work(folder).folder, open_work(other_site).folder) == (output, second.folder)


def test_one_page_of_a_source_starts_with_its_work(open_work, folder):
    work = open_work(folder)
    work.labels.label_pages([0], "news")
    clip_and_correct(work)
    part = open_work(folder / "a-news.html")
    assert (part.labels.labels, part.clipping.blocks(0)[0].role) == (["news"], "advert")
    assert open_work(folder).labels.labels == work.labels.labels


def test_a_clip_of_a_deleted_file_goes_to_no_other_of_that_name(open_work, folder, other_site):
    clip_and_correct(open_work(folder))
    (other_site / "a-news.html").write_text("<p>Other news")
    shutil.rmtree(folder)
    work = open_work(other_site)
    assert work.page_of(work.store.get(1)) is None


def test_the_last_result_is_kept(open_work, folder):
    labels = name_all(open_work(folder), "item").labels
    train_and_save(labels)
    assert last_result(labels)["classes"] == 1
    labels.label_pages([3, 9, 10, 11, 12], "listing")
    assert last_result(labels)["stale"]
    train_and_save(labels)
    result = last_result(open_work(folder).labels)
    assert (result["stale"], result["errors"][3]["answer"]) == (False, "item")


def test_an_error_names_a_title_word_plainly(open_work, tmp_path):
    for kind in ("search", "tag"):
        (folder := tmp_path / "site" / kind).mkdir(parents=True)
        for n, name in enumerate("abcdefghijkl"):
            title = "search" if n == 0 else kind
            (folder / f"{n}.html").write_text(
                f"<title>{title} {name}</title><p>Sort<p>{kind[0]}{name}"
            )
    labels = open_work(tmp_path / "site").labels
    train_and_save(labels)
    assert "has the word “search” in its title" in str(last_result(labels)["errors"])


def test_slips_are_pointed_out():
    labels = ["product"] * 5 + ["prodcut", "type 1", "type 2", ""] * 2 + ["商晶"]
    assert [doubt.split("”")[0] for doubt in doubts(labels)] == ["“prodcut", "“商晶"]


def test_a_source_with_no_pages(open_work, tmp_path, output):
    with pytest.raises(ValueError, match="Found no page"):
        open_work(tmp_path)
    assert not output.exists()
