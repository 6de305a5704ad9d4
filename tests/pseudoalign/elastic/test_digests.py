"""`publish` sends a document only if its digest is new, so a digest must change with all that is sent."""

import numpy as np
import pytest

from es_plugin_client.fields import line, published_source
from pseudoalign import PseudoalignError
from pseudoalign.elastic.documents import PublishedDocuments
from pseudoalign.store.folder import Store
from pseudoalign_types import no_progress
from tests.world import news


def catalogue_of(workspace):
    return PublishedDocuments(Store(workspace.path).snapshot(), (), no_progress).catalogue()


def published(workspace):
    catalogue = catalogue_of(workspace)
    entries = catalogue.entries(np.arange(len(catalogue.digests)))
    return dict(zip(catalogue.digests.tolist(), (line(published_source(entry)) for entry in entries), strict=True))


def test_a_digest_stands_for_one_source_and_few_change_needlessly(copy):
    story = copy.stories(like="en60")[0].story
    before = published(copy)
    for change in (
        lambda: copy.mark(("en", "en100"), ("ru", "ru100"), right=True),
        lambda: copy.mark(("en", "en101"), ("ru", "ru101"), right=False),
        lambda: copy.move("ru61", story),
        lambda: copy.move("en60", "out"),
        lambda: copy.index(news("en", [3])[0] | {"title": "Corrected"}, news("ru", range(300, 305)), news("el", [7])),
        lambda: copy.remove(["en4", "ru62"]),
    ):
        change()
        after = published(copy)
        assert len(after) == sum(language.documents for language in copy.info().languages)
        assert all(before[digest] == after[digest] for digest in before.keys() & after.keys())
        assert 0 < len(after.keys() - before.keys()) <= len({*after.values()} - {*before.values()}) + 2
        before = after


def test_only_the_segments_that_are_sent_from_are_verified(copy, monkeypatch):
    monkeypatch.setattr("pseudoalign.store.damage.SMALL", 0)
    file = copy.path / "data" / Store(copy.path).snapshot().commit.segments["ru"][0].embedded
    file.write_bytes(b"\x01\x02" + file.read_bytes()[2:])
    catalogue = catalogue_of(copy)
    assert [entry.document.id for entry in catalogue.entries(np.array([0]))] == ["en0"]
    with pytest.raises(PseudoalignError, match=f"{file.name} is damaged"):
        list(catalogue.entries(np.array([400])))
