"""SeaweedFS from conda-forge, as an S3 server that checks signatures."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from tools.environments import conda_environment
from tools.servers.process import LOOPBACK, Process, accepts_connections, free_ports, scratch_folder

ACCESS_KEY = "rowferry"
REGION = "us-east-1"


@dataclass(frozen=True)
class Store:
    port: int
    secret_key: str
    process: Process

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def env(self) -> dict[str, str]:
        """Points a client at this server, and away from AWS and the user's own settings."""
        return {**_login(self.secret_key), "AWS_ENDPOINT_URL_S3": self.url}

    def wait_until_ready(self) -> None:
        self.process.wait_until(lambda: accepts_connections(self.port))


def _login(secret_key: str) -> dict[str, str]:
    return {
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": secret_key,
        "AWS_SESSION_TOKEN": "",
        "AWS_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": "/dev/null",
        "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
        "no_proxy": LOOPBACK,
    }


@contextlib.contextmanager
def start(secret_key: str | None = None) -> Iterator[Store]:
    """The access key and, from `./dev server`, the secret key are both "rowferry"."""
    weed = conda_environment("seaweedfs", ["seaweedfs"]) / "bin/weed"
    secret_key = secret_key or ACCESS_KEY
    roles = ("s3", "master", "volume", "filer")
    names = [f"{role}.port{kind}" for role in roles for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    with scratch_folder("s3") as folder:
        settings = {
            **ports,
            "dir": folder,
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "s3": "true",
            "s3.port.iceberg": 0,
            "s3.localSocket": folder / "s3.socket",
            "filer.localSocket": folder / "filer.socket",
            "master.telemetry": "false",
            "master.electionTimeout": "500ms",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 50,
            "volume.minFreeSpace": 0,
        }
        command = [str(weed), "server", *(f"-{name}={value}" for name, value in settings.items())]
        with Process(command, folder / "server.log", _login(secret_key)) as process:
            store = Store(ports["s3.port"], secret_key, process)
            store.wait_until_ready()
            yield store
