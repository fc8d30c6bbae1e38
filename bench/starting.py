"""These sections measure how fast a packed app starts."""

import re
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path

from apps import App
from measure import Contender, Rows, Word, duel, milliseconds, race, remove, run, wait_for_builders
from workbench import Workbench

NO_CACHE = {"RPACK_STARTUP_CACHE": "off"}
# A job counts as short if `java -jar` does it in less than this.
SHORT_JOB_SECONDS = 0.5


@dataclass
class StartTimes:
    """All but the ratio are in seconds."""

    jpackage: float
    java: float
    warm: float
    best_class_archive: float
    first_launch_ratio: float


def with_class_archives(jdk: Path, class_path: str, start: list[Word]) -> dict[str, Contender]:
    """Makes the class archives that an expert would try for the full JDK, and returns a launch with each."""
    java = jdk / "bin/java"
    run([java, "-Xshare:off", "-XX:DumpLoadedClassList=list", *start])
    dump = ["-Xshare:dump", "-XX:SharedClassListFile=list", "-cp", class_path]
    run([java, *dump, "-XX:SharedArchiveFile=static.jsa"])
    options = ["-XX:SharedArchiveFile=static.jsa"]
    if "AOTCacheOutput" in run([java, "-XX:+PrintFlagsFinal", "--version"]):
        run([java, *dump, "-XX:+AOTClassLinking", "-XX:SharedArchiveFile=linked.jsa"])
        run([java, "-XX:AOTCacheOutput=app.aot", *start])
        options += ["-XX:SharedArchiveFile=linked.jsa", "-XX:AOTCache=app.aot"]
    return {option: Contender([java, option, *start]) for option in options}


def measure_start(bench: Workbench, app: App, job: tuple[str, ...]) -> StartTimes:
    remove("theirs")
    run(bench.jpackage(app, "theirs"))
    theirs = Contender([Path("theirs", app.name, "bin", app.name), *job])

    run(bench.rpack(app, "start"))
    app_home = Path("start", app.name).resolve()
    ours = Contender([app_home / app.name, *job])
    run(ours.command)
    wait_for_builders()

    class_path = ":".join(str(app_home / "lib" / jar.name) for jar in (app.jar, *app.class_path))
    start: list[Word] = ["-cp", class_path, app.main_class, *job] if app.main_class else ["-jar", class_path, *job]
    java = Contender([bench.jdk / "bin/java", *start])
    class_archives = with_class_archives(bench.jdk, class_path, start)
    results = race({"warm": ours, "theirs": theirs, "java": java, **class_archives}, 3 * bench.rounds)

    empty_cache = Path("empty-cache").resolve()
    first_launch = Contender(ours.command, {"XDG_CACHE_HOME": str(empty_cache)}, before=lambda: remove(empty_cache))
    our_first, their_first = duel(first_launch, theirs, bench.rounds)
    remove("start")
    return StartTimes(
        jpackage=results["theirs"].seconds,
        java=results["java"].seconds,
        warm=results["warm"].seconds,
        best_class_archive=min(results[name].seconds for name in class_archives),
        first_launch_ratio=our_first.seconds / their_first.seconds,
    )


def start_up(bench: Workbench) -> Rows:
    ratios_by_length: dict[str, list[float]] = {"short": [], "long": []}
    for app in bench.apps.values():
        if app.job is None:
            continue
        times = measure_start(bench, app, app.job)
        ratio = times.jpackage / times.warm
        if app is not bench.hello:
            ratios_by_length["short" if times.java < SHORT_JOB_SECONDS else "long"].append(ratio)
        yield [
            app.name,
            milliseconds(times.jpackage),
            milliseconds(times.java),
            milliseconds(times.warm),
            f"{ratio:.2f}x",
            f"{times.warm / times.best_class_archive:.2f}",
            f"{times.first_launch_ratio:.2f}",
        ]
    for length, ratios in ratios_by_length.items():
        if ratios:
            mean = f"{statistics.geometric_mean(ratios):.2f}x"
            yield [f"geometric mean of {len(ratios)} {length} jobs", "", "", "", mean, "", ""]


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
