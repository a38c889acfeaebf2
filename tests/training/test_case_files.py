import pytest

from newsift.errors import InputError
from newsift.training.cases import read_cases
from tests.training.samples import cases, printed, write_lines

OLD, NEW = "The ferry sank.", "The captain was arrested."


@pytest.mark.parametrize(
    ("fields", "novel", "whole"),
    [
        ({"article": {"text": NEW}, "sources": [{"text": OLD}], "novel": True}, True, True),
        ({"article": NEW, "sources": [OLD], "novel": 0}, False, True),
        ({"target": {"body": NEW}, "source": OLD, "label": "Non-Novel"}, False, True),
        ({"text": NEW, "sources": [OLD], "label": " NOVEL"}, True, True),
        ({"article": NEW, "sources": [OLD], "deliver": "false"}, False, False),
        ({"article": NEW, "sources": [OLD], "novel": None, "deliver": True}, True, False),
        ({"article": NEW, "sources": [OLD], "label": "hold"}, False, False),
    ],
)
def test_cases_as_people_write_them(tmp_path, fields, novel, whole):
    [case] = read_cases([write_lines(tmp_path / "c.jsonl", [fields])])
    assert (case.article.text, [each.text for each in case.sources]) == (NEW, [OLD])
    assert (case.novel, case.whole) == (novel, whole)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"novel": "maybe"}, "unknown label 'maybe'"),
        ({"novel": -1}, "unknown label '-1'"),
        ({"novel": None}, "no label"),
        ({"article": {"id": "a"}}, "article: the article has no title and no text"),
        ({"article": None}, "no `article`"),
        ({"sources": [OLD, " "]}, "source 2: the article has no title and no text"),
        ({"sources": [7]}, "source 1 must be text"),
        ({"sources": None}, "no `sources`"),
        ({"v": 2}, "case format 2"),
    ],
)
def test_a_bad_case_is_named_and_the_rest_is_read(tmp_path, change, cause):
    good, errors = cases()[0], []
    path = write_lines(tmp_path / "c.jsonl", [good, good | change, good])
    assert len(read_cases([path], errors.append)) == 2
    [message] = map(str, errors)
    assert message.startswith(f"{path}:2: ") and cause in message


def test_cases_with_the_same_sources_are_one_event(tmp_path):
    unnamed = [{key: value for key, value in case.items() if key != "event"} for case in cases(3)]
    write_lines(tmp_path / "c.jsonl", unnamed)
    assert len({case.event for case in read_cases([tmp_path])}) == 3


def test_spaces_round_an_event_do_not_split_it(tmp_path):
    path = write_lines(tmp_path / "c.jsonl", [cases()[0] | {"event": each} for each in (0, "0", " 0 ")])
    assert {case.event for case in read_cases([path])} == {"0"}


def document(folder, name, text, features, encoding="utf-8"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.txt").write_bytes(text.encode(encoding))
    xml = f'<?xml version="1.0" encoding="UTF-8"?>\n<document><feature words="9"/>{features}</document>'
    (folder / f"{name}.xml").write_bytes(xml.encode("cp1252"))


@pytest.fixture
def collection(tmp_path):
    root = tmp_path / "TAP-DLND-1.0"
    for at, case in enumerate(cases(2)):
        name = f"ACCE00{at // 4}"
        event = root / "ACCIDENT" / name
        for number in (1, 2, 3):
            text = f"{case['sources'][0]['text']} Report {number}."
            document(event / "source", f"{name}SRC00{number}", text, '<feature title="Fire & smoke"/>')
        label = ("Novel", "Non-Novel", "NOVEL", "non-novel")[at % 4]
        features = f'<feature publisher="Café & Co"/><feature sourceid=""/><feature DLA="{label}"/>'
        document(event / "target", f"{name}TGT00{at % 4}", case["article"]["text"], features)
    for undecided in (event / "confusion", event / "target" / "confusion", root / "confusion" / "target"):
        document(undecided, "ACCE001TGT009", NEW, '<feature DLA="Novel"/>')
    return root


def test_the_tap_dlnd_folder(collection):
    read = read_cases([collection])
    assert [(c.article.text, c.novel) for c in read] == [(c["article"]["text"], c["novel"]) for c in cases(2)]
    assert {(case.event, len(case.sources)) for case in read} == {("ACCE000", 3), ("ACCE001", 3)}
    assert len(read_cases([collection / "ACCIDENT" / "ACCE001"])) == 4
    assert printed("evaluate", collection)["cases"] == 8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text", ["“It’s over,” the café’s owner said – and paid £4.", "It’s over, he said.\r\n"]
)
def test_tap_dlnd_texts_in_any_encoding(collection, encoding, text):
    document(
        collection / "ACCIDENT/ACCE000/target", "ACCE000TGT000", text, '<feature DLA="Novel"/>', encoding
    )
    assert read_cases([collection])[0].article.text == text


def test_faults_in_a_tap_dlnd_folder_name_their_files(collection):
    targets, errors = collection / "ACCIDENT/ACCE000/target", []
    (targets / "ACCE000TGT000.txt").unlink()
    (targets / "ACCE000TGT001.xml").unlink()
    document(targets, "ACCE000TGT002", NEW, '<feature DLA="Partly"/>')
    (collection / "ACCIDENT/ACCE001/source/ACCE001SRC002.txt").write_text("")
    assert [case.id for case in read_cases([collection], errors.append)] == ["ACCE000TGT003"]
    expected = [
        "TGT000.txt: No such",
        "TGT001.xml: No such",
        "TGT002.xml: unknown label",
        "SRC002.txt: the article",
    ]
    assert all(part in str(error) for part, error in zip(expected, errors, strict=True))


def test_a_folder_without_cases(tmp_path):
    with pytest.raises(InputError, match="no TAP-DLND event"):
        read_cases([tmp_path])
