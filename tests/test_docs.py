"""The commands and the Python in the README and the tutorial, run in order as a reader would."""

import json
import re
import shlex
import shutil
from importlib.resources import files
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from pseudoalign import Workspace
from pseudoalign.cli.main import main

ROOT = Path(__file__).parent.parent
SAMPLE = files("pseudoalign.demo") / "sample"
BLOCK = re.compile(r"^```(sh|bash|console|python)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^(?:\$ )?(?:uv run )?(?:pseudoalign (.*)|make (demo)\b)", re.M)
NEEDS_A_SERVER = {"serve", "publish", "enrich", "--es", "--index", "--encoder"}
PRINTS_NO_RESULTS = {"index", "align", "remove", "move", "export", "kibana", "--prefix", "-o"}


def follow(page):
    """Returns the names of the commands that ran."""
    ran, variables = set(), {}
    for language, block in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(block, page, "exec"), variables)
            continue
        for match in COMMAND.finditer(block.replace("\\\n", " ")):
            words = shlex.split(match[1] or match[2], comments=True)
            end = next((place for place, word in enumerate(words) if word in (">", "|")), len(words))
            if NEEDS_A_SERVER.intersection(words):
                with (
                    click.Context(main) as parent,
                    main.commands[words[0]].make_context(words[0], words[1:end], parent),
                ):
                    continue
            output = run(words[:end])
            if words[end : end + 1] == [">"]:
                Path(words[end + 1]).write_bytes(output)
            ran.add(words[0])
    return ran


def run(words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, f"{shlex.join(words)}\n{result.stderr}"
    if not PRINTS_NO_RESULTS.intersection(words):
        assert result.stdout_bytes.count(b"\n") > 1, f"{shlex.join(words)} found nothing\n{result.stderr}"
    return result.stdout_bytes


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_tutorial(folder):
    assert follow("docs/tutorial.md") >= {"index", "align", "search", "pairs", "bitext", "lexicon"}
    assert (folder / "en-ru.tmx").read_text(encoding="utf-8").count("<tu") > 100


def test_stories_and_the_daily_routine(folder):
    workspace = Workspace("ws")
    workspace.demo()
    model, gap = workspace.info().model, workspace.stories(missing="en")[0]
    told = next(each for each in workspace.documents() if each.id == workspace.story_documents(story=gap.story)[0].id)
    today = {"id": "new", "lang": told.lang, "text": told.text[30:], "date": f"{told.date}T22:30:00Z"}
    Path("today.jsonl").write_text(json.dumps(today))
    assert follow("docs/stories.md") == {"stories", "move", "index", "align"}
    assert Path("missed.tsv").read_text().splitlines()[1].startswith(f"{gap.story}\t5\tar ru\t2025-07-21\t2025-07-22")
    assert workspace.info().model == model


def test_the_readme(folder):
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    assert follow("README.md") >= {"demo", "index", "align", "search"}


@pytest.mark.parametrize("page", ["python", "workspace", "sentences", "words"])
def test_the_python_of_the_reference_pages(folder, jvm, page):
    """The pages name files of the reader's own, for which the sample stands in."""
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    Path("articles.csv").write_text("id,body\ns1,The harbour is closed.\n")
    workspace = Workspace("ws")
    workspace.index("en.jsonl", "ru.jsonl")
    workspace.align()
    pairs = workspace.bitext().pairs
    for lang, side in (("en", "text_a"), ("ru", "text_b")):
        Path(lang).mkdir()
        for name in (f"text.{lang}", f"{lang}/text.txt"):
            Path(name).write_text("".join(f"{getattr(pair, side)}\n" for pair in pairs), encoding="utf-8")
    variables = {}
    for language, block in BLOCK.findall((ROOT / f"docs/{page}.md").read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(block, page, "exec"), variables)
    assert variables[{"python": "hits", "workspace": "reader", "sentences": "rows", "words": "glossary"}[page]]


@pytest.mark.parametrize("page", ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))])
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", (ROOT / page).read_text(encoding="utf-8"))
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []
