"""The options of `align` that belong to the methods manifold, anchors and lsi."""

from collections.abc import Callable
from typing import Any

import click

from aligner.documents.paper.options import CHOICES, ManifoldOptions

_OPTIONS = {
    "diffusion_time": (float, "manifold, anchors: t of the diffusion kernel."),
    "neighbors": (int, "manifold, anchors: nearest neighbours of a document in its language's graph."),
    "anchor_affinities": (str, "manifold, anchors: use all affinities to the known pairs, or those the graph kept."),
    "max_anchors": (int, "manifold, anchors: the most known pairs that the baseline compares with."),
    "max_documents": (
        int,
        "manifold, anchors: the most documents of a language in the graph; the rest are added to it.",
    ),
    "density": (float, "manifold: density normalisation, from 0 (none) to 1 (Laplace-Beltrami)."),
    "seed_neighbors": (int, "manifold: the baseline's predictions kept for each unpaired document."),
    "seed_into": (str, "manifold: give those predictions a Laplacian of their own, or add them to the affinities."),
    "date_weight": (float, "manifold: lambda, the share of the temporal Laplacian, from 0 to 1."),
    "date_noise": (float, "manifold: sigma in days. Draw date edges at random, in place of joining each day."),
    "date_edges": (int, "manifold: edges drawn for each document under --date-noise."),
}


def paper_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Each option is None unless given, so that one given to the wrong method can be refused."""
    for name, (kind, text) in reversed(_OPTIONS.items()):
        default = getattr(ManifoldOptions, name)
        command = click.option(
            f"--{name.replace('_', '-')}",
            type=click.Choice(CHOICES[name]) if name in CHOICES else kind,
            help=text if default is None else f"{text}  [default: {default}]",
        )(command)
    return command
