"""Mining where a known share of sentences has a partner: uv run python -m benchmarks.mining

The translations are planted among the other sentences of their own corpus, which share their subjects.
"""

import random
from itertools import batched

from aligner.sentences.mining import mine
from aligner.sentences.scorer import BeadScorer
from pseudoalign.sentence_pairs.texts import Sentences, TextPair, read_sides

from .corpora import documents, gold_pairs

SETS = [("ntrex", "de", 1 / 3), ("ntrex", "ar", 1 / 3), ("ntrex", "zh", 1 / 3), ("kyoto", "ja", 0.1)]
MOST_LINES = 16_000


def line_pairs(corpus: str, lang: str) -> list[tuple[str, str]]:
    a, b = ({each["id"]: each["text"].split("\n") for each in documents(corpus, own)} for own in ("en", lang))
    texts = ((a[x.id], b[y.id]) for x, y in gold_pairs(corpus, "en", lang))
    pairs = dict(pair for x, y in texts if len(x) == len(y) for pair in zip(x, y, strict=True) if all(pair))
    return [(x, y) for y, x in {y: x for x, y in pairs.items()}.items()][:MOST_LINES]


def planted(pairs: tuple[tuple[str, str], ...], share: float, rng: random.Random) -> TextPair:
    """The other pairs lose one of their sides."""
    draws = [rng.random() for _ in pairs]
    a = [x for (x, _), draw in zip(pairs, draws, strict=True) if draw < (1 + share) / 2]
    b = [y for (_, y), draw in zip(pairs, draws, strict=True) if not share <= draw < (1 + share) / 2]
    return TextPair("", Sentences.of_lines(a), Sentences.of_lines(rng.sample(b, len(b))))


if __name__ == "__main__":
    print("| Corpus | With a partner | Lines a document | Precision | Recall | Right of those at 0.9 |\n" + "|---" * 6)
    for corpus, lang, share in SETS:
        pairs = line_pairs(corpus, lang)
        for size in len(pairs), 30:
            rng = random.Random(0)
            a, b = read_sides([planted(part, share, rng) for part in batched(pairs, size)])
            scorer = BeadScorer(a, b)
            found = mine(scorer, scorer.documents)
            gold = set(pairs)
            likely, sure = (
                [(a.sentences[i], b.sentences[j]) in gold for i, j in found.above(least).beads[:, ::2].tolist()]
                for least in (0.5, 0.9)
            )
            kept_a, kept_b = set(a.sentences), set(b.sentences)
            recall = sum(likely) / sum(x in kept_a and y in kept_b for x, y in pairs)
            shares = sum(likely) / max(len(likely), 1), recall, sum(sure) / max(len(sure), 1)
            print(f"| {corpus} en-{lang} | {share:.0%} | {size:,} |", *(f"{each:.2f} |" for each in shares), flush=True)
