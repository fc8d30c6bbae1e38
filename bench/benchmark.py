"""Measures rpack beside jpackage on the same JDK, and prints Markdown tables. Run it with scripts/bench."""

import argparse
import os
import re
import shutil
import statistics
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from apps import JOB_FILES, App, real_apps
from measure import Contender, Word, print_table, race, remove, run, size_in_megabytes, wait_for_builders

PROJECT = Path(__file__).resolve().parent.parent
NO_CACHE = {"RPACK_STARTUP_CACHE": "off"}
SHORT_JOB = 0.5
Rows = Iterator[list[str]]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.0095 else f"{seconds * 1000:.2f} ms"


class Benchmark:
    def __init__(self, jdk: Path, toolbox: Path, rounds: int) -> None:
        self.jdk, self.toolbox, self.rounds = jdk, toolbox, rounds
        for name, text in JOB_FILES.items():
            Path(name).write_text(text)
        run([jdk / "bin/javac", "--release", "17", "-d", "classes", PROJECT / "examples/hello/Hello.java"])
        run([jdk / "bin/jar", "cfe", "hello.jar", "Hello", "-C", "classes", "."])
        self.hello = App("hello", Path("hello.jar").resolve(), ())
        self.apps = real_apps(toolbox)

    def rpack(self, app: App, output: str, *more: Word, jdk: Path | None = None) -> list[Word]:
        main_class = ["--main-class", app.main_class] if app.main_class else []
        class_path = [f"--class-path={jar}" for jar in app.class_path]
        rpack = PROJECT / "target/release/rpack"
        return [
            rpack,
            app.jar,
            "--name",
            app.name,
            "--jdk",
            jdk or self.jdk,
            "-o",
            output,
            *main_class,
            *class_path,
            *more,
        ]

    def jpackage(self, app: App, output: str, kind: str = "app-image") -> list[Word]:
        """jpackage cannot gather a class path, so it is given the jars that rpack gathered."""
        jars = Path("input", app.name)
        if not jars.exists():
            run(self.rpack(app, "gathered"))
            shutil.copytree(Path("gathered", app.name, "lib"), jars, ignore=shutil.ignore_patterns("rpack"))
            remove(Path("gathered"))()
        main_class = ["--main-class", app.main_class] if app.main_class else []
        where: list[Word] = ["--input", jars, "--main-jar", app.jar.name, "--dest", output]
        return [self.jdk / "bin/jpackage", "--type", kind, "--name", app.name, *where, *main_class]

    def packing(self) -> Rows:
        speeds, sizes = [], []
        for app in [self.hello, *self.apps]:
            results = race(
                {
                    "ours": Contender(self.rpack(app, "ours"), before=remove(Path("ours"))),
                    "theirs": Contender(self.jpackage(app, "theirs"), before=remove(Path("theirs"))),
                },
                self.rounds,
            )
            ours, theirs = results["ours"], results["theirs"]
            size = size_in_megabytes(Path("ours", app.name, "jre"))
            their_size = size_in_megabytes(Path("theirs", app.name, "lib/runtime"))
            if app is not self.hello:
                speeds.append(theirs.seconds / ours.seconds)
                sizes.append(size / their_size)
            yield [
                f"{app.name} ({size_in_megabytes(Path('input', app.name)):.1f} MB)",
                f"{ms(ours.seconds)} / {ms(theirs.seconds)}",
                f"{theirs.seconds / ours.seconds:.1f}x",
                f"{ours.megabytes:.0f} / {theirs.megabytes:.0f} MB",
                f"{size:.1f} / {their_size:.1f} MB",
                f"{size / their_size:.2f}",
            ]
        speed, size = statistics.geometric_mean(speeds), statistics.geometric_mean(sizes)
        yield ["geometric mean of the real apps", "", f"{speed:.1f}x", "", "", f"{size:.2f}"]

    def repacking(self) -> Rows:
        for original in [self.hello, *(app for app in self.apps if app.name in ("rhino", "h2", "vnu"))]:
            app = App(
                original.name, Path(shutil.copy(original.jar, f"changing-{original.name}.jar")), (), original.main_class
            )

            def change_jar(jar: Path = app.jar) -> None:
                with zipfile.ZipFile(jar, "a") as archive:
                    archive.writestr(f"change-{len(archive.namelist())}", "")

            run(self.rpack(app, "again"))
            results = race(
                {
                    "ours": Contender(self.rpack(app, "again"), before=change_jar),
                    "theirs": Contender(self.jpackage(original, "theirs"), before=remove(Path("theirs"))),
                },
                self.rounds,
            )
            ours, theirs = results["ours"].seconds, results["theirs"].seconds
            yield [f"{app.name} ({size_in_megabytes(app.jar):.1f} MB)", ms(ours), ms(theirs), f"{theirs / ours:.0f}x"]

    def hand_made(self, app: App, start: list[Word]) -> dict[str, Contender]:
        """The archives that an expert would try, for the full JDK."""
        java, class_path = self.jdk / "bin/java", ["-cp", str(start[1])]
        run([java, "-Xshare:off", "-XX:DumpLoadedClassList=list", *start])
        dump = ["-Xshare:dump", "-XX:SharedClassListFile=list", *class_path]
        run([java, *dump, "-XX:SharedArchiveFile=static.jsa"])
        options = ["-XX:SharedArchiveFile=static.jsa"]
        if "AOTCacheOutput" in run([java, "-XX:+PrintFlagsFinal", "--version"]):
            run([java, *dump, "-XX:+AOTClassLinking", "-XX:SharedArchiveFile=linked.jsa"])
            run([java, "-XX:AOTCacheOutput=app.aot", *start])
            options += ["-XX:SharedArchiveFile=linked.jsa", "-XX:AOTCache=app.aot"]
        return {f"{app.name} {option}": Contender([java, option, *start]) for option in options}

    def start_up(self) -> Rows:
        ratios: dict[bool, list[float]] = {True: [], False: []}
        for app in [self.hello, *self.apps]:
            if app.job is None:
                continue
            remove(Path("theirs"))()
            run(self.jpackage(app, "theirs"))
            run(self.rpack(app, "start"))
            ours: list[Word] = [Path("start", app.name, app.name).resolve(), *app.job]
            jars = ":".join(
                str(Path("start", app.name, "lib", jar.name).resolve()) for jar in (app.jar, *app.class_path)
            )
            start: list[Word] = ["-cp", jars, app.main_class, *app.job] if app.main_class else ["-jar", jars, *app.job]
            run(ours)
            wait_for_builders()
            archives = self.hand_made(app, start)
            empty_cache = Path("empty-cache").resolve()
            contenders = {
                "warm": Contender(ours),
                "theirs": Contender([Path("theirs", app.name, "bin", app.name), *app.job]),
                "java": Contender([self.jdk / "bin/java", *start]),
                **archives,
            }
            times = {name: result.seconds for name, result in race(contenders, 3 * self.rounds).items()}
            first_launch = Contender(ours, {"XDG_CACHE_HOME": str(empty_cache)}, remove(empty_cache))
            first = race({"ours": first_launch, "theirs": contenders["theirs"]}, self.rounds)
            ratio = times["theirs"] / times["warm"]
            if app is not self.hello:
                ratios[times["java"] < SHORT_JOB].append(ratio)
            yield [
                app.name,
                *(ms(times[name]) for name in ("theirs", "java", "warm")),
                f"{ratio:.2f}x",
                f"{times['warm'] / min(times[name] for name in archives):.2f}",
                f"{first['ours'].seconds / first['theirs'].seconds:.2f}",
            ]
            remove(Path("start"))()
        for is_short, kind in ((True, "short"), (False, "long")):
            if ratios[is_short]:
                mean = f"{statistics.geometric_mean(ratios[is_short]):.2f}x"
                yield [f"geometric mean of {len(ratios[is_short])} {kind} jobs", "", "", "", mean, "", ""]

    def own_time(self, launcher: Word, env: dict[str, str]) -> float:
        """The launcher's work up to creating the VM, less the loading of libjvm."""

        def of_one_launch() -> float:
            trace = run([launcher], {**env, "_JAVA_LAUNCHER_DEBUG": "1"})
            steps = ("loading ", "loaded the JVM", "chose the options")
            loading, loaded, chosen = (int(re.findall(rf"(\d+) us\] {step}", trace)[0]) for step in steps)
            return (loading + chosen - loaded) / 1e6

        return statistics.median(of_one_launch() for _ in range(5 * self.rounds))

    def launcher(self) -> Rows:
        run(self.rpack(self.hello, "plain"))
        modules = re.findall(r'MODULES="(.*)"', Path("plain/hello/jre/release").read_text())[0].replace(" ", ",")
        run([self.jdk / "bin/jlink", "--add-modules", modules, "--output", "jlinked"])
        start: list[Word] = ["-jar", Path("plain/hello/lib/hello.jar").resolve()]
        contenders = {
            "hello, our launcher": Contender(["plain/hello/hello"], NO_CACHE),
            "hello, our runtime's `bin/java`": Contender(["plain/hello/jre/bin/java", *start]),
            "hello, `bin/java` of jlink's runtime": Contender(["jlinked/bin/java", *start]),
        }
        for name, result in race(contenders, 40 * self.rounds).items():
            yield [f"{name}, no cache", f"{result.seconds * 1000:.1f} ms"]
        yield ["the launcher's own work, no cache", ms(self.own_time("plain/hello/hello", NO_CACHE))]

        Path("many").mkdir()
        for number in range(99):
            shutil.copy(self.hello.jar, f"many/{number}.jar")
        run(self.rpack(self.hello, "hundred", "--class-path", "many/*"))
        run(["hundred/hello/hello"])
        wait_for_builders()
        yield [
            "the launcher's own work, checking the cache of 100 jars",
            ms(self.own_time("hundred/hello/hello", {})),
        ]

    def targets(self) -> Rows:
        app, jdks = next(app for app in self.apps if app.name == "wiremock"), self.toolbox / "jdks"
        sets = {
            "linux-x64, JDK 21": ["linux-x64-21"],
            "windows-x64, JDK 21": ["windows-x64-21"],
            "linux-arm64, trimmed 25": ["linux-arm64-25"],
            "macos-arm64, trimmed 25": ["macos-arm64-25"],
            "linux-x64, windows-x64 and macos-arm64 in one run": ["linux-x64-21", "windows-x64-21", "macos-arm64-25"],
        }
        contenders = {
            name: Contender(
                self.rpack(app, "cross", *(f"--jdk={jdks / other}" for other in others), jdk=jdks / first),
                before=remove(Path("cross")),
            )
            for name, (first, *others) in sets.items()
        }
        for name, result in race(contenders, self.rounds).items():
            yield [name, ms(result.seconds)]

    def formats(self) -> Rows:
        wiremock = next(app for app in self.apps if app.name == "wiremock")
        cases = [(app, kind, kind) for kind in ("deb", "rpm") for app in (self.hello, wiremock)]
        for app, ours, theirs in [*cases, (self.hello, "single", "app-image")]:
            results = race(
                {
                    "ours": Contender(self.rpack(app, "ours", "--format", ours), before=remove(Path("ours"))),
                    "theirs": Contender(self.jpackage(app, "theirs", theirs), before=remove(Path("theirs"))),
                },
                1 if theirs == "deb" else min(3, self.rounds),
            )
            yield [
                f"{app.name}, {ours}" + ("" if ours == theirs else " (jpackage: a folder)"),
                f"{results['ours'].seconds:.2f} / {results['theirs'].seconds:.2f} s",
                f"{results['theirs'].seconds / results['ours'].seconds:.1f}x",
                f"{size_in_megabytes(Path('ours')):.1f} / {size_in_megabytes(Path('theirs')):.1f} MB",
            ]

    def single(self) -> Rows:
        run(self.rpack(self.hello, "one", "--format", "dir,single"))
        single, empty_folder = next(Path("one").glob("hello-*")), Path("empty-data").resolve()
        contenders = {
            "the folder": Contender(["one/hello/hello"], NO_CACHE),
            "single, later launches": Contender([single], NO_CACHE),
            "single, first launch": Contender(
                [single], {**NO_CACHE, "XDG_DATA_HOME": str(empty_folder)}, remove(empty_folder)
            ),
        }
        for name, result in race(contenders, 10 * self.rounds).items():
            yield [name, f"{result.seconds * 1000:.1f} ms"]


