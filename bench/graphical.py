"""Times graphical apps, from their start until their first window shows."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from measure import Contender, wait_for_builders

POLL_SECONDS = 0.01
PATIENCE_SECONDS = 60


@contextmanager
def virtual_display() -> Iterator[None]:
    """Runs an X server with no screen and no network port, which the programs that start meanwhile use."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x1024x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout is not None
        try:
            number = server.stdout.readline().strip()
            if not number:
                raise SystemExit("Xvfb did not start")
            os.environ["DISPLAY"] = f":{number}"
            yield
        finally:
            os.environ.pop("DISPLAY", None)
            server.terminate()


def is_showing(title: str) -> bool:
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    return subprocess.run(search, capture_output=True, check=False).returncode == 0


def seconds_to_first_window(contender: Contender, title: str) -> float:
    """Starts the app, waits for a window whose title holds `title`, and stops it."""
    contender.before()
    started = time.perf_counter()
    with subprocess.Popen(contender.command, env={**os.environ, **contender.env}, stdout=subprocess.DEVNULL) as app:
        try:
            while not is_showing(title):
                if app.poll() is not None or time.perf_counter() - started > PATIENCE_SECONDS:
                    raise SystemExit(f"{contender.command} showed no window")
                time.sleep(POLL_SECONDS)
            seconds = time.perf_counter() - started
        finally:
            app.terminate()
    wait_for_builders()
    return seconds
