"""`kibana`: the saved objects for a published index."""

import logging
from os import PathLike
from pathlib import Path

import numpy as np

from es_plugin_client.kibana import Dates, import_objects, ndjson, saved_objects
from pseudoalign.store.segments import date_range
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.stories.members import usual_language
from pseudoalign_types import NO_DAY, PseudoalignError

_log = logging.getLogger(__name__)


def kibana(snapshot: Snapshot, index: str, url: str | None, output: str | PathLike[str] | None) -> str:
    if output and Path(output).suffix != ".ndjson":
        raise PseudoalignError(f"{output}: Kibana imports only files whose name ends in .ndjson.")
    days = np.concatenate([np.empty(0, int), *(shelf.days for shelf in snapshot.shelves.values())])
    first, last = date_range(days)
    objects = saved_objects(
        index, Dates(first, last, NO_DAY not in days) if first and last else None, usual_language(snapshot)
    )
    if output:
        Path(output).write_bytes(ndjson(objects))
        _log.info("Wrote %s. Import it in Kibana under Stack Management, Saved Objects.", output)
    if url:
        _log.info("The dashboard is at %s", import_objects(url, objects))
    return ndjson(objects).decode()