SECTIONS = {
    "packing": ("Packing", ["App", "rpack / jpackage", "As fast", "Peak memory", "Runtime", "Size ratio"]),
    "repacking": ("Repacking after the jar changed", ["App", "rpack", "jpackage", "As fast"]),
    "start_up": (
        "Start-up",
        ["App", "jpackage", "`java -jar`", "rpack, warm", "As fast", "Warm / best archive", "First / jpackage"],
    ),
    "launcher": ("The launcher", ["What", "Time"]),
    "targets": ("Targets (WireMock)", ["Target", "Time"]),
    "formats": ("Formats", ["Output", "rpack / jpackage", "As fast", "Size"]),
    "single": ("Starting a single file (hello, no start-up cache)", ["What", "Time"]),
}


def main() -> None:
    toolbox = Path(os.environ["RPACK_TOOLBOX"])
    default_jdk = next(Path("/usr/lib/jvm").glob("temurin-25*"), toolbox / "jdks/linux-x64-21")
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--jdk", type=Path, default=default_jdk, help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")

    jdk = options.jdk.resolve()
    print(run([jdk / "bin/java", "--version"]).splitlines()[1], f"on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory(prefix="rpack-bench-") as folder:
        os.chdir(folder)
        os.environ.pop("CI", None)
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        os.environ["XDG_DATA_HOME"] = f"{folder}/data"
        benchmark = Benchmark(jdk, toolbox, options.rounds)
        for section in options.sections or SECTIONS:
            print_table(*SECTIONS[section], getattr(benchmark, section)())


if __name__ == "__main__":
    main()
