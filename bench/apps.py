"""The real apps that the benchmark packs, each with a small job."""

from dataclasses import dataclass
from pathlib import Path

DEBIAN = Path("/usr/share/java")
SWING_SET = Path("/usr/share/doc/openjdk-17-jre-headless/demo/jfc/SwingSet2/SwingSet2.jar")

CHECKSTYLE_LIBRARIES = (
    "antlr4-runtime commons-lang3 commons-beanutils commons-collections3 guava commons-cli commons-logging"
    " picocli Saxon-HE reflections"
)

JOB_FILES = {
    "in.js": "function greet(name) { return `Hello, ${name}`; }\nconsole.log(greet('you'));\n",
    "in.html": "<!DOCTYPE html><html lang=en><title>Title</title><p>Text",
    "In.java": "class In { int field; }\n",
    "checks.xml": '<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"'
    ' "https://checkstyle.org/dtds/configuration_1_3.dtd">'
    '<module name="Checker"><module name="TreeWalker"><module name="MemberName"/></module></module>',
    "in.xml": "<list><item>b</item><item>a</item></list>",
    "in.xsl": '<transform version="2.0" xmlns="http://www.w3.org/1999/XSL/Transform">'
    '<template match="/"><value-of select="reverse(//item)"/></template></transform>',
    "in.puml": "@startuml\nAlice -> Bob: hello\n@enduml\n",
    "in.flex": "%%\n%standalone\n%%\n[a-z]+ { }\n",
}

# These keep an app of the same name computing for seconds, so that its peak speed counts.
LONG_JOBS = {
    "rhino": (
        "-e",
        "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }"
        " var last = {}; for (var i = 0; i < 6e6; i++) last['key' + i % 5000] = i; print(fib(38))",
    ),
    "h2": (
        "-url",
        "jdbc:h2:mem:",
        "-sql",
        "create table t(id int primary key, text varchar) as select x, 'v' || mod(x * 7919, 100003)"
        " from system_range(1, 1000000); select count(distinct text) from t",
    ),
}


@dataclass(frozen=True)
class App:
    name: str
    jar: Path
    job: tuple[str, ...] | None
    """These are the arguments for a small job. It is None for an app that does not end by itself."""
    main_class: str | None = None
    """This is for a jar whose manifest names none, or another."""
    class_path: tuple[Path, ...] = ()


def real_apps(toolbox: Path) -> list[App]:
    return [
        App("closure", toolbox / "apps/closure.jar", ("--js", "in.js")),
        App("vnu", toolbox / "apps/vnu.jar", ("in.html",)),
        App("wiremock", toolbox / "apps/wiremock.jar", None),
        App(
            "checkstyle",
            DEBIAN / "checkstyle.jar",
            ("-c", "checks.xml", "In.java"),
            "com.puppycrawl.tools.checkstyle.Main",
            tuple(DEBIAN / f"{name}.jar" for name in CHECKSTYLE_LIBRARIES.split()),
        ),
        App("swingset", SWING_SET, None),
        App("rhino", DEBIAN / "js.jar", ("-e", "print(JSON.stringify([3, 1, 2].sort()))")),
        App("saxon", DEBIAN / "Saxon-HE.jar", ("-s:in.xml", "-xsl:in.xsl"), "net.sf.saxon.Transform"),
        App("plantuml", Path("/usr/share/plantuml/plantuml.jar"), ("-ttxt", "in.puml")),
        App("h2", DEBIAN / "h2.jar", ("-url", "jdbc:h2:mem:", "-sql", "select 1 + 1"), "org.h2.tools.Shell"),
        App("jflex", DEBIAN / "jflex.jar", ("--nobak", "-q", "in.flex")),
    ]


def spring_boot_apps(toolbox: Path) -> list[App]:
    """Each is the project in spring-boot/, built with one major version of Spring Boot."""
    return [App(name, toolbox / f"apps/{name}.jar", None) for name in ("boot3", "boot4")]
