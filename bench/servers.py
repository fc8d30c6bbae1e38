"""Times servers, from their start until their first reply on the loopback interface."""

import http.client
import os
import socket
import subprocess
import tempfile
import time

from measure import Contender, wait_for_builders

LOOPBACK = "127.0.0.1"
PORT = "{port}"
"""In a server's command, this stands for the port that it is to listen on."""
POLL_SECONDS = 0.005
PATIENCE_SECONDS = 120


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def status_of_reply(port: int, path: str) -> int | None:
    """Returns None if nothing listens yet."""
    connection = http.client.HTTPConnection(LOOPBACK, port, timeout=PATIENCE_SECONDS)
    try:
        connection.request("GET", path)
        reply = connection.getresponse()
        reply.read()
        return reply.status
    except ConnectionError:
        return None
    finally:
        connection.close()


def seconds_to_first_reply(contender: Contender, path: str = "/") -> float:
    """Starts the server, waits until it has answered a request for `path` with 200, and stops it."""
    contender.before()
    port = free_port()
    words = [str(word).replace(PORT, str(port)) for word in contender.command]
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        server = subprocess.Popen(words, env={**os.environ, **contender.env}, stdout=output, stderr=output)
        try:
            while (status := status_of_reply(port, path)) is None:
                if server.poll() is not None or time.perf_counter() - started > PATIENCE_SECONDS:
                    break
                time.sleep(POLL_SECONDS)
            seconds = time.perf_counter() - started
        finally:
            server.terminate()
            server.wait()
        if status != http.HTTPStatus.OK:
            output.seek(0)
            raise SystemExit(f"{words} gave {status or 'no reply'} for {path}:\n{output.read().decode()}")
    wait_for_builders()
    return seconds
