"""Invented news in which some events are told by several outlets."""

from collections import defaultdict

from tests.world import news

BIG, FOREIGN = range(10), range(200, 210)


def retold(lang, events, outlets, **more):
    """Each outlet leaves out another fifth of the words."""
    return [
        document
        | {
            "id": f"{document['id']}.{outlet}",
            "text": " ".join(word for at, word in enumerate(document["text"].split()) if at % 5 != outlet % 5),
            "outlet": f"outlet {outlet}",
        }
        for document in news(lang, events, **more)
        for outlet in outlets
    ]


def desk():
    documents = [d for lang in ("en", "ru") for d in news(lang, range(200)) + retold(lang, BIG, range(3))]
    return documents + retold("ru", FOREIGN, range(2)) + news("en", range(210, 220))


def event(id):
    return int(id[2:].partition(".")[0])


def story_of(workspace):
    return {row.id: row.story for row in workspace.story_documents()}


def share_right(stories, events=None):
    """The share of the events whose documents are exactly one story."""
    by_event, by_story = defaultdict(set), defaultdict(set)
    for id, story in stories.items():
        by_event[event(id)].add(id)
        by_story[story].add(id)
    events = by_event.keys() if events is None else events
    return sum(by_event[each] in by_story.values() for each in events) / len(events)
