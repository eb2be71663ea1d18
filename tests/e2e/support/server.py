"""The server of examples/server, on loopback."""

import contextlib
import os
import socket
import subprocess
import threading
import time

from harness import CHECKOUT, PREFIX

SOURCES = CHECKOUT / "examples" / "server"
PATIENCE = 60


def build_server(work):
    plugins = [
        work.compile(SOURCES / f"{name}.c", output=f"lib{name}.so")
        for name in ("primes", "collatz")
    ]
    return [
        work.compile(SOURCES / "server.c", output="server", flags=[f"-I{PREFIX}/include"]),
        *plugins,
    ]


def eventually(look):
    """The first true result of look()."""
    deadline = time.monotonic() + PATIENCE
    while not (result := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Server(contextlib.AbstractContextManager):
    def __init__(self, work, command, env=None):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("ARCPROF_")}
        self.process = subprocess.Popen(
            command, cwd=work.folder, env=inherited | (env or {}), stdout=subprocess.PIPE
        )
        self.pid = self.process.pid
        self.port = int(self.process.stdout.readline())
        (self.file,) = work.profiles.glob(f"*-{self.pid}-*.arcprof")

    def __exit__(self, *error):
        self.process.kill()
        self.process.communicate()

    def ask(self, *requests):
        """The answers, over one connection. An iterable of requests may stand for each."""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            replies = connection.makefile()
            answers = []
            for group in requests:
                for request in [group] if isinstance(group, str) else group:
                    connection.sendall(request.encode() + b"\n")
                    answers.append(replies.readline().strip())
            return answers

    def quit(self):
        self.ask("quit 0")
        assert self.process.wait(PATIENCE) == 0

    @contextlib.contextmanager
    def under_load(self):
        """One client for each plugin, for a bounded time."""
        done = threading.Event()
        deadline = time.monotonic() + PATIENCE

        def repeat(request):
            while not done.wait(0.005) and time.monotonic() < deadline:
                yield request

        clients = [
            threading.Thread(target=self.ask, args=[repeat(request)])
            for request in ("primes 20000", "collatz 1000")
        ]
        for client in clients:
            client.start()
        try:
            yield
        finally:
            done.set()
            for client in clients:
                client.join()
