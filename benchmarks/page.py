"""The page: how good its map and glosses are, what each call costs, and how smoothly Chromium moves the map.

python -m benchmarks.page [CORPUS LANG LANG]
python -m benchmarks.page calls WS...    on aligned workspaces, such as the demo and those that `scale` leaves
python -m benchmarks.page picture        the README's, from the demo
"""

import shutil
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
import orjson
from playwright.sync_api import Page, sync_playwright
from scipy.spatial import KDTree
from scipy.stats import entropy
from scipy.stats.contingency import crosstab

from aligner.documents.space import Collection
from aligner.translation.keys import stems
from aligner.translation.word_for_word import WordForWord
from indexer.tokens import tokenize
from pseudoalign import Key, Workspace
from pseudoalign.embedding import Embedder
from pseudoalign.store.folder import Store
from pseudoalign.topic_map import fit_topic_map
from pseudoalign.web.passages import Text, passages
from pseudoalign.web.server import Server

from .corpora import CACHE, DATA, gold_pairs

# Zooms in and out by a wheel event in every frame, and gives the milliseconds from each frame to the next.
_ZOOM = """async () => {
  const map = document.querySelector("#map"), frame = () => new Promise(requestAnimationFrame), gaps = [];
  for (let step = 0, last = await frame(); step < 240; step++) {
    map.dispatchEvent(new WheelEvent("wheel", { deltaY: step % 80 < 40 ? -10 : 10, clientX: 880, clientY: 400 }));
    const now = await frame();
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""


def topic_map_figures(workspace: Workspace) -> dict[str, str]:
    shelves = Store(workspace.path).snapshot().shelves
    collections = {lang: Collection(shelf.counts(), shelf.days) for lang, shelf in shelves.items()}
    vectors = {lang: np.array(shelf.vectors) for lang, shelf in shelves.items()}
    start = time.process_time()
    topic_map = fit_topic_map(collections, vectors)
    fitted = time.process_time()
    topics, positions = map(np.concatenate, zip(*(topic_map.place(*each) for each in vectors.items()), strict=True))
    done = time.process_time()

    placed = topics >= 0
    langs = np.repeat(np.arange(len(shelves)), list(map(len, shelves.values())))[placed]
    near = KDTree(positions[placed]).query(positions[placed], 11)[1][:, 1:]
    chance = 1 - np.square(np.bincount(langs) / len(langs)).sum()
    figures = {
        "documents": f"{len(topics):,}",
        "CPU seconds to fit; to place all": f"{fitted - start:.1f}; {done - fitted:.1f}",
        "10 nearest dots in another language (chance)": f"{(langs[near] != langs[:, None]).mean():.2f} ({chance:.2f})",
    }
    gold = np.array([(document.fields.get("topics") or [""])[0] for document in workspace.documents()])[placed]
    if (labelled := gold != "").any():
        joint = crosstab(gold[labelled], topics[placed][labelled]).count
        apart = entropy(joint.sum(axis=0)) + entropy(joint.sum(axis=1))
        figures["NMI of the topics with the first gold topic"] = f"{2 - 2 * entropy(joint.ravel()) / apart:.2f}"
    return figures


def gloss_figures(workspace: Workspace, pairs: list[tuple[Key, Key]]) -> dict[str, str]:
    """A word of a gloss counts as right if the counterpart has it, in any form. Another document shows the chance."""
    snapshot, (reader, lang) = Store(workspace.path).snapshot(), (key.lang for key in pairs[0])
    model, texts = Embedder(snapshot.model).model, {each.key: each.content for each in workspace.documents()}
    glosser = WordForWord(*model.between(reader, lang))
    glosses = passages([Text(texts[b], {}, "ltr") for _, b in pairs], glosser)
    known, found = [set(stems(tokenize(texts[a]), reader)) for a, _ in pairs], defaultdict(list)
    for at, passage in enumerate(glosses):
        for word, _, kind in passage["gloss"]:
            found[kind].append([stems([word], reader)[0] in known[other] for other in (at, at - 1)])
    words = sum(len(tokenize(texts[b])) for _, b in pairs)
    return {
        f"gloss, {kind} words: for each word of the text; in the counterpart; in another": "; ".join(
            f"{share:.2f}" for share in (len(found[kind]) / words, *np.mean(found[kind], axis=0))
        )
        for kind in ("sure", "guess")
    }


@contextmanager
def serving(workspace: Workspace) -> Iterator[Server]:
    with workspace.server() as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()


@contextmanager
def browsing(**options: Any) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 860}, **options)
        page.set_default_timeout(600_000)
        yield page


def browser_figures(workspace: Workspace) -> dict[str, str]:
    with browsing() as page:
        start = time.perf_counter()
        with serving(Workspace(workspace.path)) as server:
            page.goto(server.link)
            page.wait_for_selector(".item")
            listed = time.perf_counter() - start
            page.wait_for_selector(".labels span")
            mapped = time.perf_counter() - start
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            gaps = page.evaluate(_ZOOM)
            metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
    return {
        "seconds from starting the server to the first list; to the map": f"{listed:.1f}; {mapped:.1f}",
        "zooming: the page's CPU ms a frame": f"{1000 * metrics['TaskDuration'] / len(gaps):.1f}",
        "zooming: ms between frames, median; 95th percentile": "{:.1f}; {:.1f}".format(*np.percentile(gaps, [50, 95])),
    }


def call_figures(workspace: Workspace) -> dict[str, str]:
    """The calls as the page makes them, to a server in this process. Each mark and move is taken back."""
    figures = {}
    with serving(workspace) as server:

        def send(call: str, **parameters: Any) -> Any:
            headers = {"Authorization": f"Bearer {server.token}"}
            with urlopen(Request(f"{server.url}api/{call}", orjson.dumps(parameters), headers)) as response:
                return orjson.loads(response.read())

        def timed(name: str, **parameters: Any) -> Any:
            seconds = []
            for turn in range(6):
                given = {key: value(turn) if callable(value) else value for key, value in parameters.items()}
                start = time.perf_counter()
                answer = send(name.partition(",")[0], **given)
                seconds.append(time.perf_counter() - start)
            figures[name] = f"{1000 * seconds[0]:,.0f}; {1000 * np.median(seconds[1:]):,.0f}"
            return answer

        overview = timed("overview")
        reader = overview["usual_language"]
        listed, others = {"reader": reader, "k": 30}, sorted(overview["languages"].keys() - {reader})
        timed("versions")
        story = timed("stories", **listed)["stories"][0]
        timed("stories, missing in a language", missing=reader, **listed)
        timed("story", story=story["story"], **listed)
        timed("map", about=100_000)
        timed("documents", **listed)
        timed("topics")
        timed("days, of a topic", topic=0)
        [doc, query] = (send("documents", to=lang, k=1)["documents"][0] for lang in (others[0], reader))
        own, words = {"lang": doc["lang"], "id": doc["id"]}, query["title"] or query["snippet"]
        timed("language", q=words)
        timed("search, by words", q=words, **listed)
        timed("search, by a document", like=doc["id"], lang=doc["lang"], reader=reader, k=4)
        timed("document", **own, reader=reader)
        timed("text", **own, reader=reader)
        found = timed("pairs", obey=send("versions")["marked"], **listed)["pairs"][0]
        pair = {f"{name}_{side}": found[side][name] for side in "ab" for name in ("lang", "id")}
        timed("compare", **pair, reader=reader)
        timed("sentences", **pair, reader=reader)
        timed("mark", **pair, right=lambda turn: found["right"] if turn % 2 else False)
        timed("move", **own, story=lambda turn: "back" if turn % 2 else "out")
    return figures


def calls(*paths: str) -> None:
    """Give copies, since it writes."""
    columns = [call_figures(Workspace(path)) | browser_figures(Workspace(path)) for path in paths]
    sizes = (f"{sum(map(len, Store(Path(path)).snapshot().shelves.values())):,} documents" for path in paths)
    print("| ms: the first time; later |", " | ".join(sizes), "|\n" + "|---" * (len(paths) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


def picture(path: str = "docs/images/page.png") -> None:
    with TemporaryDirectory() as folder, browsing(device_scale_factor=1.5, locale="en-GB") as page:
        (workspace := Workspace(Path(folder, "demo"))).demo()
        with serving(workspace) as server:
            page.goto(server.link)
            page.locator(".story").first.click()
            page.locator(".article", has_text="Arabic").locator("a").first.click()
            page.wait_for_selector(".linked")
            page.mouse.move(0, 0)
            page.screenshot(path=path)


def main(corpus: str = "debian-descriptions", a: str = "en", b: str = "it") -> None:
    workspace = Workspace(CACHE / f"page-{corpus}-{a}-{b}")
    if not workspace.path.exists():
        workspace.index(*(DATA / "documents" / corpus / f"{lang}.jsonl.gz" for lang in (a, b)))
    if not workspace.info().model:
        workspace.align(gold_pairs(corpus, a, b)[:100])
    print(f"| {corpus} {a} {b} | |\n|---|---|")
    figures = topic_map_figures(workspace) | gloss_figures(workspace, gold_pairs(corpus, a, b)[100:600])
    for name, figure in (figures | browser_figures(workspace)).items():
        print(f"| {name} | {figure} |")


if __name__ == "__main__":
    job = {"calls": calls, "picture": picture}.get("".join(sys.argv[1:2]))
    job(*sys.argv[2:]) if job else main(*sys.argv[1:])
