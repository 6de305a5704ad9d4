from es_plugin_client.reading import search
from pseudoalign import Workspace


def test_collapse_gives_one_hit_for_each_story_and_must_not_the_gaps(node, url, name, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.demo()
    workspace.publish(es=url, index=name)

    def stories(query):
        order = [{"story_size": "desc"}, {"time": "asc"}]
        found = search(node, name, {"size": 200, "query": query, "collapse": {"field": "story"}, "sort": order})
        return [hit["_source"] for hit in found["hits"]["hits"]]

    hits = stories({"match_all": {}})
    assert {(int(hit["story"]), hit["story_size"], tuple(hit["story_langs"]), hit["story_title"]) for hit in hits} == {
        (*story[:3], story.title) for story in workspace.stories()
    }
    assert len(hits) == len(workspace.stories())
    assert (hits[0]["id"], hits[0]["time"]) == ("n8140", "2025-05-16T05:47:00+02:00")
    gaps = stories({"bool": {"must_not": {"term": {"story_langs": "en"}}}})
    assert sorted(int(hit["story"]) for hit in gaps) == sorted(story.story for story in workspace.stories(missing="en"))
