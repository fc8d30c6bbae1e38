"""Times whole processes, side by side."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Word = str | Path
Rows = Iterator[list[str]]


@dataclass
class Contender:
    command: Sequence[Word]
    env: Mapping[str, str] = field(default_factory=dict)
    before: Callable[[], object] = lambda: None
    """This runs before each run, off the clock."""


@dataclass
class Result:
    seconds: float
    peak_megabytes: float


Clock = Callable[[Contender], float]
"""It starts an app, and returns the seconds until the app has done what counts."""
Times = dict[str, float]


def run(command: Sequence[Word], env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def wait_for_builders() -> None:
    """A packed app builds its class archive in the background, which must not slow the next contender."""

    def is_builder(process: Path) -> bool:
        try:
            return b"_RPACK_TASK=" in (process / "environ").read_bytes()
        except OSError:
            return False

    while any(is_builder(process) for process in Path("/proc").glob("[0-9]*")):
        time.sleep(0.05)


def run_once(contender: Contender) -> Result:
    contender.before()
    words = [str(word) for word in contender.command]
    with tempfile.TemporaryFile() as output:
        streams = [(os.POSIX_SPAWN_DUP2, output.fileno(), stream) for stream in (1, 2)]
        env = {**os.environ, **contender.env}
        started = time.perf_counter()
        process_id = os.posix_spawn(words[0], words, env, file_actions=streams)
        _, status, usage = os.wait4(process_id, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            output.seek(0)
            raise SystemExit(f"{words} failed:\n{output.read().decode()}")
    wait_for_builders()
    return Result(seconds, usage.ru_maxrss * 1024 / 1e6)


def race(contenders: Mapping[str, Contender], rounds: int) -> dict[str, Result]:
    """Runs all in turn, `rounds` times over, and returns each one's medians."""
    runs: dict[str, list[Result]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            runs[name].append(run_once(contender))
    return {name: median(results) for name, results in runs.items()}


def medians(contenders: dict[str, Contender], clock: Clock, rounds: int) -> Times:
    laps = [{name: clock(contender) for name, contender in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(lap[name] for lap in laps) for name in contenders}


def duel(ours: Contender, theirs: Contender, rounds: int) -> tuple[Result, Result]:
    """Races two, and returns their results in the same order."""
    results = race({"ours": ours, "theirs": theirs}, rounds)
    return results["ours"], results["theirs"]


def median(results: Sequence[Result]) -> Result:
    return Result(
        statistics.median(result.seconds for result in results),
        statistics.median(result.peak_megabytes for result in results),
    )


def remove(folder: str | Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def size_in_megabytes(path: Path) -> float:
    files = [path] if path.is_file() else [file for file in path.rglob("*") if not file.is_dir()]
    return sum(file.lstat().st_size for file in files) / 1e6


def milliseconds(seconds: float) -> str:
    """A time that would round to a single digit gets two decimals."""
    value = seconds * 1000
    return f"{value:.0f} ms" if value >= 9.5 else f"{value:.2f} ms"
