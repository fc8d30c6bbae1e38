"""These sections measure how fast a packed app starts."""

import re
import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path

from apps import LONG_JOBS, App
from graphical import seconds_to_first_window, virtual_display
from measure import (
    Clock,
    Contender,
    Rows,
    Times,
    Word,
    medians,
    milliseconds,
    race,
    remove,
    run,
    run_once,
    wait_for_builders,
)
from servers import LOOPBACK, PORT, seconds_to_first_reply
from workbench import Workbench

COLUMNS = [
    "App",
    "jpackage",
    "`java -jar`",
    "rpack, warm",
    "As fast",
    "`--optimize startup`",
    "As fast",
    "First / jpackage",
]
LONG_JOB_COLUMNS = ["Job", "`java -jar`", "rpack, warm", "Time ratio", "`--optimize startup`", "Time ratio"]
NO_CACHE = {"RPACK_STARTUP_CACHE": "off"}
# A job counts as short if `java -jar` does it in less than this.
SHORT_JOB_SECONDS = 0.5


def seconds_to_exit(contender: Contender) -> float:
    return run_once(contender).seconds


def warmed_beside_java(bench: Workbench, app: App, job: Sequence[str], clock: Clock) -> dict[str, Contender]:
    """Packs the app with and without `--optimize startup`, and launches each once."""
    contenders = {}
    for name, options in {"warm": [], "optimized": ["--optimize", "startup"]}.items():
        remove(name)
        run(bench.rpack(app, name, *options))
        contenders[name] = Contender([Path(name, app.name, app.name).resolve(), *job])
        clock(contenders[name])
    class_path = ":".join(str(Path("warm", app.name, "lib", jar.name)) for jar in (app.jar, *app.class_path))
    start = ["-cp", class_path, app.main_class] if app.main_class else ["-jar", class_path]
    contenders["java"] = Contender([bench.jdk / "bin/java", *start, *job])
    return contenders


def measure_start(bench: Workbench, app: App, job: Sequence[str], clock: Clock) -> Times:
    remove("theirs")
    run(bench.jpackage(app, "theirs"))
    theirs = Contender([Path("theirs", app.name, "bin", app.name), *job])
    contenders = {"theirs": theirs, **warmed_beside_java(bench, app, job, clock)}
    # Short times scatter more, and cost less to repeat.
    is_quick = clock(theirs) < 2 * SHORT_JOB_SECONDS
    times = medians(contenders, clock, 3 * bench.rounds if is_quick else bench.rounds)

    empty_cache = Path("empty-cache").resolve()
    env = {"XDG_CACHE_HOME": str(empty_cache)}
    first_launch = Contender(contenders["warm"].command, env, before=lambda: remove(empty_cache))
    return times | medians({"first": first_launch, "theirs beside first": theirs}, clock, bench.rounds)


def start_row(name: str, times: Times) -> list[str]:
    row = [name, milliseconds(times["theirs"]), milliseconds(times["java"])]
    for ours in ("warm", "optimized"):
        row += [milliseconds(times[ours]), f"{times['theirs'] / times[ours]:.2f}x"]
    return [*row, f"{times['first'] / times['theirs beside first']:.2f}"]


def mean_speedup(jobs: list[Times], ours: str) -> str:
    return f"{statistics.geometric_mean(times['theirs'] / times[ours] for times in jobs):.2f}x"


def start_up(bench: Workbench) -> Rows:
    jobs_by_length: dict[str, list[Times]] = {"short": [], "long": []}
    for app in bench.apps.values():
        if app.job is None:
            continue
        times = measure_start(bench, app, app.job, seconds_to_exit)
        if app is not bench.hello:
            jobs_by_length["short" if times["java"] < SHORT_JOB_SECONDS else "long"].append(times)
        yield start_row(app.name, times)
    for length, jobs in jobs_by_length.items():
        if jobs:
            title = f"geometric mean of {len(jobs)} {length} jobs"
            yield [title, "", "", "", mean_speedup(jobs, "warm"), "", mean_speedup(jobs, "optimized"), ""]


