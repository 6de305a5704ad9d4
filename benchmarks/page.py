"""The map of a workspace: how good it is, what it costs, and how smoothly Chromium moves it.

python -m benchmarks.page [CORPUS LANG LANG]
"""

import shutil
import sys
import threading
import time

import numpy as np
from playwright.sync_api import sync_playwright
from scipy.spatial import KDTree
from scipy.stats import entropy
from scipy.stats.contingency import crosstab

from aligner.documents.space import Collection
from pseudoalign import Workspace
from pseudoalign.store.folder import Store
from pseudoalign.topic_map import fit_topic_map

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


def browser_figures(workspace: Workspace) -> dict[str, str]:
    with workspace.server() as server, sync_playwright() as playwright:
        threading.Thread(target=server.run, daemon=True).start()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1440, "height": 860}
        )
        start = time.perf_counter()
        page.goto(server.link)
        page.wait_for_selector(".topic")
        loaded = time.perf_counter() - start
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        gaps = page.evaluate(_ZOOM)
        busy = next(
            m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
        )
        server.stop()
    return {
        "seconds to the first page, from a fresh server": f"{loaded:.1f}",
        "zooming: the page's CPU ms a frame": f"{1000 * busy / len(gaps):.1f}",
        "zooming: ms between frames, median; 95th percentile": "{:.1f}; {:.1f}".format(*np.percentile(gaps, [50, 95])),
    }


def main(corpus: str = "debian-descriptions", a: str = "en", b: str = "it") -> None:
    workspace = Workspace(CACHE / f"page-{corpus}-{a}-{b}")
    if not workspace.path.exists():
        workspace.index(*(DATA / "documents" / corpus / f"{lang}.jsonl.gz" for lang in (a, b)))
    if not workspace.info().model:
        workspace.align(gold_pairs(corpus, a, b)[:100])
    print(f"| {corpus} {a} {b} | |\n|---|---|")
    for name, figure in (topic_map_figures(workspace) | browser_figures(workspace)).items():
        print(f"| {name} | {figure} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
