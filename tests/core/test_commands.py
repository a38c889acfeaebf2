import json
import re
import subprocess
import sys

import pytest
from msgspec.structs import replace

from newsift import NoveltyFilter
from newsift.cli.output import describe
from tests.conftest import ROOT
from tests.core.samples import FIRE, edited
from tests.support import json_lines, newsift


def test_the_demo_shows_each_kind_and_leaves_nothing_behind(tmp_path):
    result = newsift("demo", cwd=tmp_path)
    kinds = re.findall(r"^([a-z]+) ", result.stdout, re.MULTILINE)
    assert (
        " ".join(kinds) == "new new new duplicate redundant new redundant redundant update new update update"
    )
    assert "now: Eleven injured" in result.stdout
    assert not list(tmp_path.iterdir())


def test_explain_works_beside_a_judging_process(tmp_path):
    with NoveltyFilter(tmp_path) as f:
        _, update = f.sift([FIRE, edited(FIRE, "Sixty", "Ninety")])
        for wanted in (update.id, "edited"):
            (shown,) = json_lines(newsift("explain", wanted, "--state", tmp_path).stdout)
            assert shown["changes"][0]["now"].startswith("Ninety")
        unknown = newsift("explain", "nothing", "--state", tmp_path)
    assert unknown.returncode == 1 and "'nothing'" in unknown.stderr


def test_a_verdict_is_found_by_its_atom_id_its_url_and_an_index_on_its_article(tmp_path):
    url = "https://post.example/café?id=1"
    with NoveltyFilter(tmp_path) as f:
        first, later = f.sift([replace(FIRE, url=url), edited(FIRE, "Sixty", "Ninety")])
        assert later.sources[0].url == url
        assert f.log.find(url) == f.log.find(f"urn:newsift:verdict:{first.id}") == [first]
        assert f.log.find(url[:-1]) == []
        asked = []
        f.database.sql.set_trace_callback(asked.append)
        assert f.log.find("edited") == [later]
        assert "SCAN" not in str(f.database.sql.execute(f"EXPLAIN QUERY PLAN {asked[-1]}").fetchall())


def test_a_title_cannot_steer_the_terminal():
    with NoveltyFilter() as f:
        (verdict,) = f.sift([edited(FIRE, "Four", "\x1b]0;x\x07\x9b2J\u202e\nFour")])
    shown = re.sub(r"\x1b\[\d+m", "", describe(verdict))
    assert all(line.isprintable() for line in shown.split("\n")) and shown.count("\n") == 1


def test_evaluate_reports_a_bad_case_and_scores_the_rest(tmp_path):
    source = {"title": FIRE.title, "text": FIRE.text}
    cases = [
        {
            "event": "a",
            "sources": [source],
            "article": {"text": "A comet is visible tonight."},
            "novel": True,
        },
        {"event": "a", "sources": [source], "article": source | {"id": "b"}, "novel": False},
        {"event": "b", "sources": [source], "article": source | {"id": "c"}, "novel": True},
        {"event": "b", "sources": [source], "article": source},
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    result = newsift("evaluate", tmp_path / "cases.jsonl")
    figures = json.loads(result.stdout)
    assert result.returncode == 1 and "cases.jsonl:4" in result.stderr
    expected = {"cases": 3, "macro_f1": 2 / 3, "auc": 0.75, "novel_delivered": 0.5, "repeats_held_back": 1}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "from newsift.cli import main; main(['--help'], standalone_mode=False)",
            {"numpy", "pydantic", "aiohttp"},
        ),
        (
            "import newsift as n; n.NoveltyFilter(device='cpu').sift([n.Article(title='Rain')])",
            {"torch", "sklearn", "onnxruntime", "huggingface_hub", "rjieba", "kafka"},
        ),
    ],
)
def test_heavy_libraries_load_late(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).splitlines()[-1].split())


def test_shipped_models_are_small_and_name_no_machine():
    files = [
        path for path in (ROOT / "newsift").rglob("*") if path.suffix in (".npz", ".onnx", ".json", ".txt")
    ]
    assert sum(path.stat().st_size for path in files) < 50e6
    assert not [path for path in files if b"site-packages" in path.read_bytes()]
