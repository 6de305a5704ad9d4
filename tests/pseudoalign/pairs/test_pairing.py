import pytest

from pseudoalign import PseudoalignError
from pseudoalign.pairs import adding
from tests.world import aligned, is_right, news, true_pairs


def test_pairs_are_one_to_one_and_leave_orphans_alone(workspace):
    pairs = workspace.pairs()
    assert len({pair.id_a for pair in pairs}) == len({pair.id_b for pair in pairs}) == len(pairs)
    assert sum(pair.known for pair in pairs) == 40
    assert sum(map(is_right, pairs)) >= 0.98 * max(len(pairs), 300)


def test_confidence_is_calibrated_where_matching_is_hard(tmp_path):
    documents = news("en", range(900), kept=0.35) + news("ru", range(300, 1200), kept=0.35)
    workspace, _ = aligned(tmp_path, [d | {"date": None} for d in documents], true_pairs(range(300, 450)))
    found = [pair for pair in workspace.pairs(min_confidence=0) if not pair.known]
    sure, unsure = [p for p in found if p.confidence >= 0.9], [p for p in found if p.confidence < 0.5]
    assert min(len(sure), len(unsure)) > 30
    assert sum(map(is_right, sure)) >= 0.9 * len(sure)
    assert sum(map(is_right, unsure)) < 0.5 * len(unsure)


def test_filters(workspace):
    dates = {document.key: document.date for document in workspace.documents()}
    february = workspace.pairs(lang="ru", since="2024-02", until="2024-02")
    assert {(pair.lang_a, dates["ru", pair.id_a].month, dates["en", pair.id_b].month) for pair in february} == {
        ("ru", 2, 2)
    }
    assert not any(map(is_right, workspace.pairs(within=0)))
    assert len(workspace.pairs(min_confidence=0)) > len(workspace.pairs())
    with pytest.raises(PseudoalignError, match="from 0 to 1"):
        workspace.pairs(min_confidence=90)


@pytest.mark.parametrize("latest", [200, 5000])
def test_later_documents_are_paired_and_removed_ones_are_not(copy, monkeypatch, latest):
    monkeypatch.setattr(adding, "_LATEST", latest)
    copy.index(news("ru", range(300, 330), lag=1))
    copy.remove(["ru100", "en0"])
    paired = {pair.id_a for pair in copy.pairs() if is_right(pair)}
    assert len(paired & {f"en{event}" for event in range(300, 330)}) >= 27
    assert not paired & {"en100", "en0"}
    assert len(paired) >= 318


def test_marks_count_at_once_and_in_the_next_align(copy):
    copy.mark(("en", "en100"), ("ru", "ru100"), right=False)
    copy.mark(("en", "en1"), ("ru", "ru1"), right=False)
    copy.mark(("en", "en101"), ("ru", "ru400"), right=True)
    for _ in range(2):
        partners = {pair.id_a: pair.id_b for pair in copy.pairs()}
        assert (partners.get("en100"), partners.get("en1"), partners["en101"]) == (None, None, "ru400")
        copy.align(true_pairs(range(40)))


def test_evaluate_agrees_with_the_rankings_and_skips_known_pairs(workspace):
    gold = true_pairs(range(60)) + [(("en", f"en{event}"), ("ru", f"ru{event + 6}")) for event in range(60, 80)]
    partner = {a[1]: b[1] for a, b in gold[40:]}
    ranks = [n.rank for n in workspace.neighbors("en", k=100) if partner.get(n.id_a) == n.id_b]
    (result,) = workspace.evaluate(gold, lang="en")
    assert result[:3] == ("en", "ru", 40)
    assert (result.mrr, result.p1) == pytest.approx((sum(1 / rank for rank in ranks) / 40, 0.5))
    assert result.tmrr == 1
    assert workspace.evaluate(gold, topic_field="absent")[0].tmrr is None
    with pytest.raises(PseudoalignError, match="nothing to evaluate"):
        workspace.evaluate(gold[:40])
