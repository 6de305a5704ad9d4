"""The rules of docs/architecture.md that a test can hold."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from pseudoalign.cli.main import main

ROOT = Path(__file__).parent.parent
PACKAGES = {"aligner", "es_plugin_client", "indexer", "pseudoalign", "pseudoalign_types"}


def imported_by(package):
    nodes = [node for path in (ROOT / package).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize("package", sorted(PACKAGES - {"pseudoalign"}))
def test_only_pseudoalign_joins_the_packages(package):
    assert imported_by(package) & PACKAGES <= {package, "pseudoalign_types"}


def test_help_loads_nothing_heavy():
    script = "import sys, pseudoalign.cli.main; print({'numpy', 'jnius', 'elastic_transport'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("command", sorted(main.commands))
def test_every_command_has_a_python_twin_and_is_documented(command):
    import pseudoalign

    assert callable(getattr(pseudoalign.Workspace, command, None) or getattr(pseudoalign, command))
    assert f"| `{command} " in (ROOT / "docs/commands.md").read_text(encoding="utf-8")
