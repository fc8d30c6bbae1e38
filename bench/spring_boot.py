"""This section measures how soon a Spring Boot web app answers."""

import shutil
from pathlib import Path

from apps import App, spring_boot_apps
from measure import Contender, Rows, medians, milliseconds, remove, run
from servers import LOOPBACK, PORT, seconds_to_first_reply
from workbench import Workbench

COLUMNS = ["App", "jpackage", "`java -jar`", "rpack, first", "rpack, warm", "As fast", "`--keep-nested-jars`, warm"]
SERVER_OPTIONS = [f"--server.address={LOOPBACK}", f"--server.port={PORT}"]


def warmed_launcher(bench: Workbench, app: App, output: str, *options: str) -> Contender:
    """Packs the app, and launches it once."""
    run(bench.rpack(app, output, *options))
    launcher = Contender([Path(output, app.name, app.name).resolve(), *SERVER_OPTIONS])
    seconds_to_first_reply(launcher)
    return launcher


def jpackages_launcher(bench: Workbench, app: App) -> Contender:
    """jpackage is given the jar as it was built, and no options."""
    jars = Path("input", app.name)
    jars.mkdir(parents=True, exist_ok=True)
    shutil.copy(app.jar, jars)
    remove("theirs")
    run(bench.jpackage(app, "theirs"))
    return Contender([Path("theirs", app.name, "bin", app.name), *SERVER_OPTIONS])


def first_reply_row(bench: Workbench, app: App) -> list[str]:
    warm = warmed_launcher(bench, app, "unpacked")
    empty_cache = Path("empty-cache").resolve()
    contenders = {
        "theirs": jpackages_launcher(bench, app),
        "java": Contender([bench.jdk / "bin/java", "-jar", app.jar, *SERVER_OPTIONS]),
        "first": Contender(warm.command, {"XDG_CACHE_HOME": str(empty_cache)}, before=lambda: remove(empty_cache)),
        "warm": warm,
        "nested": warmed_launcher(bench, app, "nested", "--keep-nested-jars"),
    }
    seconds = medians(contenders, seconds_to_first_reply, bench.rounds)
    remove("unpacked")
    remove("nested")
    times = [milliseconds(seconds[name]) for name in ("theirs", "java", "first", "warm")]
    return [app.name, *times, f"{seconds['theirs'] / seconds['warm']:.2f}x", milliseconds(seconds["nested"])]


def first_reply(bench: Workbench) -> Rows:
    for app in spring_boot_apps(bench.toolbox):
        yield first_reply_row(bench, app)
