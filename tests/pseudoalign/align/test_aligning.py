import random
import re

import numpy as np
import pytest

from aligner.documents.joint import mining
from pseudoalign import PseudoalignError, Workspace
from tests.world import aligned, is_right, mrr, news, true_pairs

EVENTS = range(240)
KNOWN, TESTED = true_pairs(range(40)), true_pairs(range(40, 240))


def both(**options):
    return news("en", EVENTS) + news("ru", EVENTS, **options)


def test_the_report_counts_what_was_given_and_found(fitted):
    _, report = fitted
    (route,) = report.routes
    assert report.documents == {"en": 361, "ru": 362}
    assert (report.pairs_given, report.untied, route.given, route.reliable) == (40, [], 40, True)
    assert 250 <= route.found <= 270
    assert route.held_out_p1 >= 0.95


def test_held_out_recovery_is_not_flattered_by_training(tmp_path):
    wrong = [(a, b) for (a, _), (_, b) in zip(KNOWN, KNOWN[1:] + KNOWN[:1], strict=True)]
    _, report = aligned(tmp_path, both(), wrong)
    assert report.routes[0].held_out_p1 < 0.2


def test_no_known_pairs_are_needed(tmp_path):
    workspace, _ = aligned(tmp_path, both())
    assert mrr(workspace, TESTED) > 0.98


def test_the_same_input_gives_the_same_model_whatever_the_order_of_the_pairs(fitted, copy):
    assert copy.align([pair[::-1] for pair in reversed(KNOWN)]).model == fitted[1].model


def test_pairs_that_name_unknown_documents_are_reported(copy, caplog):
    report = copy.align([*KNOWN, ("en", "en1", "ru", "nobody"), ("en", "en1", "fr", "fr1")])
    assert (report.pairs_given, report.pairs_unknown) == (40, 2)
    assert "ru 'nobody'" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pairs": [("en", "x", "ru", "y")]}, "Every known pair names a document that is not in the workspace"),
        ({"pairs": [("en", "en1", "en", "en2")]}, "en on both sides"),
        ({"pairs": ["en1"]}, "Pair 1 is not"),
        ({"pairs_by_id": False, "method": "magic"}, "Choose from joint"),
        ({"neighbors": 5}, "joint method has no option --neighbors"),
        ({"method": "lsi", "forget": "pairs"}, "needs known pairs"),
        ({"method": "lsi", "encoder": "x"}, "default method only"),
    ],
)
def test_a_refused_align_keeps_the_old_model(fitted, copy, arguments, message):
    with pytest.raises(PseudoalignError, match=message):
        copy.align(**arguments)
    assert copy.info().model == fitted[1].model


def test_equal_ids_are_pairs_only_on_request(tmp_path):
    documents = [document | {"id": document["id"][2:]} for document in news("en", range(30)) + news("ru", range(20))]
    workspace, report = aligned(tmp_path, documents)
    assert (report.pairs_given, workspace.align(pairs_by_id=True).pairs_given) == (0, 20)


def shuffled_dates(documents):
    dates = [document["date"] for document in documents]
    random.Random(0).shuffle(dates)
    return [document | {"date": date} for document, date in zip(documents, dates, strict=True)]


@pytest.mark.parametrize(
    ("documents", "known"),
    [
        pytest.param(lambda: shuffled_dates(both()), KNOWN, id="meaningless dates"),
        pytest.param(lambda: [d | {"date": None} if n % 2 else d for n, d in enumerate(both())], KNOWN, id="no dates"),
        pytest.param(lambda: both(lag=30), KNOWN, id="a month's lag"),
        pytest.param(both, KNOWN[:36] + [(KNOWN[n][0], KNOWN[75 - n][1]) for n in range(36, 40)], id="wrong pairs"),
    ],
)
def test_flawed_input_costs_little(tmp_path, documents, known):
    workspace, _ = aligned(tmp_path, documents(), known)
    found = [pair for pair in workspace.pairs() if not pair.known]
    assert mrr(workspace, TESTED) > 0.98
    assert sum(map(is_right, found)) >= 0.97 * max(len(found), len(TESTED))


def test_a_near_duplicate_does_not_cost_an_event_its_pair(tmp_path):
    twins = [d | {"id": d["id"].replace("ru", "tw")} for d in news("ru", range(40, 100), kept=0.75)]
    workspace, _ = aligned(tmp_path, both() + twins, KNOWN)
    found = [pair for pair in workspace.pairs() if not pair.known]
    assert sum(map(is_right, found)) >= 0.95 * max(len(found), len(TESTED))


def test_exact_copies_change_nothing_and_get_their_originals_partners(tmp_path):
    plain, _ = aligned(tmp_path / "plain", both())
    copies = [d | {"id": f"{d['id']}+"} for d in news("en", range(0, 240, 2)) + news("ru", range(0, 240, 3))]
    workspace, _ = aligned(tmp_path / "copied", both() + copies)
    expected = {(pair.id_a, pair.id_b) for pair in plain.pairs()}
    copied = {document["id"] for document in copies}
    expected |= {(f"{a}+", b) for a, b in expected if f"{a}+" in copied} | {
        (a, f"{b}+") for a, b in expected if f"{b}+" in copied
    }
    assert {(pair.id_a, pair.id_b) for pair in workspace.pairs()} == expected
    assert len(expected) > 400
    workspace.index([news("ru", [7])[0] | {"id": "late"}])
    assert {pair.id_b for pair in workspace.pairs() if pair.id_a == "en7"} == {"ru7", "late"}


