"""A certificate chain shaped like AWS's, and copies of each side's usual roots with its root added."""

import shutil
import ssl
import subprocess
from pathlib import Path

from tests.compat.parity.pair import RELEASED

SYSTEM_ROOTS = Path("/etc/ssl/certs")
BUNDLE = "ca-certificates.crt"
PYTHONPATH = str(Path(__file__).with_name("pythonpath"))

AUTHORITY = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,digitalSignature,keyCertSign,cRLSign"]
SERVER = [
    "basicConstraints=critical,CA:FALSE",
    "keyUsage=critical,digitalSignature,keyEncipherment",
    "extendedKeyUsage=serverAuth",
    "subjectAltName=IP:127.0.0.1",
]


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def issue(path: Path, extensions: list[str], issuer: Path | None = None) -> Path:
    """Writes a certificate to path, and its key beside it."""
    command: list[str | Path] = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "2"]
    command += ["-subj", f"/C=US/O=Benchmark/CN=Benchmark {path.stem}"]
    command += ["-out", path, "-keyout", path.with_suffix(".key")]
    if issuer:
        command += ["-CA", issuer, "-CAkey", issuer.with_suffix(".key")]
    for extension in extensions:
        command += ["-addext", extension]
    output(*command)
    return path


def copy_system_roots(directory: Path, root: Path) -> dict[str, str]:
    """Adds the root as update-ca-certificates would, but last, so that a search which stops early gains nothing."""
    shutil.copytree(SYSTEM_ROOTS, directory, symlinks=True)
    bundle = directory / BUNDLE
    bundle.unlink()  # if it is a link, writing to it would change the system's own
    bundle.write_text((SYSTEM_ROOTS / BUNDLE).read_text() + root.read_text())
    (directory / "zz_benchmark.pem").symlink_to(root)
    subject_hash = output("openssl", "x509", "-noout", "-subject_hash", "-in", root)
    (directory / f"{subject_hash}.0").symlink_to("zz_benchmark.pem")
    return {"SSL_CERT_FILE": str(bundle), "SSL_CERT_DIR": str(directory)}


def copy_botocore_roots(bundle: Path, root: Path) -> dict[str, str]:
    """For pythonpath/certifi.py. Not AWS_CA_BUNDLE, which our modules would use in place of the system's roots."""
    usual = output(RELEASED / "python", "-c", "from botocore.httpsession import where; print(where())")
    bundle.write_text(f"{Path(usual).read_text()}\n{root.read_text()}")
    return {"PYTHONPATH": PYTHONPATH, "BENCH_BOTOCORE_ROOTS": str(bundle)}


def make_trust(directory: Path) -> tuple[ssl.SSLContext, dict[str, str]]:
    """Returns the server's side of TLS, and the variables with which both sides trust it."""
    directory.mkdir()
    root = issue(directory / "root.pem", AUTHORITY)
    intermediate = issue(directory / "intermediate.pem", AUTHORITY, root)
    leaf = issue(directory / "leaf.pem", SERVER, intermediate)
    chain = directory / "chain.pem"
    chain.write_text(leaf.read_text() + intermediate.read_text())

    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(chain, leaf.with_suffix(".key"))
    server.set_alpn_protocols(["http/1.1"])
    return server, copy_system_roots(directory / "certs", root) | copy_botocore_roots(directory / "cacert.pem", root)
