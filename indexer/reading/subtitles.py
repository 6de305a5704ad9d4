"""The dialogue of a subtitle file, with each sentence whole though it spans several cues."""

import html
import re
import warnings
from collections.abc import Iterator

import pysubs2

from pseudoalign_types import PseudoalignError

from .kinds import PathLike, kind_of
from .wrapping import SENTENCE_END, join_passages

_TIME_WITHIN_CUE = re.compile(r"<[\d:.]+>")
_SPEAKER_DASH = re.compile(r"[-–—]\s*(?=\D)")
_TO_BE_CONTINUED = re.compile(r"(?:\.\.\.|…)$")
_PAUSE = 1000
"""Milliseconds of silence after which a cue starts anew, unless it starts with a small letter."""


def read_subtitles(source: str, path: PathLike) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of every time of day in the dialogue.
            cues = pysubs2.SSAFile.from_string(_TIME_WITHIN_CUE.sub("", source), kind_of(path)[1:])
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise PseudoalignError(f"{path}: cannot be read as subtitles: {error}") from error
    if not cues and source.replace("WEBVTT", "").strip():
        raise PseudoalignError(f"{path}: cannot be read as subtitles: it has no time codes")
    spoken = sorted((cue for cue in cues if cue.is_text), key=lambda cue: cue.start)
    # In WebVTT, what follows an empty line is a note or the name of the next cue.
    texts = [
        html.unescape(cue.plaintext.partition("\n\n")[0]) if kind_of(path) == ".vtt" else cue.plaintext
        for cue in spoken
    ]
    pauses = [cue.start - before.end for before, cue in zip(spoken[:1] + spoken, spoken, strict=False)]
    return [join_passages(turn) for turn in _turns(texts, pauses)]


def _turns(texts: list[str], pauses: list[int]) -> Iterator[list[str]]:
    # Chinese and Thai subtitles often have no full stops, and there the cue is all that marks a sentence.
    punctuated = 4 * sum(bool(SENTENCE_END.search(text.strip())) for text in texts) >= len(texts)
    turn: list[str] = []
    for text, pause in zip(texts, pauses, strict=True):
        for number, line in enumerate(filter(None, map(str.strip, text.split("\n")))):
            dash = _SPEAKER_DASH.match(line)
            goes_on = number or (punctuated and (line.lstrip(".… ")[:1].islower() or pause < _PAUSE))
            ended = not number and turn and SENTENCE_END.search(turn[-1]) and not _TO_BE_CONTINUED.search(turn[-1])
            if turn and (dash or ended or not goes_on):
                yield turn
                turn = []
            turn.append(line[dash.end() :] if dash else line)
    if turn:
        yield turn
