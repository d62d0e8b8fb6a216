"""Builds and runs the services of a compose file with no container engine. It takes root.

buildah executes the Dockerfile. Each service runs from its image in namespaces of its own, on a
bridge that lies in one more. So this machine's network and cgroups stay as they are.
"""

import ctypes
import graphlib
import json
import os
import shutil
import signal
import socket
import socketserver
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import yaml

from support.paths import REPOSITORY
from support.waiting import eventually

CACHE = REPOSITORY / ".cache/images"
BASE = "debian:12-slim"
CLONE_NEWNET = 0x40000000
START_S, STOP_S = 300, 10
# The arguments are the root, the host's name, and pairs of a folder and where it appears.
ENTER = """
root=$1; hostname "$2"; shift 2
while [ "$1" != -- ]; do mount --bind "$1" "$root$2"; shift 2; done; shift
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
exec chroot "$@"
"""


def _run(*command):
    return subprocess.check_output([str(word) for word in command], text=True).strip()


def _buildah(*arguments):
    return _run("buildah", "--root", CACHE / "storage", "--runroot", CACHE / "run", *arguments)


def _make_base():
    if f"/{BASE}" in _buildah("images", "--format", "{{.Name}}:{{.Tag}}"):
        return
    shutil.rmtree(root := CACHE / "base", ignore_errors=True)
    _run(REPOSITORY / "tests/bare-root", "copy", root)
    container = _buildah("from", "scratch")
    _buildah("add", "--quiet", container, root, "/")
    _buildah("config", "--env", "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
    _buildah("commit", "--quiet", "--rm", container, BASE)
    shutil.rmtree(root)


def _build(folder, build):
    """Returns the image's name."""
    # Its own defaults may be over the hard limits.
    flags = ["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"]
    flags += ["--isolation=chroot", "--pull-never", "--layers", "--format=docker", "--quiet"]
    context, name = (folder / build["context"]).resolve(), f"waypost-{build['target']}"
    flags += ["--file", context / build["dockerfile"], "--target", build["target"]]
    _buildah("build", *flags, "--tag", name, context)
    return name


class Network:
    """A network namespace, which lasts as long as the process that holds it."""

    def __init__(self, stack):
        holder = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo && read line"]
        self._holder = stack.enter_context(subprocess.Popen(holder, stdin=-1, stdout=-1))
        assert self._holder.stdout.readline()
        self.pid = self._holder.pid
        self.path = f"/proc/{self.pid}/ns/net"

    def ip(self, *commands):
        for command in commands:
            _run("nsenter", f"--net={self.path}", "ip", *command.split())

    def connect(self, address):
        """The calling thread stays in the namespace."""
        with open(self.path) as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
        return socket.create_connection(address)


class Container:
    """Only its volumes outlast it, as after `docker compose down`."""

    def __init__(self, name, service, image, network, folder):
        self._service, self.log = service, folder / f"{name}.log"
        self._container = _buildah("from", "--pull-never", image)
        root = Path(_buildah("mount", self._container))
        config = json.loads(_buildah("inspect", "--type=image", image))["OCIv1"]["config"]
        mounts = []
        for volume, target in (each.split(":") for each in service.get("volumes", ())):
            # A new volume begins as the image's folder, with its owner.
            if not (folder / volume).exists():
                _run("cp", "--archive", f"{root}{target}", folder / volume)
            mounts += [folder / volume, target]
        shutil.copy(folder / "hosts", root / "etc/hosts")
        (root / "etc/resolv.conf").write_text("")
        variables = [*config["Env"], *map("=".join, service.get("environment", {}).items())]
        self._enter = [
            *("nsenter", f"--net={network.path}", "unshare", "--mount", "--uts", "--pid"),
            *("--fork", "--kill-child", "sh", "-ec", ENTER, "sh", root),
            *(service.get("hostname", name), *mounts, "--"),
            *(f"--userspec={service.get('user') or config.get('User') or 'root'}", root),
            *("env", "-i", f"--chdir={config.get('WorkingDir') or '/'}", *variables),
        ]
        with self.log.open("a") as log:
            command = [*self._enter, *service["command"]]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)

    def is_healthy(self):
        assert self._process.poll() is None, self.log.read_text()[-4000:]
        form, *command = self._service["healthcheck"]["test"]
        assert form == "CMD"
        return subprocess.run([*self._enter, *command], capture_output=True).returncode == 0

    def remove(self):
        pid = self._process.pid
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            os.kill(int(Path(f"/proc/{pid}/task/{pid}/children").read_text()), signal.SIGTERM)
            self._process.wait(STOP_S)
        self._process.kill()
        self._process.wait()
        _buildah("rm", self._container)


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class Project:
    def __init__(self, file, folder, stack):
        self._folder, self._stack = folder, stack
        self._services = yaml.safe_load(file.read_text())["services"]
        _make_base()
        self._images = {n: _build(file.parent, s["build"]) for n, s in self._services.items()}
        self._addresses = {name: f"10.0.0.{i}" for i, name in enumerate(self._services, 2)}
        hosts = {"localhost": "127.0.0.1"} | self._addresses
        (folder / "hosts").write_text("".join(f"{ip} {name}\n" for name, ip in hosts.items()))
        self._hub, self._networks = Network(stack), {}
        self._hub.ip(
            "link add hub type bridge", "address add 10.0.0.1/24 dev hub", "link set hub up"
        )
        for name, address in self._addresses.items():
            network = self._networks[name] = Network(stack)
            pair = f"link add name to-{name} type veth peer name eth0 netns {network.pid}"
            self._hub.ip(pair, f"link set to-{name} master hub up")
            network.ip(f"address add {address}/24 dev eth0", "link set eth0 up")

    @contextmanager
    def up(self):
        """Starts each service once those that it depends on are healthy. Gives the containers."""
        needs = {name: service.get("depends_on", ()) for name, service in self._services.items()}
        with ExitStack() as running:
            containers = {}
            for name in graphlib.TopologicalSorter(needs).static_order():
                parts = (self._services[name], self._images[name], self._networks[name])
                containers[name] = Container(name, *parts, self._folder)
                running.callback(containers[name].remove)
                eventually(containers[name].is_healthy, f"{name} is healthy", START_S)
            yield containers

    def publish(self, name):
        """Returns the URL of a free port on this machine that leads to the service's own."""
        (ports,) = self._services[name]["ports"]
        hub, address = self._hub, (self._addresses[name], int(ports.rpartition(":")[2]))

        class Forwarder(socketserver.BaseRequestHandler):
            def handle(self):
                with hub.connect(address) as inner:
                    threading.Thread(target=_copy, args=(self.request, inner), daemon=True).start()
                    _copy(inner, self.request)

        server = self._stack.enter_context(
            socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarder)
        )
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self._stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_address[1]}"