def first_response(bench: Workbench) -> Rows:
    with virtual_display():
        times = measure_start(bench, bench.apps["swingset"], [], lambda app: seconds_to_first_window(app, "SwingSet"))
    yield start_row("swingset, first window", times)

    job = ["--bind-address", LOOPBACK, "--port", PORT]
    times = measure_start(
        bench, bench.apps["wiremock"], job, lambda app: seconds_to_first_reply(app, "/__admin/health")
    )
    yield start_row("wiremock, first reply", times)


def long_jobs(bench: Workbench) -> Rows:
    for name, job in LONG_JOBS.items():
        contenders = warmed_beside_java(bench, bench.apps[name], job, seconds_to_exit)
        # With C1 alone a job is so much slower that one run shows it.
        times = {"optimized": seconds_to_exit(contenders.pop("optimized"))}
        times |= medians(contenders, seconds_to_exit, bench.rounds)
        row = [name, milliseconds(times["java"])]
        for ours in ("warm", "optimized"):
            row += [milliseconds(times[ours]), f"{times[ours] / times['java']:.2f}"]
        yield row


def own_time(launcher: Word, env: dict[str, str], launches: int) -> str:
    """Measures the launcher's work up to creating the VM, less the loading of libjvm."""

    def seconds_until(step: str, trace: str) -> float:
        return int(re.findall(rf"(\d+) us\] {step}", trace)[0]) / 1e6

    times = []
    for _ in range(launches):
        trace = run([launcher], {**env, "_JAVA_LAUNCHER_DEBUG": "1"})
        loading_libjvm = seconds_until("loaded the JVM", trace) - seconds_until("loading ", trace)
        times.append(seconds_until("chose the options", trace) - loading_libjvm)
    return milliseconds(statistics.median(times))


def launcher(bench: Workbench) -> Rows:
    run(bench.rpack(bench.hello, "plain"))
    modules = re.findall(r'MODULES="(.*)"', Path("plain/hello/jre/release").read_text())[0].replace(" ", ",")
    run([bench.jdk / "bin/jlink", "--add-modules", modules, "--output", "jlinked"])
    start: list[Word] = ["-jar", Path("plain/hello/lib/hello.jar").resolve()]
    contenders = {
        "hello, our launcher": Contender(["plain/hello/hello"], NO_CACHE),
        "hello, our runtime's `bin/java`": Contender(["plain/hello/jre/bin/java", *start]),
        "hello, `bin/java` of jlink's runtime": Contender(["jlinked/bin/java", *start]),
    }
    for name, result in race(contenders, 40 * bench.rounds).items():
        yield [f"{name}, no cache", f"{result.seconds * 1000:.1f} ms"]
    launches = 5 * bench.rounds
    yield ["the launcher's own work, no cache", own_time("plain/hello/hello", NO_CACHE, launches)]

    Path("many").mkdir()
    for number in range(99):
        shutil.copy(bench.hello.jar, f"many/{number}.jar")
    run(bench.rpack(bench.hello, "hundred", "--class-path", "many/*"))
    run(["hundred/hello/hello"])
    wait_for_builders()
    yield ["the launcher's own work, checking the cache of 100 jars", own_time("hundred/hello/hello", {}, launches)]


def single(bench: Workbench) -> Rows:
    run(bench.rpack(bench.hello, "one", "--format", "dir,single"))
    single_file = next(Path("one").glob("hello-*"))
    empty_folder = Path("empty-data").resolve()
    never_unpacked = {**NO_CACHE, "XDG_DATA_HOME": str(empty_folder)}
    contenders = {
        "the folder": Contender(["one/hello/hello"], NO_CACHE),
        "single, later launches": Contender([single_file], NO_CACHE),
        "single, first launch": Contender([single_file], never_unpacked, before=lambda: remove(empty_folder)),
    }
    for name, result in race(contenders, 10 * bench.rounds).items():
        yield [name, f"{result.seconds * 1000:.1f} ms"]
