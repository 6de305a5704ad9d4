import itertools
import json
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner import parallel
from aligner.words import alignment, kernels, training
from aligner.words.chunks import remembering
from aligner.words.links import grow
from pseudoalign.sentence_pairs.texts import terms_of
from pseudoalign.word_pairs.choices import SYMMETRIZATIONS
from pseudoalign.word_pairs.links import words
from pseudoalign.word_pairs.written import tokens_of, words_of
from pseudoalign_types import PseudoalignError
from tests.pseudoalign.word_pairs.invented import agreement, invented, parsed, running

LANGS = ("xa", "xb")
CORPUS = invented(400)


def pharaoh(a, b, langs=LANGS, **options):
    return list(words(a, b, langs=langs, pretokenized=True, **options).pharaoh())


@pytest.mark.parametrize("method", SYMMETRIZATIONS)
def test_finds_the_links_of_languages_that_share_no_letter(method):
    assert agreement(pharaoh(CORPUS.a, CORPUS.b, symmetrize=method), CORPUS.links) > 0.95


def test_symmetrizations_nest():
    other = invented(60, seed=1)  # So little text that the directions disagree.
    order = ["intersection", "grow-diag", "grow-diag-final-and", "union"]
    found = [{link[:3] for link in words(other.a, other.b, langs=LANGS, symmetrize=method)} for method in order]
    assert found[0] < found[1] <= found[2] <= found[3]


@pytest.mark.parametrize(("free_ends", "more"), [(3, set()), (2, {(5, 0)}), (1, {(5, 0), (0, 4)})])
def test_grow_diag_and_its_final_steps(free_ends, more):
    forward, reverse = {(0, 1), (1, 2), (0, 4)}, {(0, 1), (2, 2), (5, 0)}
    union = sorted(forward | reverse)
    masks = [np.array([link in direction for link in union]) for direction in (forward, reverse)]
    chosen = grow(*np.array(union).T.copy(), np.array([0, len(union)]), *masks, 6, 5, free_ends)
    assert set(itertools.compress(union, chosen)) == {(0, 1), (1, 2), (2, 2)} | more


@given(st.integers(1, 3), st.integers(1, 4), st.integers(0, 999), st.sampled_from([0, 1]))
def test_hmm_posteriors_equal_a_sum_over_every_path(states, steps, seed, direction):
    rng = np.random.default_rng(seed)
    emit, nulls = rng.uniform(0.2, 2, (states, steps)), rng.uniform(0.1, 1, steps).astype(np.float32)
    classes, jumps = rng.integers(1, 3, steps, np.int32), rng.uniform(0.3, 1, (2, 3, 21)).astype(np.float32)
    edged, expected, total = [0, *classes, 0], np.zeros_like(emit), 0
    for path in itertools.product(range(states + 1), repeat=steps):  # State 0 is the null.
        weight, at = 1.0, 0
        for step, state in enumerate(path):
            moves = (jumps[0, edged[step]] * jumps[1, edged[step + 1]])[11 - at : 11 - at + states]
            weight *= moves[state - 1] / moves.sum() * (emit[state - 1, step] + 0.01) if state else nulls[step]
            at = state or at
        weight *= (jumps[0, edged[-2]] * jumps[1, 0])[10 + states + 1 - at]
        total += weight
        expected += weight * (np.arange(1, states + 1)[:, None] == path)
    cells = np.repeat((emit.T if direction else emit).reshape(-1, 1), 2, axis=1).astype(np.float32)
    seen = np.zeros((2, 3, 2 * kernels.REACH + 1), np.float32)
    kernels.hmm(cells, direction, np.array([0, states]), np.array([0, steps]), nulls, classes, jumps, seen)
    np.testing.assert_allclose(
        cells[:, direction], ((expected.T if direction else expected) / total).ravel(), atol=1e-3
    )


def test_spelling_alone_aligns_one_sentence_across_scripts():
    assert pharaoh(["Москва президент Лондон"], ["president london moskva"]) == ["0-2 1-0 2-1"]


def test_case_and_accents_change_nothing():
    dressed = [line.upper().replace("E", "É") if n % 2 else line for n, line in enumerate(CORPUS.a)]
    assert pharaoh(dressed, CORPUS.b) == pharaoh(CORPUS.a, CORPUS.b)


