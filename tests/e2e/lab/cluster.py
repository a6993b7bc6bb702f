"""A real etcd and kube-apiserver that, like EKS, ask a webhook about every token."""

import base64
import json
import ssl
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .audit_log import POLICY, AuditLog
from .kubeconfig import kubeconfig
from .processes import started
from .programs import program
from .server import serve
from .token_check import Webhook

URL = "https://127.0.0.1:6443"
STARTUP_LIMIT = 180  # seconds

_CERTIFICATE = """
    openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout tls.key -out tls.crt
    -subj /CN=lab/O=system:masters -addext subjectAltName=IP:127.0.0.1
"""
_FLAGS = {
    "etcd": """
        --data-dir=etcd
        --listen-client-urls=http://127.0.0.1:2379
        --advertise-client-urls=http://127.0.0.1:2379
        --listen-peer-urls=http://127.0.0.1:2380
    """,
    "kube-apiserver": """
        --etcd-servers=http://127.0.0.1:2379
        --bind-address=127.0.0.1
        --advertise-address=127.0.0.1
        --secure-port=6443
        --endpoint-reconciler-type=none
        --service-cluster-ip-range=10.100.0.0/16
        --tls-cert-file=tls.crt
        --tls-private-key-file=tls.key
        --client-ca-file=tls.crt
        --service-account-key-file=tls.key
        --service-account-signing-key-file=tls.key
        --service-account-issuer=lab
        --authorization-mode=RBAC
        --authentication-token-webhook-config-file=webhook.json
        --authentication-token-webhook-cache-ttl=0s
        --audit-policy-file=audit-policy.json
        --audit-log-path=audit.json
    """,
}


@dataclass(frozen=True)
class Cluster:
    url: str
    ca: str  # base64, as EKS gives it; also an administrator's client certificate
    private_key: str
    tls: ssl.SSLContext  # for other servers with the same certificate
    webhook: Webhook
    audit_log: AuditLog


@contextmanager
def running_cluster(directory: Path) -> Iterator[Cluster]:
    subprocess.run(_CERTIFICATE.split(), cwd=directory, check=True, capture_output=True)
    certificate, key = directory / "tls.crt", directory / "tls.key"
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    ca = base64.b64encode(certificate.read_bytes()).decode()
    cluster = Cluster(URL, ca, key.read_text(), tls, Webhook(), AuditLog(directory / "audit.json"))
    (directory / "audit-policy.json").write_text(json.dumps(POLICY))
    cluster.audit_log.path.touch()

    with ExitStack() as stack:
        webhook_url = stack.enter_context(serve(cluster.webhook, tls))
        (directory / "webhook.json").write_text(kubeconfig(webhook_url, cluster.ca))
        processes = [
            stack.enter_context(started([program(name), *flags.split()], directory, {}, directory / f"{name}.log"))
            for name, flags in _FLAGS.items()
        ]
        if not _becomes_ready(certificate, processes):
            logs = "\n".join(log.read_text()[-2000:] for log in directory.glob("*.log"))
            raise RuntimeError(f"the cluster did not start:\n{logs}")
        yield cluster


def _becomes_ready(certificate: Path, processes: list[subprocess.Popen]) -> bool:
    client = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate)),
    )
    deadline = time.monotonic() + STARTUP_LIMIT
    while time.monotonic() < deadline and all(process.poll() is None for process in processes):
        with suppress(OSError), client.open(f"{URL}/readyz", timeout=5):
            return True
        time.sleep(0.3)
    return False
