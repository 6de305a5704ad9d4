"""Sentence splitters on NTREX's lines, joined into running text: uv run python -m benchmarks.splitting"""

import re
from itertools import accumulate
from statistics import mean

import sentencex
from icu4py.breakers import SentenceBreaker

from pseudoalign.sentence_pairs.splitting import split_sentences

from .corpora import documents

LANGS = ("ar", "de", "el", "en", "et", "hr", "lt", "lv", "ro", "sl", "zh")
SPLITTERS = {
    "ours": split_sentences,
    "ICU": lambda text, lang: list(SentenceBreaker(text, f"{lang}@ss=standard")),
    "sentencex": lambda text, lang: sentencex.segment(lang, text),
}
ENDED = re.compile(r'[.!?;。！？؟]["”“»«’」)]*$')
"""Headlines have no end that a splitter could find."""


def ends(sentences: list[str]) -> set[int]:
    return set(list(accumulate(len("".join(sentence.split())) for sentence in sentences))[:-1])


def f1(name: str, lang: str) -> float:
    right = total = 0
    for document in documents("ntrex", lang):
        lines = [line for line in map(str.strip, document["text"].split("\n")) if ENDED.search(line)]
        gold, found = ends(lines), ends(SPLITTERS[name](("" if lang == "zh" else " ").join(lines), lang))
        right, total = right + 2 * len(gold & found), total + len(gold) + len(found)
    return right / total


if __name__ == "__main__":
    for name in SPLITTERS:
        print(f"{name}: mean F1 {mean(f1(name, lang) for lang in LANGS):.3f}")