def test_an_article_joins_the_word_that_the_other_language_inflects():
    a = [f"the {line}" if n % 2 else f"{line} the {line.split()[0]}" for n, line in enumerate(CORPUS.a)]
    b = [line if n % 2 else f"{line} {CORPUS.dictionary[CORPUS.a[n].split()[0]]}ul" for n, line in enumerate(CORPUS.b)]
    found = list(map(parsed, pharaoh(a, b)))[1::2]
    assert (
        np.mean([{j for i, j in links if i == 0} == {j for i, j in links if i == 1} != set() for links in found]) > 0.9
    )


def test_the_number_of_threads_changes_nothing(monkeypatch):
    monkeypatch.setattr(training, "_CHUNK", 1000)
    results = []
    for cores in (1, 5):
        monkeypatch.setattr(parallel, "CORES", cores)
        results.append(list(words(CORPUS.a, CORPUS.b, langs=LANGS)))
    assert results[0] == results[1]


def test_a_corpus_past_the_block_size_is_aligned_block_by_block(monkeypatch):
    monkeypatch.setattr(alignment, "BLOCK_CELLS", 15_000)
    steps = []
    assert agreement(pharaoh(CORPUS.a, CORPUS.b, progress=lambda *step: steps.append(step)), CORPUS.links) > 0.93
    assert steps[-1][1] == steps[-1][2] >= 3 * 8


@given(
    st.lists(st.tuples(*[st.text("ab1é 語.\u200d", max_size=12)] * 2), max_size=5),
    st.booleans(),
    st.sampled_from(SYMMETRIZATIONS),
)
def test_any_text_gives_one_line_of_links_within_bounds_for_each_line(pairs, pretokenized, method):
    a, b = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    found = words(a, b, langs=LANGS, pretokenized=pretokenized, symmetrize=method)
    assert len(list(found.pharaoh())) == len(pairs)
    assert [link[:3] for link in found] == sorted({link[:3] for link in found})
    for link in found:
        assert min(link[:3]) >= 0 and 0 < link.probability <= 1
        assert (found.tokens_a[link.line][link.position_a], found.tokens_b[link.line][link.position_b]) == link[3:5]


def test_empty_and_very_long_lines_keep_their_place(run):
    long_a = " ".join(CORPUS.a[:150])
    long_b = " ".join(map(CORPUS.dictionary.get, long_a.split()))
    result = run(
        "words",
        ["", long_a, "abc", *CORPUS.a, ""],
        ["", long_b, "", *CORPUS.b, ""],
        "--pretokenized",
        "--format",
        "pharaoh",
    )
    lines = result.stdout.split("\n")[:-1]
    assert lines[0] == lines[2] == lines[-1] == ""
    assert agreement(lines[1:2], [{(n, n) for n in range(len(long_a.split()))}]) > 0.95
    assert agreement(lines[3:-1], CORPUS.links) > 0.95
    assert "one side only, and so no links: 1 (the first is line 3)" in result.stderr
    assert "aligned in pieces and less exactly: 1 (the first is line 2)" in result.stderr


@pytest.mark.parametrize("cased", [str, str.lower])
@pytest.mark.parametrize("pretokenized", [False, True])
def test_a_whole_text_on_one_line_is_linked_sentence_by_sentence(pretokenized, cased):
    a, b = running(CORPUS.a), cased(running(CORPUS.b[:100] + CORPUS.b[130:]))
    gold, i, j = set(), 0, 0
    for n, (line_a, line_b, links) in enumerate(zip(CORPUS.a, CORPUS.b, CORPUS.links, strict=True)):
        if not 100 <= n < 130:
            gold |= {(i + x, j + y) for x, y in links}
            j += len(line_b.split())
        i += len(line_a.split())
    found = list(words(["paris", a, "oslo"], ["paris", b, "oslo"], langs=LANGS, pretokenized=pretokenized).pharaoh())
    assert found[::2] == ["0-0", "0-0"]
    assert agreement(found[1:2], [gold]) > 0.9


@pytest.mark.parametrize("command", ["words", "phrases"])
def test_a_huge_line_with_no_sentences_is_refused_by_its_number(run, command):
    result = run(command, ["abc", "abc " * 10_001], ["xyz", "xyz " * 10_001])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "b.txt, line 2: in 10,001 tokens" in result.stderr and "limit is 10,000" in result.stderr


