"""Sets up the working folder, and spells the commands of rpack and jpackage."""

import shutil
from pathlib import Path

from apps import JOB_FILES, App, real_apps
from measure import Contender, Word, remove, run

PROJECT = Path(__file__).resolve().parent.parent


class Workbench:
    """Every section of the benchmark gets this. Its paths are relative to the working folder."""

    def __init__(self, jdk: Path, toolbox: Path, rounds: int) -> None:
        self.jdk = jdk
        self.toolbox = toolbox
        self.rounds = rounds
        for name, text in JOB_FILES.items():
            Path(name).write_text(text)
        run([jdk / "bin/javac", "--release", "17", "-d", "classes", PROJECT / "examples/hello/Hello.java"])
        run([jdk / "bin/jar", "cfe", "hello.jar", "Hello", "-C", "classes", "."])
        self.hello = App("hello", Path("hello.jar").resolve(), job=())
        self.apps = {app.name: app for app in [self.hello, *real_apps(toolbox)]}

    def rpack(self, app: App, output: str, *more: Word, jdk: Path | None = None) -> list[Word]:
        command: list[Word] = [PROJECT / "target/release/rpack", app.jar, "--name", app.name]
        command += ["--jdk", jdk or self.jdk, "-o", output]
        if app.main_class:
            command += ["--main-class", app.main_class]
        command += [f"--class-path={jar}" for jar in app.class_path]
        return [*command, *more]

    def jpackage(self, app: App, output: str, kind: str = "app-image") -> list[Word]:
        command: list[Word] = [self.jdk / "bin/jpackage", "--type", kind, "--name", app.name]
        command += ["--input", self.gathered_jars(app), "--main-jar", app.jar.name, "--dest", output]
        if app.main_class:
            command += ["--main-class", app.main_class]
        return command

    def gathered_jars(self, app: App) -> Path:
        """jpackage cannot gather a class path, so it is given a folder of the jars that rpack gathered."""
        jars = Path("input", app.name)
        if not jars.exists():
            run(self.rpack(app, "gathered"))
            shutil.copytree(Path("gathered", app.name, "lib"), jars, ignore=shutil.ignore_patterns("rpack"))
            remove("gathered")
        return jars

    def fresh_rpack(self, app: App, *more: Word, jdk: Path | None = None) -> Contender:
        """Each run packs into an empty `ours/`, as on a machine that has never packed anything."""
        empty_cache = Path("no-runtimes").resolve()

        def clear() -> None:
            remove("ours")
            remove(empty_cache)

        return Contender(self.rpack(app, "ours", *more, jdk=jdk), {"XDG_CACHE_HOME": str(empty_cache)}, clear)

    def cached_rpack(self, app: App, *more: Word) -> Contender:
        """Each run packs into an empty `ours/`, with the cache that a run of `fresh_rpack` has just left."""
        fresh = self.fresh_rpack(app, *more)
        return Contender(fresh.command, fresh.env, before=lambda: remove("ours"))

    def fresh_jpackage(self, app: App, kind: str = "app-image") -> Contender:
        """Each run packs into an empty `theirs/`."""
        return Contender(self.jpackage(app, "theirs", kind), before=lambda: remove("theirs"))
