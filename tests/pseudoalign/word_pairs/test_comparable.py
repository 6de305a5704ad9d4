"""A lexicon from documents that share their subjects and no sentence."""

import random

from aligner.words.compounds import with_parts
from aligner.words.corpus import Corpus
from pseudoalign.word_pairs.induction import Recipe, induce
from pseudoalign.word_pairs.material import Passage, gather
from pseudoalign_types import no_progress
from tests.pseudoalign.word_pairs.invented import invented
from tests.pseudoalign.word_pairs.test_lexicon import LANGS, accuracy

DICTIONARY = invented(1, words=200).dictionary
RECIPE = Recipe(methods=(), measure="lcsr", keep_accents=False, seed="links", terms=True, top=1, min_score=None)


def entries(*, related):
    rng, rest = random.Random(0), ([], [])
    for number in range(300):
        subject = rng.sample(list(DICTIONARY), 8)
        for side, spell in enumerate((str, DICTIONARY.get)):
            subject = subject if related else rng.sample(list(DICTIONARY), 8)
            rest[side].extend(Passage(" ".join(map(spell, rng.sample(subject, 4))), number) for _ in range(4))
    return induce(gather(LANGS, [], rest), RECIPE, no_progress)


def test_shared_subjects_give_the_dictionary():
    assert accuracy(entries(related=True), DICTIONARY) > 0.9


def test_unrelated_documents_give_next_to_nothing():
    assert len(entries(related=False)) < 5


def test_a_compound_counts_as_a_use_of_its_parts():
    text = with_parts(Corpus.of([["arbeitszeit", "rock-musik"], ["arbeit", "arbeit", "zeit", "musik"]]))
    assert text[0] == ["arbeitszeit", "arbeit", "zeit", "rock-musik", "musik"]