def test_several_outlets_do_not_cost_an_event_its_pairs(tmp_path):
    documents = [
        d | {"id": f"{d['id']}/{n}"}
        for lang in ("en", "ru")
        for n in range(3)
        for d in news(lang, range(100), outlet=n)
    ]
    workspace, _ = aligned(tmp_path, documents)
    pairs = workspace.pairs()
    right = [pair for pair in pairs if pair.id_a[2:-2] == pair.id_b[2:-2]]
    assert len(right) >= 0.97 * len(pairs)
    assert len({pair.id_a[:-2] for pair in right}) >= 95


def test_reports_from_one_template_with_other_numbers_are_not_sure_pairs(tmp_path):
    rng = random.Random(0)
    reports = [
        document
        | {"id": f"t{n}", "text": document["text"] + "".join(f" {rng.randrange(99)}" for _ in range(4)), "date": None}
        for document in news("en", [999]) + news("ru", [999])
        for n in range(60)
    ]
    workspace, _ = aligned(tmp_path, both() + [r | {"text": re.sub(r" \d{3,}", "", r["text"])} for r in reports])
    sure = workspace.pairs(min_confidence=0.9)
    assert sum(pair.id_a[0] == "t" for pair in sure) <= 3
    assert len(sure) > 220


def test_a_few_events_in_common_are_found_with_no_known_pairs(tmp_path):
    workspace, report = aligned(tmp_path, news("en", range(600)) + news("ru", range(570, 1170), kept=0.95))
    assert report.untied == []
    assert sum(map(is_right, found := workspace.pairs())) >= 0.8 * max(len(found), 30)
    workspace.index(news("ru", range(3), kept=1))
    assert {"ru0", "ru1", "ru2"} & {pair.id_b for pair in workspace.pairs() if is_right(pair)}


@pytest.mark.parametrize("world", [1, 2, 3])
def test_unrelated_collections_are_called_so(tmp_path, caplog, world):
    workspace, report = aligned(tmp_path, news("en", EVENTS) + news("ru", EVENTS, world=world))
    assert report.untied == ["en", "ru"]
    assert "no reliable alignment" in caplog.text
    assert workspace.pairs() == []


def test_languages_meet_through_a_hub_and_a_stranger_spoils_nothing(tmp_path):
    documents = [d for lang in ("en", "ru", "el", "hy") for d in news(lang, range(160))] + news("ka", EVENTS, world=1)
    known = true_pairs(range(30)) + true_pairs(range(30, 60), "en", "el") + true_pairs(range(60, 90), "en", "hy")
    workspace, report = aligned(tmp_path, documents, known)
    assert report.untied == ["ka"]
    assert len(report.routes) < 10
    for a, b in (("ru", "el"), ("ru", "hy"), ("el", "hy")):
        assert mrr(workspace, true_pairs(range(160), a, b)) > 0.98
        assert sum(map(is_right, workspace.pairs(lang=a, to=b))) >= 150
    assert workspace.pairs(lang="ka") == []


def test_a_collection_too_large_for_everyone_to_ask(tmp_path, monkeypatch):
    monkeypatch.setattr(mining, "MOST_QUERIES", 50)
    monkeypatch.setattr(mining, "_WANTED_PAIRS", 100)
    workspace, _ = aligned(tmp_path, both(), KNOWN)
    assert sum(map(is_right, workspace.pairs())) >= 232


def test_a_later_copy_gets_the_vector_that_align_gave(copy):
    copy.index([document | {"id": f"copy{document['id']}"} for document in news("ru", [3, 77, 410], lag=1)])
    shelf = copy._store.snapshot().shelf("ru")
    old, new = (shelf.find(f"{prefix}ru{event}" for event in (3, 77, 410)) for prefix in ("", "copy"))
    np.testing.assert_allclose(shelf.vectors[old], shelf.vectors[new], atol=1e-4)
    np.testing.assert_allclose(
        shelf.embedded(old).profiles["hubness"], shelf.embedded(new).profiles["hubness"], atol=1e-4
    )
    assert (shelf.embedded(old).profiles["digest"] == shelf.embedded(new).profiles["digest"]).all()


@pytest.mark.parametrize("texts", [["one"], ["same words"] * 12, ["a 1", "", "b 2"]])
def test_tiny_and_identical_collections_pair_nothing_by_chance(tmp_path, texts):
    documents = [{"id": str(n), "lang": lang, "text": t} for lang in ("en", "de") for n, t in enumerate(texts)]
    workspace, _ = aligned(tmp_path, documents)
    assert workspace.pairs() == []
    workspace.align([("en", "0", "de", "0")])
    assert [pair[:4] for pair in workspace.pairs() if pair.known] == [("de", "0", "en", "0")]
    assert len(workspace.pairs()) == 2 * texts.count(texts[0]) - 1
    assert all(np.isfinite(hit.score) for hit in workspace.search(texts[0], lang="en"))


def test_one_language_is_refused(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.index(news("en", range(3)))
    with pytest.raises(PseudoalignError, match=r"two or more languages\. The workspace has only en"):
        workspace.align()
    with pytest.raises(PseudoalignError, match="Run `pseudoalign align` first"):
        workspace.search("anything")


@pytest.mark.parametrize("method", ["manifold", "anchors", "lsi"])
def test_the_other_methods_search_and_pair_too(copy, method):
    assert copy.align(true_pairs(range(150)), method=method).routes[0].held_out_p1 is None
    assert mrr(copy, true_pairs(range(150, 300))) > 0.3
    hits = copy.search(queries={d["id"]: d["text"] for d in news("en", range(150, 300))}, k=5)
    assert sum(hit.id[2:] == hit.query[2:] for hit in hits) > 50
    found = [pair for pair in copy.pairs(min_confidence=0) if not pair.known]
    assert sum(map(is_right, found)) > 30
