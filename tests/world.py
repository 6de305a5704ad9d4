"""Invented news in invented languages: each has its own alphabet and words, and only numbers are written alike."""

import datetime

import numpy as np

from pseudoalign import Workspace

ALPHABETS = {
    "en": "abcdefghiklmnoprstuv",
    "ru": "абвгдежзиклмнопрстуф",
    "el": "αβγδεζηθικλμνξοπρστυ",
    "ka": "აბგდევზთიკლმნოპჟრსტუ",
    "hy": "աբգդեզէըթժիլխծկհձղճմ",
}
WORDS, TOPICS = 1500, 6


def dictionary(lang, world=0):
    rng = np.random.default_rng([world, *lang.encode()])
    return ["".join(rng.choice(list(ALPHABETS[lang]), 7)) for _ in range(WORDS)]


def news(lang, events, *, world=0, lag=0, kept=0.8, outlet=0):
    """The article on each event in one language. Its id is the event's number after the language."""
    words, documents = dictionary(lang, world), []
    zipf = 1 / np.arange(1, WORDS + 1) ** 0.7
    orders = [np.random.default_rng([world, 0, topic]).permutation(WORDS) for topic in range(TOPICS)]
    for event in events:
        facts, writer = (
            np.random.default_rng([world, 1, event]),
            np.random.default_rng([event + 10**6 * outlet, *lang.encode()]),
        )
        meant = orders[event % TOPICS][facts.choice(WORDS, facts.integers(40, 70), p=zipf / zipf.sum())]
        tokens = [words[word] for word in meant] + [str(number) for number in facts.integers(2000, size=2)]
        told = [token for token in tokens if writer.random() < kept]
        date = datetime.date(2024, 1, 1) + datetime.timedelta(int(facts.integers(120)) + lag)
        document = {"id": f"{lang}{event}", "lang": lang, "title": " ".join(told[:4]), "text": " ".join(told[4:])}
        documents.append(document | {"date": date.isoformat(), "topics": [f"t{event % TOPICS}"]})
    return documents


def true_pairs(events, a="en", b="ru"):
    return [((a, f"{a}{event}"), (b, f"{b}{event}")) for event in events]


def aligned(path, documents, pairs=(), **options):
    workspace = Workspace(path)
    workspace.index(documents)
    return workspace, workspace.align(pairs, **options)


def is_right(pair):
    return pair.id_a[2:] == pair.id_b[2:]


def mrr(workspace, pairs):
    return min(result.mrr for result in workspace.evaluate(pairs))
