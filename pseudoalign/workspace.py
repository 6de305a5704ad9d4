"""The public face of a workspace. Each method opens one snapshot, or the store, and hands over to its feature's folder.

A feature is imported when it is used, so that a search does not wait for Numba, Java or an HTTP client.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from aligner.documents.paper.options import MethodOptions
from indexer.reading.layout import Layout, LayoutOptions
from pseudoalign_types import Document, Key, Progress, PseudoalignError, no_progress

from .align.recipe import Forgettable
from .blame import blaming_damage
from .info import Info, info
from .pairs.known import PairList
from .review.marks import UNCHECKED, Unchecked, mark
from .search.explaining import Explanation, explain_stored
from .search.filters import Fields, Period, Selection
from .search.neighbors import Neighbors, neighbors
from .search.queries import Hit, QueryList, Search
from .search.sources import EmbeddedSource
from .store.damage import Damage, DamageError
from .store.folder import Store
from .stories.wanted import StoryOptions, Wanted

if TYPE_CHECKING:
    from indexer.reading.documents import Source

    from .align.fitting import Aligned
    from .demo.tour import Example
    from .documents import Indexed
    from .elastic.enriching import Enrichment
    from .elastic.glossing import GlossLanguages
    from .elastic.publishing import Definition, Publication
    from .pairs.evaluation import Evaluation
    from .pairs.listing import Pair
    from .review.listing import Mark
    from .sentence_pairs.aligning import LexiconSource
    from .sentence_pairs.rows import Bitext
    from .stories.listing import Story, StoryDocument
    from .web.server import Server
    from .word_pairs.rows import Entry

type FileName = str | PathLike[str]


@blaming_damage
class Workspace:
    """A folder of documents in several languages, and the vector space that joins them."""

    def __init__(self, path: FileName, *, progress: Progress = no_progress) -> None:
        def rebuild(data: Path, commit: dict[str, Any], new: Store) -> None:
            from . import upgrade

            upgrade.rebuild(data, commit, new, progress)

        self.path = Path(path)
        self._store = Store(self.path, rebuild)
        self._progress = progress

    # Documents

    def index(
        self,
        *sources: "Source | Iterable[Source]",
        es: str | None = None,
        index: str | None = None,
        query: str | Mapping[str, Any] | None = None,
        since: Period | None = None,
        until: Period | None = None,
        skip_invalid: bool = False,
        **layout: Unpack[LayoutOptions],
    ) -> "Indexed":
        """Add or replace documents: all of them or, after an error, none. Makes the workspace if there is none.

        A source is a file, a folder, or an iterable of dicts or of `Document`. In place of sources, `index` names an
        index of the Elasticsearch cluster `es`. `layout` says how to read them.

        Of an index, `query`, `since` and `until` take a part, and `skip_invalid` lists and passes over the documents
        that cannot be read.
        """
        from indexer.reading.documents import read_documents

        from . import documents

        if bool(sources) == (index is not None) or (es is not None and index is None):
            raise PseudoalignError("Give either files to read, or an Elasticsearch index with --index and --es.")
        how = Layout(**layout)
        if index is not None:
            from .elastic.reading import Part, read_index

            return read_index(self._store, es, index, how, Part(query, since, until, skip_invalid), self._progress)
        if skip_invalid or any(given is not None for given in (query, since, until)):
            raise PseudoalignError("--query, --since, --until and --skip-invalid are for reading an --index.")
        return documents.index(
            self._store, lambda known: read_documents(sources, how, known_languages=known), self._progress
        )

    def remove(
        self,
        ids: str | Iterable[str | Key] | None = None,
        *,
        lang: str | None = None,
        since: Period | None = None,
        until: Period | None = None,
        everything: bool = False,
        purge: bool = False,
    ) -> int:
        """Remove the documents with these ids, or those of a period, or `everything`; `lang` narrows each.

        Returns how many. If an id is unknown, or stands in two languages and `lang` is not given, none is removed.
        `purge` also erases from the disk all that was ever removed or replaced, which otherwise waits for a merge.
        """
        from .documents import remove

        return remove(self._store, ids, lang=lang, since=since, until=until, everything=everything, purge=purge)

    def documents(self, *, lang: str | None = None) -> Iterator[Document]:
        """The stored documents, language by language, oldest first."""
        from .documents import stored_documents

        return stored_documents(self._store.snapshot().verified(), lang)

    def info(self, *, verify: bool = False) -> Info:
        """The documents of each language, the model, and whether a refit is due.

        `verify` first reads every file, and raises an error that names each damaged one and its remedy.
        """
        if verify and (found := self._store.damage()):
            raise DamageError(*found)
        return info(self._store.snapshot())

    def repair(self) -> list[Damage]:
        """Make a damaged Lucene index, model or vectors again from the documents. Returns what was damaged."""
        from .repair import repair

        return repair(self._store, self._progress)

    def export(self, path: FileName, *, lang: str | None = None, vectors: bool = True) -> int:
        """Write the documents to a Parquet file, with their vectors if there is a model. Returns how many."""
        from .documents import export

        return export(self._store.snapshot().verified(), Path(path), lang, vectors, self._progress)

    def export_model(self, path: FileName) -> None:
        """Write the model alone, as a workspace with no documents: all that an `enrich` worker needs."""
        from .documents import export_model

        export_model(self._store.snapshot(), Path(path))

    # The model

    def align(
        self,
        pairs: PairList | None = None,
        *,
        method: str | None = None,
        pairs_by_id: bool | None = None,
        bitext: Sequence[FileName] | None = None,
        lexicon: FileName | Sequence[FileName] | None = None,
        encoder: str | None = None,
        forget: Forgettable | Iterable[Forgettable] = (),
        **options: Unpack[MethodOptions],
    ) -> "Aligned":
        """Fit one space for all languages, embed every document and find the pairs.

        `pairs` are known pairs; with `pairs_by_id`, so are documents with equal ids. `bitext` is a TMX file or two
        Moses files of translations to learn from, and `lexicon` a glossary for search by words. `encoder` names a
        sentence-transformers model to use as one more view. `options` are those of manifold, anchors and lsi.

        Whatever is not given stays as the last run had it, unless `forget` names it.
        """
        from .align.fitting import align

        return align(
            self._store,
            pairs,
            method=method,
            options=options,
            pairs_by_id=pairs_by_id,
            bitext=bitext,
            lexicon=[lexicon] if isinstance(lexicon, str | PathLike) else lexicon,
            encoder=encoder,
            forget=[forget] if isinstance(forget, str) else forget,
            progress=self._progress,
        )

    # Search

    def search(
        self,
        text: str | None = None,
        *,
        like: str | Key | None = None,
        queries: QueryList | None = None,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        k: int = 10,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
        all_words: bool = False,
        indexed_after: Period | None = None,
        es: str | None = None,
        index: str | None = None,
        explain: bool = False,
    ) -> list[Hit]:
        """The best `k` documents for `text`, for the document `like`, or for each of `queries`.

        `queries` is a file or pairs of id and text. `lang` is the language asked in, and `to` those searched: by
        default all others. `within` is a window, such as "3d", around the date of `like`. `filter` holds values that
        the documents' own fields must have. With `index`, the candidates come from the Elasticsearch cluster `es`.

        In a text, "quoted words" must all be there, as must every word with `all_words`, and a -word must not.
        """
        wanted = Selection.parse(to, since, until, within, filter, indexed_after)
        search = Search(text, like, queries, lang, wanted, k, all_words=all_words)
        if index is not None:
            from .elastic.source import with_remote

            return with_remote(self._store.snapshot(), es, index, lambda source: search.hits(source, explained=explain))
        if es is not None:
            raise PseudoalignError("--es needs --index, the name of the index to search.")
        return search.hits(EmbeddedSource(self._store.snapshot()), explained=explain)

    def neighbors(
        self,
        lang: str,
        *,
        to: str | Iterable[str] = (),
        k: int = 10,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
    ) -> Neighbors:
        """The pseudo-alignment: for every document of `lang`, what `search(like=...)` gives."""
        wanted = Selection.parse(to, since, until, within, filter)
        return neighbors(self._store.snapshot().verified(), lang, wanted, k, self._progress)

    def explain(self, a: Key | tuple[str, str], b: Key | tuple[str, str]) -> Explanation:
        """The term pairs and the date evidence that tie two documents, each given as language and id."""
        return explain_stored(self._store.snapshot(), a, b)

    # Stories

    def stories(self, **wanted: Unpack[StoryOptions]) -> "list[Story]":
        """The stories, the largest first: each is all the documents on one event, in every language.

        `lang` is the reader's language, for the titles. `missing` keeps the stories with no document in a language,
        `like` that of one document, `story` the one with an id, and `k` the first few. `since`, `until`, `filter`
        and `moved` say which documents count.
        """
        from .stories.listing import list_stories

        return list_stories(self._store.snapshot(), Wanted(**wanted))

    def story_documents(self, **wanted: Unpack[StoryOptions]) -> "list[StoryDocument]":
        """The documents of the stories that `stories` lists, in each story the earliest first."""
        from .stories.listing import list_documents

        return list_documents(self._store.snapshot(), Wanted(**wanted))

    def move(
        self, document: str | Key | tuple[str, str], to: int | Literal["out", "back"], *, lang: str | None = None
    ) -> int:
        """Put a document into the story with the id `to`, "out" into one of its own, or "back" where it was found.

        Returns the id of the story that it is now in. It stays there through `index` and `align`.
        """
        from .review.moves import move_named

        return move_named(self._store, document, lang, to)

    # Pairs

    def pairs(
        self,
        *,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        min_confidence: float | None = None,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
        explain: bool = False,
    ) -> "list[Pair]":
        """One-to-one pairs of every two languages, or from `lang` to `to`: by default, those more likely than not.

        Both documents must lie between `since` and `until`, pass `filter`, and be at most `within` apart.
        """
        from .pairs.listing import list_pairs

        wanted = Selection.parse(to, since, until, within, filter)
        return list_pairs(self._store.snapshot().verified(), lang, wanted, min_confidence, explained=explain)

    def mark(
        self,
        a: Key | tuple[str, str],
        b: Key | tuple[str, str],
        *,
        right: bool | None,
        seen: bool | Unchecked | None = UNCHECKED,
        replace: bool = False,
    ) -> None:
        """Save that two documents are or are not counterparts, for `pairs` and the next `align`. None takes it back.

        With `seen`, the mark that you last saw, it raises `ChangedMeanwhile` if another is there now. It raises
        `OtherPartner` if one of the two is known to be right with another document, unless you `replace` that.
        """
        mark(self._store, Key(*a), Key(*b), right, seen=seen, replace=replace)

    def marks(
        self,
        *,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
    ) -> "list[Mark]":
        """The pairs that are marked as right or wrong. The options are those of `pairs`."""
        from .review.listing import list_marks

        return list_marks(self._store.snapshot(), lang, Selection.parse(to, since, until, within, filter))

    def evaluate(
        self,
        gold: PairList,
        *,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        topic_field: str = "topics",
    ) -> "list[Evaluation]":
        """Rank each gold pair's documents against each other's language. A partner below rank 100 is not found.

        Pairs that `align` was given prove nothing, and are left out. The filters narrow the candidates.
        """
        from .pairs.evaluation import evaluate

        wanted = Selection.parse(to, since, until, within)
        return evaluate(self._store.snapshot().verified(), gold, lang, wanted, topic_field, self._progress)

    # Sentences and words

    def bitext(
        self,
        *,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        min_confidence: float | None = None,
        min_score: float = 0.5,
        lexicon: "LexiconSource | None" = None,
        encoder: str | None = None,
    ) -> "Bitext":
        """The sentence pairs in the documents that `pairs` finds, without duplicates and untranslated copies.

        Translations are aligned in order; documents that only share a subject are mined. `min_confidence` is the
        least probability of a document pair, and `min_score` that of a sentence pair.
        """
        from .pairs.listing import list_pairs
        from .sentence_pairs.bitext import bitext

        snapshot = self._store.snapshot().verified()
        pairs = list_pairs(snapshot, lang, Selection.parse(to), min_confidence)
        return bitext(snapshot, pairs, self._progress, min_score=min_score, lexicon=lexicon, encoder=encoder)

    def lexicon(
        self,
        *,
        langs: Sequence[str],
        methods: Sequence[str] = (),
        measure: str = "lcsr",
        keep_accents: bool = False,
        seed: str = "links",
        terms: bool = True,
        top: int = 3,
        min_score: float | None = None,
    ) -> "list[Entry]":
        """A scored word list from the first language to the second, with multi-word terms.

        With no `methods`, it combines the word links in `bitext`'s sentence pairs, cognates, co-occurrence and the
        model's term vectors.
        """
        from .word_pairs.from_workspace import lexicon
        from .word_pairs.induction import Recipe

        recipe = Recipe(
            methods=methods,
            measure=measure,
            keep_accents=keep_accents,
            seed=seed,
            terms=terms,
            top=top,
            min_score=min_score,
        )
        return lexicon(self._store.snapshot().verified(), langs, recipe, self._progress)

    # Elasticsearch and Kibana

    def publish(
        self,
        *,
        index: str,
        es: str | None = None,
        shards: int | None = None,
        definition: "Definition | None" = None,
        gloss: "GlossLanguages" = None,
    ) -> "Publication":
        """Make the alias `index` hold this workspace's documents, vectors, topics and counterparts.

        Readers see the old state until the new one is complete. `es` defaults to ELASTICSEARCH_URL. `definition` is
        a JSON file or a dict with "settings" and "mappings" of your own, which later runs keep. `gloss` names the
        languages of the text fields `gloss.LANG`: by default as before, or English; an empty list is none.
        """
        from .elastic.publishing import publish

        return publish(self._store, es, index, shards, definition, gloss, self._progress)

    def enrich(
        self,
        *,
        index: str,
        es: str | None = None,
        slice: tuple[int, int] | None = None,
        query: str | Mapping[str, Any] | None = None,
        gloss: "GlossLanguages" = None,
        **layout: Unpack[LayoutOptions],
    ) -> "Enrichment":
        """Add `pseudoalign.vector` and `pseudoalign.gloss.LANG` to an existing index, changing nothing else in it.

        `slice=(i, n)` does part i of n, counted from 0. `query` and `layout` are as for `index`, and `gloss` is
        as for `publish`.
        """
        from .elastic.enriching import enrich

        return enrich(self._store, es, index, slice, query, Layout(**layout), gloss, self._progress)

    def show_query(
        self,
        text: str | None = None,
        *,
        index: str,
        es: str | None = None,
        like: str | Key | None = None,
        queries: QueryList | None = None,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        k: int = 10,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
    ) -> str:
        """The plain kNN requests for the same `search`, to paste into Kibana's Dev Tools or an application."""
        from .elastic.source import with_remote

        search = Search(text, like, queries, lang, Selection.parse(to, since, until, within, filter), k)
        return with_remote(self._store.snapshot(), es, index, lambda source: source.show_query(search))

    def kibana(self, *, index: str, url: str | None = None, output: FileName | None = None) -> str:
        """Kibana's saved objects for the published alias `index`, as NDJSON.

        They are also written to the file `output`, and imported into the Kibana at `url`, if those are given.
        """
        from .elastic.kibana import kibana

        return kibana(self._store.snapshot(), index, url, output)

    # The page and the demo

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 8765,
        token: str | None = None,
        no_token: bool = False,
        allow_hosts: Collection[str] = (),
    ) -> None:
        """Serve the page and its JSON API until Ctrl-C.

        Every call needs the `token`: by default the variable PSEUDOALIGN_TOKEN, or else a new one, which is printed in
        the address. `no_token` is for loopback only. `allow_hosts` are further names that the server is reached by.
        """
        with self.server(host=host, port=port, token=token, no_token=no_token, allow_hosts=allow_hosts) as server:
            server.serve()

    def server(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        no_token: bool = False,
        allow_hosts: Collection[str] = (),
    ) -> "Server":
        """What `serve` runs, for a thread of your own: it has `url`, `token`, `link`, `run` and `stop`.

        Port 0 is any free one.
        """
        from .web.server import Server

        names = [allow_hosts] if isinstance(allow_hosts, str) else allow_hosts
        return Server(self._store, host=host, port=port, token=token, no_token=no_token, allow_hosts=names)

    def demo(self) -> "list[Example]":
        """Index and align the sample that ships with the package, and run a few searches on it."""
        from .demo.tour import tour

        return tour(self._store, self._progress)
