"""A parallel corpus of two made-up languages, whose right links are known."""

import random
from typing import NamedTuple


class Invented(NamedTuple):
    a: list[str]
    b: list[str]
    links: list[set[tuple[int, int]]]
    dictionary: dict[str, str]


def invented(pairs: int, *, seed: int = 0, words: int = 300) -> Invented:
    """The two share no letter. B swaps some neighbours, and has a particle that A lacks at the end of some lines."""
    spelling, rng = random.Random(0), random.Random(seed)
    dictionary = {
        "".join(spelling.choices("abcdefghijklm", k=7)): "".join(spelling.choices("nopqrstuvwxyz", k=7))
        for _ in range(words)
    }
    vocabulary, corpus = list(dictionary), Invented([], [], [], dictionary)
    for _ in range(pairs):
        sentence = list(
            dict.fromkeys(rng.choices(vocabulary, [1 / (n + 5) for n in range(words)], k=rng.randint(4, 18)))
        )
        order = list(range(len(sentence)))
        for n in range(0, len(order) - 1, 2):
            if rng.random() < 0.3:
                order[n : n + 2] = order[n + 1], order[n]
        corpus.a.append(" ".join(sentence))
        corpus.b.append(" ".join([dictionary[sentence[i]] for i in order] + ["zu"] * (rng.random() < 0.3)))
        corpus.links.append({(i, j) for j, i in enumerate(order)})
    return corpus


def running(lines: list[str]) -> str:
    """The lines as the sentences of one."""
    return " ".join(f"{line.capitalize()}." for line in lines)


def parsed(line: str) -> set[tuple[int, ...]]:
    return {tuple(map(int, link.split("-"))) for link in line.split()}


def agreement(pharaoh: list[str], gold: list[set[tuple[int, int]]]) -> float:
    """F1 of the links."""
    found = list(map(parsed, pharaoh))
    return 2 * sum(len(a & b) for a, b in zip(found, gold, strict=True)) / sum(map(len, found + gold))
