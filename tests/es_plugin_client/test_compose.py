import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

FILE = Path(__file__).parents[2] / "docker-compose.yml"


def config(**passwords):
    command = ["docker-compose", "--file", FILE, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, env={"PATH": os.environ["PATH"], **passwords}, capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_the_stack_needs_passwords_and_listens_on_loopback():
    assert "choose a password" in config().stderr
    services = json.loads(config(ELASTICSEARCH_PASSWORD="a", KIBANA_SYSTEM_PASSWORD="b").stdout)["services"]
    assert [port["host_ip"] for one in services.values() for port in one.get("ports", ())] == ["127.0.0.1"] * 2
    assert len({one["image"].rpartition(":")[2] for one in services.values()}) == 1
    assert services["elasticsearch"]["environment"]["xpack.security.enabled"] == "true"


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_kibana_has_a_secret_key_that_is_long_enough():
    def key(**given):
        services = json.loads(config(ELASTICSEARCH_PASSWORD="a", **given).stdout)["services"]
        return services["kibana"]["environment"]["XPACK_ENCRYPTEDSAVEDOBJECTS_ENCRYPTIONKEY"]

    assert len(key(KIBANA_SYSTEM_PASSWORD="b")) >= 32
    assert key(KIBANA_SYSTEM_PASSWORD="b") != key(KIBANA_SYSTEM_PASSWORD="c")
    assert key(KIBANA_SYSTEM_PASSWORD="b", KIBANA_ENCRYPTION_KEY="k" * 32) == "k" * 32