@given(
    st.lists(st.text("aZl1,.:'é\u0301\u00a0\u200b\t¨ﬁ²กٔ", max_size=6), max_size=8), st.sampled_from(["", " ツール 京"])
)
def test_remembering_chunks_changes_no_token(chunks, ending):
    line = " ".join(chunks) + ending
    for tokenize in tokens_of, terms_of, partial(words_of, lang="fr"):
        assert remembering(tokenize)(line) == tokenize(line)


def test_files_of_different_lengths_are_an_error_with_both_counts(run):
    result = run("words", ["a"] * 3, ["b"] * 2)
    assert result.exit_code == 1
    assert "a.txt has 3 lines and" in result.stderr and "b.txt has 2:" in result.stderr


def test_blank_lines_past_the_end_of_the_other_text_change_nothing():
    assert pharaoh(["paris", "", " ", ""], ["paris", ""]) == ["0-0", ""]


def test_lines_out_of_step_get_a_warning(run):
    assert "hardly agree" in run("words", CORPUS.a[1:], CORPUS.b[:-1]).stderr
    assert "hardly agree" not in run("words", CORPUS.a, CORPUS.b).stderr


def test_formats(run):
    texts = ["Die Straße: Berlin, 1989!"], ["Berlin 1989"]
    assert run("words", *texts, "--format", "tokens").stdout == "die straße berlin 1989\tberlin 1989\t2-0 3-1\n"
    assert run("words", *texts, "--format", "pharaoh", "--probabilities").stdout.startswith("2-0:0.")
    row = json.loads(run("words", *texts, "--format", "jsonl").stdout.splitlines()[0])
    assert row.pop("probability") > 0.5
    assert row == {"line": 0, "position_a": 2, "position_b": 0, "word_a": "berlin", "word_b": "berlin"}


def test_a_saved_model_aligns_new_text_either_way_and_line_by_line(run, tmp_path):
    model, new = tmp_path / "model", invented(8, seed=2)
    run("words", CORPUS.a, CORPUS.b, "--save-model", model)
    together = pharaoh(new.a, new.b, model=model)
    assert agreement(together, new.links) > 0.95 > agreement(pharaoh(new.a, new.b), new.links)
    assert together == [pharaoh([a], [b], model=model)[0] for a, b in zip(new.a, new.b, strict=True)]
    turned = pharaoh(new.b, new.a, LANGS[::-1], model=model)
    assert [{link[::-1] for link in parsed(line)} for line in turned] == list(map(parsed, together))
    with pytest.raises(PseudoalignError, match="the model is for xa and xb, not xa and fr"):
        pharaoh(new.a, new.b, ("xa", "fr"), model=model)
    for damaged in (model.read_bytes()[:999], b"", b"text"):
        model.write_bytes(damaged)
        with pytest.raises(PseudoalignError, match="not a model that"):
            pharaoh(new.a, new.b, model=model)


def test_a_model_never_replaces_a_text(run, tmp_path):
    assert "is one of the texts" in run("words", ["a"], ["b"], "--save-model", tmp_path / "a.txt").stderr
    assert (tmp_path / "a.txt").read_text() == "a\n"


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        (["a"], {"langs": "en"}, "two language tags"),
        (["a"], {"langs": LANGS, "symmetrize": "both"}, "no symmetrization named 'both': choose from posterior"),
        ([None], {"langs": LANGS}, "a, line 1: expected text, not NoneType"),
    ],
)
def test_bad_arguments(a, options, message):
    with pytest.raises(PseudoalignError, match=message):
        words(a, ["b"], **options)


def test_numbers_are_shown_as_written_and_still_match(run):
    output = run("words", ["1,500 or 10⁶ mp3 ٣"], ["1.500 m² 3"], "--format", "tokens").stdout
    assert output.split("\t")[:2] == ["1,500 or 10⁶ mp3 ٣", "1.500 m² 3"]
    assert "0-0" in output


def test_a_no_break_space_parts_no_given_token():
    assert words(["5\xa0000\teuros"], ["a"], langs=LANGS, pretokenized=True).tokens_a[0] == ["5\xa0000", "euros"]
