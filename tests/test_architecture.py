"""The rules of docs/architecture.md that a test can hold."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path
from typing import get_type_hints

import pytest

from aligner.documents.paper.options import ManifoldOptions, MethodOptions
from indexer.reading.layout import Layout, LayoutOptions
from pseudoalign.cli.main import main

ROOT = Path(__file__).parent.parent
PACKAGES = {"aligner", "es_plugin_client", "indexer", "pseudoalign", "pseudoalign_types"}


def imports(path):
    """The modules of ours that a file imports anywhere, inside functions too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            package = ".".join(path.relative_to(ROOT).parts[:-1])
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{module}.{each.name}") in MODULES else module for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}
GRAPH = {module: set(imports(path)) & MODULES.keys() for module, path in MODULES.items()}


def graph_of_names(parts):
    graph = {}
    for module, imported in GRAPH.items():
        own, *others = (".".join(name.split(".")[:parts]) for name in (module, *imported))
        graph.setdefault(own, set()).update(set(others) - {own})
    return graph


@pytest.mark.parametrize("package", sorted(PACKAGES - {"pseudoalign"}))
def test_only_pseudoalign_joins_the_packages(package):
    assert graph_of_names(1)[package] <= {"pseudoalign_types"}


@pytest.mark.parametrize("parts", [2, None], ids=["folders", "modules"])
def test_no_import_goes_in_a_circle(parts):
    assert "pseudoalign.workspace" in list(TopologicalSorter(graph_of_names(parts)).static_order())


def test_every_kernel_is_compiled_in_one_way():
    """Or it would compile without a word, and fail in a read-only install."""
    users = {module for module, path in MODULES.items() if any(name.startswith("numba") for name in imports(path))}
    assert users == {"aligner.compiling"}


def test_no_module_hides_a_public_name():
    assert not {name.split(".")[1] for name in MODULES if name.startswith("pseudoalign.")} & {*exported()}


def exported():
    return re.findall(r" as (\w+)", (ROOT / "pseudoalign/__init__.pyi").read_text())


def test_the_typed_keywords_are_the_options():
    assert get_type_hints(LayoutOptions) == get_type_hints(Layout)
    assert get_type_hints(MethodOptions) == get_type_hints(ManifoldOptions)


def test_help_loads_nothing_heavy():
    script = "import sys, pseudoalign.cli.main; print({'numpy', 'jnius', 'elastic_transport'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("command", sorted(main.commands))
def test_every_command_has_a_python_twin_and_is_documented(command):
    import pseudoalign

    assert callable(getattr(pseudoalign.Workspace, command, None) or getattr(pseudoalign, command))
    assert f"| `{command} " in (ROOT / "docs/commands.md").read_text(encoding="utf-8")
