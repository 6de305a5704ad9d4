"""Real Elasticsearch nodes on loopback, run from the archive that Elastic publishes through Maven."""

import base64
import contextlib
import datetime
import hashlib
import ipaddress
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from filelock import FileLock

from es_plugin_client.connection import Connection, ElasticsearchError

VERSION, OLDEST_VERSION = "8.19.21", "8.11.3"
# A test node lives for seconds, too short for the optimising compiler to earn its cost.
BRIEF_LIFE = "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1 -XX:-UseG1GC -XX:+UseSerialGC -XX:-AlwaysPreTouch"
# Elasticsearch refuses to run as root.
_AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


class Unavailable(Exception):
    """This machine cannot run a node."""


def java_home() -> str:
    for variable in ("ES_JAVA_HOME", "JAVA_HOME"):
        # The Java that comes with pseudoalign has no `jdk.incubator.vector`, and no compiler to show for a full JDK.
        if (home := os.environ.get(variable)) and Path(home, "bin", "javac").exists():
            return home
    if compiler := shutil.which("javac"):
        return str(Path(compiler).resolve().parents[1])
    raise Unavailable("no JDK: install one, 17 or later, or set ELASTICSEARCH_URL")


def archive(version: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pseudoalign-tests")
    cache.mkdir(parents=True, exist_ok=True)
    found = cache / f"elasticsearch-{version}.zip"
    with FileLock(cache / "lock"):
        if not found.exists():
            if not shutil.which("mvn"):
                raise Unavailable("no Maven to fetch Elasticsearch with: install it, or set ELASTICSEARCH_URL")
            artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}:zip"
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                command = ["mvn", "-q", "-B", "dependency:copy", f"-Dartifact={artifact}", "-DoutputDirectory=."]
                environment = os.environ | {"JAVA_HOME": java_home()}
                done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
                if done.returncode:
                    raise Unavailable(f"Maven could not fetch Elasticsearch: {done.stdout[-300:]}")
                Path(folder, found.name).rename(found)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Node:
    def __init__(self, folder: Path, name: str, java_options: str = BRIEF_LIFE) -> None:
        self.name, self.port, self.transport_port = name, free_port(), free_port()
        self._home, self._own, self._java_options = next(folder.glob("elasticsearch-*")), folder / name, java_options
        self.config = Path(shutil.copytree(self._home / "config", self._own / "config"))
        self.settings = {
            "node.name": name,
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": self.transport_port,
            "path.data": self._own / "data",
            "path.logs": self._own / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        self._process: subprocess.Popen[bytes] | None = None

    def _environment(self) -> dict[str, str]:
        own = {
            "ES_PATH_CONF": str(self.config),
            "ES_TMPDIR": str(self._own / "tmp"),
            "ES_JAVA_OPTS": self._java_options,
        }
        java = {"ES_JAVA_HOME": java_home(), "CLI_JAVA_OPTS": "-XX:TieredStopAtLevel=1"}
        return {"PATH": os.environ["PATH"], **own, **java}

    def start(self) -> None:
        for folder in ("logs", "tmp"):
            (self._own / folder).mkdir(exist_ok=True)
        if _AS_USER:
            for file in (self._home.parent, self._home / "logs", self._own, *self._own.rglob("*")):
                os.chown(file, _AS_USER["user"], _AS_USER["group"])
        command = [self._home / "bin" / "elasticsearch", *(f"-E{key}={value}" for key, value in self.settings.items())]
        with (self._own / "output").open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            self._process = subprocess.Popen(
                command, cwd=self._own, env=self._environment(), start_new_session=True, **streams, **_AS_USER
            )

    def kill(self) -> None:
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None

    def wait(self, url: str, environ: Mapping[str, str], **health: str) -> None:
        deadline = time.monotonic() + 240
        while self._process and self._process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(ElasticsearchError), Connection(url, patience=0, environ=environ) as connection:
                connection.request("GET", "/_cluster/health", timeout="5s", **health)
                return
            time.sleep(0.2)
        raise RuntimeError(f"Elasticsearch did not start:\n{(self._own / 'output').read_text()[-3000:]}")


@contextlib.contextmanager
def _installed(*names: str, java_options: str = BRIEF_LIFE, version: str = VERSION) -> Iterator[list[Node]]:
    java_home()
    with tempfile.TemporaryDirectory(prefix="pseudoalign-node-") as folder, contextlib.ExitStack() as stack:
        with zipfile.ZipFile(archive(version)) as zipped:
            for member in zipped.infolist():
                Path(zipped.extract(member, folder)).chmod(0o755)
        nodes = [Node(Path(folder), name, java_options) for name in names]
        for node in nodes:
            stack.callback(node.kill)
        yield nodes


@contextlib.contextmanager
def single_node(java_options: str = BRIEF_LIFE) -> Iterator[str]:
    """The URL in ELASTICSEARCH_URL, or else that of a node that lives as long as the block."""
    if url := os.environ.get("ELASTICSEARCH_URL"):
        yield url
        return
    with own_node(java_options) as url:
        yield url


@contextlib.contextmanager
def own_node(java_options: str = BRIEF_LIFE, version: str = VERSION) -> Iterator[str]:
    with _installed("single", java_options=java_options, version=version) as (node,):
        node.settings |= {"discovery.type": "single-node", "xpack.security.enabled": "false"}
        node.start()
        node.wait(url := f"http://127.0.0.1:{node.port}", {}, wait_for_status="yellow")
        yield url


ROLES = """
publisher: {indices: [{names: ["news*"], privileges: [read, write, manage]}]}
searcher: {indices: [{names: ["news*"], privileges: [read, view_index_metadata]}]}
"""


class Cluster:
    """Two nodes with passwords and HTTPS. Only the first may be master, so the cluster outlives the second."""

    def __init__(self, first: Node, second: Node) -> None:
        self.first, self.second = first, second
        self.url, self.second_url = (f"https://127.0.0.1:{node.port}" for node in (first, second))
        self.certificate = first.config / "node.crt"

    def environ(self, user: str) -> dict[str, str]:
        return {
            "ELASTICSEARCH_USERNAME": user,
            "ELASTICSEARCH_PASSWORD": f"{user}-pässword",
            "ELASTICSEARCH_CA_CERTS": str(self.certificate),
        }

    def wait(self) -> None:
        self.second.wait(self.second_url, self.environ("admin"), wait_for_nodes="2", wait_for_status="green")


@contextlib.contextmanager
def secured_cluster() -> Iterator[Cluster]:
    with _installed("first", "second") as nodes:
        cluster, (key, certificate) = Cluster(*nodes), _self_signed()
        roles = {"admin": "superuser", "publisher": "publisher", "searcher": "searcher"}
        passwords = {user: cluster.environ(user)["ELASTICSEARCH_PASSWORD"] for user in roles}
        for node in nodes:
            (node.config / "node.key").write_bytes(key)
            (node.config / "node.crt").write_bytes(certificate)
            (node.config / "roles.yml").write_text(ROLES)
            (node.config / "users").write_text("".join(f"{user}:{_hashed(word)}\n" for user, word in passwords.items()))
            (node.config / "users_roles").write_text("".join(f"{role}:{user}\n" for user, role in roles.items()))
            node.settings |= {
                "discovery.seed_hosts": f"127.0.0.1:{cluster.first.transport_port}",
                "xpack.security.enabled": "true",
                "xpack.security.http.ssl.enabled": "true",
                "xpack.security.http.ssl.key": "node.key",
                "xpack.security.http.ssl.certificate": "node.crt",
            }
        cluster.first.settings["cluster.initial_master_nodes"] = cluster.first.name
        cluster.second.settings["node.roles"] = "data"
        for node in nodes:
            node.start()
        cluster.wait()
        yield cluster


def _hashed(password: str) -> str:
    """A line of the `users` file, without starting a JVM for each user."""
    salt = os.urandom(32)
    derived = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, 1000, 32)
    return f"{{PBKDF2}}1000${base64.b64encode(salt).decode()}${base64.b64encode(derived).decode()}"


def _self_signed() -> tuple[bytes, bytes]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test node"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private, certificate.public_bytes(pem)
