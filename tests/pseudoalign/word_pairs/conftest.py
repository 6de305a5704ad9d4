import pytest
from click.testing import CliRunner

from pseudoalign.cli.main import main


@pytest.fixture
def run(tmp_path):
    """Run a command on two texts, given as lines."""

    def run(command, a, b, *options):
        for name, lines in (("a.txt", a), ("b.txt", b)):
            (tmp_path / name).write_bytes("".join(line + "\n" for line in lines).encode())
        langs = [] if "--langs" in options else ["--langs", "xa", "xb"]
        arguments = [command, tmp_path / "a.txt", tmp_path / "b.txt", *langs, *options]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run
