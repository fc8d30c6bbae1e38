"""These sections measure how long packing takes, and how large its output is."""

import shutil
import statistics
import zipfile
from functools import partial
from pathlib import Path

from apps import App
from measure import Contender, Rows, duel, milliseconds, race, run, size_in_megabytes
from workbench import Workbench


def packing(bench: Workbench) -> Rows:
    speed_ratios = []
    size_ratios = []
    for app in bench.apps.values():
        ours, theirs = duel(bench.fresh_rpack(app), bench.fresh_jpackage(app), bench.rounds)
        our_size = size_in_megabytes(Path("ours", app.name, "jre"))
        their_size = size_in_megabytes(Path("theirs", app.name, "lib/runtime"))
        if app is not bench.hello:
            speed_ratios.append(theirs.seconds / ours.seconds)
            size_ratios.append(our_size / their_size)
        yield [
            f"{app.name} ({size_in_megabytes(bench.gathered_jars(app)):.1f} MB)",
            f"{milliseconds(ours.seconds)} / {milliseconds(theirs.seconds)}",
            f"{theirs.seconds / ours.seconds:.1f}x",
            f"{ours.peak_megabytes:.0f} / {theirs.peak_megabytes:.0f} MB",
            f"{our_size:.1f} / {their_size:.1f} MB",
            f"{our_size / their_size:.2f}",
        ]
    speed_ratio = statistics.geometric_mean(speed_ratios)
    size_ratio = statistics.geometric_mean(size_ratios)
    yield ["geometric mean of the real apps", "", f"{speed_ratio:.1f}x", "", "", f"{size_ratio:.2f}"]


def add_an_entry(jar: Path) -> None:
    with zipfile.ZipFile(jar, "a") as archive:
        archive.writestr(f"change-{len(archive.namelist())}", "")


def repacking(bench: Workbench) -> Rows:
    for name in ("hello", "vnu", "rhino", "h2"):
        original = bench.apps[name]
        jar = Path(shutil.copy(original.jar, f"changing-{name}.jar"))
        command = bench.rpack(App(name, jar, job=(), main_class=original.main_class), "again")
        run(command)
        repack = Contender(command, before=partial(add_an_entry, jar))
        ours, theirs = duel(repack, bench.fresh_jpackage(original), bench.rounds)
        yield [
            f"{name} ({size_in_megabytes(jar):.1f} MB)",
            milliseconds(ours.seconds),
            milliseconds(theirs.seconds),
            f"{theirs.seconds / ours.seconds:.0f}x",
        ]


def targets(bench: Workbench) -> Rows:
    jdk_names = {
        "linux-x64, JDK 21": ["linux-x64-21"],
        "windows-x64, JDK 21": ["windows-x64-21"],
        "linux-arm64, trimmed 25": ["linux-arm64-25"],
        "macos-arm64, trimmed 25": ["macos-arm64-25"],
        "linux-x64, windows-x64 and macos-arm64 in one run": ["linux-x64-21", "windows-x64-21", "macos-arm64-25"],
    }
    contenders = {}
    for title, names in jdk_names.items():
        first, *others = [bench.toolbox / "jdks" / name for name in names]
        more_jdks = [f"--jdk={jdk}" for jdk in others]
        contenders[title] = bench.fresh_rpack(bench.apps["wiremock"], *more_jdks, jdk=first)
    for title, result in race(contenders, bench.rounds).items():
        yield [title, milliseconds(result.seconds)]


def format_row(bench: Workbench, app: App, our_format: str, their_format: str, rounds: int) -> list[str]:
    ours, theirs = duel(bench.fresh_rpack(app, "--format", our_format), bench.fresh_jpackage(app, their_format), rounds)
    title = f"{app.name}, {our_format}"
    if their_format != our_format:
        title += " (jpackage: a folder)"
    return [
        title,
        f"{ours.seconds:.2f} / {theirs.seconds:.2f} s",
        f"{theirs.seconds / ours.seconds:.1f}x",
        f"{size_in_megabytes(Path('ours')):.1f} / {size_in_megabytes(Path('theirs')):.1f} MB",
    ]


def formats(bench: Workbench) -> Rows:
    # jpackage is slow here, and slowest for a deb, so these get fewer rounds.
    rounds = min(3, bench.rounds)
    apps = [bench.hello, bench.apps["wiremock"]]
    for app in apps:
        yield format_row(bench, app, "deb", "deb", rounds=1)
    for app in apps:
        yield format_row(bench, app, "rpm", "rpm", rounds)
    yield format_row(bench, bench.hello, "single", "app-image", rounds)
