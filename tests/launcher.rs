//! The launcher against `java -jar`, on any host.

use std::fs;
use std::process::Command;

use crate::support::{Jar, Jdk, Runnable, Sandbox, args};

/// Runs the probe under both launchers, which `java` and `ours` give commands for.
pub fn assert_same_behaviour(java: impl Fn() -> Command, ours: impl Fn() -> Command, more_cases: &[&[&str]]) {
    let cases: [&[&str]; 11] = [
        &["args", "", " two  words ", "-Xmx1g", "-J-Dx", "@file", "\"q\" \\\" a\\", "--version"],
        &["exit", "42"],
        &["throw"],
        &["exit", "so the JDK throws"],
        &["handler"],
        &["outlive"],
        &["thread"],
        &["env"],
        &["cwd"],
        &["property", "sun.java.launcher", "java.version", "file.encoding", "user.language"],
        &["stdin"],
    ];
    for args in cases.iter().chain(more_cases) {
        let run = |mut command: Command| {
            if args[0] == "stdin" {
                command.args(*args).run_with_input(b"\0\xff\r\n")
            } else {
                command.args(*args).run()
            }
        };
        assert_eq!(run(ours()), run(java()), "{:?}", args[0]);
    }
}

#[test]
fn the_app_behaves_as_under_java() {
    let sandbox = Sandbox::new();
    let long = "x".repeat(if cfg!(windows) { 10_000 } else { 100_000 });
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.home]);
        let jar = packed.path.join("lib").join("probe.jar");
        let java_with = |options: &[&str]| {
            let mut command = sandbox.command(jdk.tool("java"));
            command.args(options).arg("-jar").arg(&jar);
            command
        };
        let cases: [&[&str]; 3] =
            [&["args", "é", &long], &["property", "sun.java.command", "java.class.path"], &["location"]];
        assert_same_behaviour(|| java_with(&[]), || sandbox.command(&packed.launcher), &cases);

        // With no compiler, frames have a fixed size.
        for options in [&["-Xint"][..], &["-Xint", "-Xss8m"]] {
            let depth = |command: &mut Command| command.arg("depth").run().ok().trim().parse::<f64>().unwrap();
            let ratio = depth(sandbox.command(&packed.launcher).env("PROBE_OPTS", options.join(" ")))
                / depth(&mut java_with(options));
            assert!((0.98..1.02).contains(&ratio), "{options:?}: {ratio}");
        }
        assert_eq!(sandbox.command(&packed.launcher).arg("restart").run().ok(), "again\n");
        assert_eq!(
            sandbox.command(&packed.launcher).args(["child-jvm", "-jar", sandbox.hello()]).run().ok(),
            "Hello, world!\n"
        );
    }
}

#[test]
fn the_manifest_holds_with_any_entry_point() {
    let sandbox = Sandbox::new();
    let jar = Jar::with_main("Hello").fixture("Probe").attribute("Add-Opens", "java.base/java.lang no.such/module");
    let jar = jar
        .attribute("Add-Exports", "java.base/sun.security.x509")
        .attribute("Launcher-Agent-Class", "Probe")
        .attribute("JRE-Version", "1.4");
    jar.clone().save(sandbox.path("other.jar"));
    jar.attribute("Main-Class", "Probe").save(sandbox.path("own.jar"));
    for jdk in Jdk::since(11) {
        for (options, before) in [
            (&["own.jar"][..], ""),
            (&["other.jar", "--main-class", "Probe"], ""),
            (&["own.jar", "--main-method", "other"], "other\n"),
        ] {
            let packed = sandbox.pack(options.iter().map(Into::into).chain(args!["--jdk", jdk.home]));
            assert_eq!(
                sandbox.command(packed.launcher).arg("access").run().ok(),
                format!("{before}CN=a\nran\n"),
                "{options:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs Java 21 and 25: run scripts/test"]
fn every_form_of_main_starts() {
    let sandbox = Sandbox::new();
    let source = "class A { void main() { System.out.println(1); } } class B { void main(String[] a) { System.out.println(a.length); } }
        class C { static void main() { System.out.println(1); } } interface I { default void main() { System.out.println(1); } } class D implements I {}";
    for (jdk, preview) in [(Jdk::linux(21), &["--jvm-option", "--enable-preview"][..]), (Jdk::linux(25), &[])] {
        let jar =
            Jar::default().folder(&sandbox.compile(&jdk, &[], &[("A.java", source)])).save(sandbox.path("app.jar"));
        for class in ["A", "B", "C", "D"].into_iter().filter(|class| *class != "D" || jdk.feature == 25) {
            let packed = sandbox.pack(
                args![jar, "--jdk", jdk.home, "--main-class", class].into_iter().chain(preview.iter().map(Into::into)),
            );
            assert_eq!(sandbox.command(packed.launcher).arg("one").run().ok(), "1\n", "{class}");
        }
        if !preview.is_empty() {
            sandbox
                .try_pack(args![jar, "--jdk", jdk.home, "--main-class", "A"])
                .fails(1, "a form of main that Java 21 cannot start");
        }
    }
}

#[test]
#[ignore = "needs Java 25: run scripts/test"]
fn the_manifest_may_enable_native_access() {
    let sandbox = Sandbox::new();
    let source = "class A { static void main() { System.out.println(A.class.getModule().isNativeAccessEnabled()); } } class B extends A {}";
    let jar = Jar::default().folder(&sandbox.compile(&Jdk::linux(25), &[], &[("A.java", source)]));
    jar.attribute("Main-Class", "A").attribute("Enable-Native-Access", "ALL-UNNAMED").save(sandbox.path("app.jar"));
    for class in ["A", "B"] {
        assert_eq!(sandbox.command(sandbox.pack(["app.jar", "--main-class", class]).launcher).run().ok(), "true\n");
    }
}

#[test]
#[ignore = "needs Java 26 or later: run scripts/test"]
fn only_in_sid_the_manifest_may_enable_final_field_mutation() {
    let (sandbox, jdk) = (Sandbox::new(), Jdk::since(26).last().expect("this runs in the sid root"));
    let source = "class A { final Object value = null; void main() throws Exception {
        var field = A.class.getDeclaredField(\"value\"); field.setAccessible(true); field.set(this, 1); IO.println(value); } } class B extends A {}";
    let jar = Jar::default().folder(&sandbox.compile(jdk, &[], &[("A.java", source)])).attribute("Main-Class", "A");
    jar.attribute("Enable-Final-Field-Mutation", "ALL-UNNAMED").save(sandbox.path("app.jar"));
    for class in ["A", "B"] {
        let run = sandbox.command(sandbox.pack(["app.jar", "--main-class", class]).launcher).run();
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("1\n", ""));
    }
}

#[test]
fn later_sources_of_options_win() {
    let sandbox = Sandbox::new();
    let names = ["a", "b", "c", "d", "e", "f"];
    let from = |source: usize| names[source..].iter().map(move |name| format!("-D{name}={source} x"));
    let quoted = |source: usize| from(source).map(|option| format!("'{option}' ")).collect::<String>();
    let pack = |switch: &str| {
        let packed_options = from(1).flat_map(|option| ["--jvm-option".into(), option]);
        sandbox.pack(
            [sandbox.probe(), "--identifier", "my.probe", switch].map(str::to_owned).into_iter().chain(packed_options),
        )
    };
    let config = if cfg!(windows) {
        "roaming"
    } else if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        ".config"
    };
    sandbox.write(format!("home/{config}/my.probe/probe.vmoptions"), from(3).collect::<Vec<_>>().join("\n"));
    sandbox.write("dist/options", quoted(5));
    let launch = |launcher| {
        sandbox.write(
            "dist/probe/probe.vmoptions",
            format!("\u{feff}# mine\r\n\r\n{}", from(2).collect::<Vec<_>>().join("\r\n")),
        );
        let mut command = sandbox.command(launcher);
        command
            .env("JDK_JAVA_OPTIONS", quoted(0))
            .env("PROBE_OPTS", quoted(4))
            .env("JAVA_TOOL_OPTIONS", "-Da=tool -Dg=tool")
            .env("_JAVA_OPTIONS", "-Dh=last");
        command.args(["property", "-J@dist/options"]).args(names).args(["g", "h"]).run()
    };

    let run = launch(pack("--allow-jvm-args").launcher);
    run.fails(0, "NOTE: Picked up JDK_JAVA_OPTIONS: '-Da=0 x'");
    assert_eq!(run.stdout, "0 x\n1 x\n2 x\n3 x\n4 x\n5 x\ntool\nlast\n");
    let shut_out = pack("--ignore-user-options").launcher;
    let run = launch(shut_out.clone());
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("null\nnull\n1 x\n1 x\n1 x\n1 x\n1 x\nnull\nnull\n", ""));
    assert!(
        sandbox.command(shut_out).env("_JAVA_OPTIONS", "-Dkept").arg("env").run().ok().contains("_JAVA_OPTIONS=-Dkept")
    );
}

#[test]
fn the_launchers_own_options_work_as_javas() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.home]);
        let ours = |options: &str, probe: &[&str]| {
            sandbox.command(&packed.launcher).env("PROBE_OPTS", options).args(probe).run()
        };
        let java = |options: &str, probe: &[&str]| {
            sandbox
                .command(packed.java_command())
                .args(options.split(' '))
                .args(["-jar", "probe.jar"])
                .args(probe)
                .run()
        };
        for options in [
            "-version",
            "-showversion",
            "-fullversion",
            "-help",
            "-X",
            "-XshowSettings:vm -Xss2m -Xmx99m",
            "-client",
            "-server -Xdiag",
        ] {
            assert_eq!(ours(options, &["args", "a"]), java(options, &["args", "a"]), "{options}");
        }
        let given = ours("-mx99m -ss2m -verbosegc -d64 -Xdiag", &["options"]).ok();
        assert!(given.ends_with("-Xmx99m\n-Xss2m\n-verbose:gc\n"), "{given}");
        ours("-d32", &[]).fails(1, "PROBE_OPTS: `-d32`");
        ours("-version:1.8", &[]).fails(1, "Unrecognized option: -version:1.8");
        ours("-Xnonsense", &[]).fails(1, "Check these JVM options:\n  -Xnonsense (PROBE_OPTS)");

        Jar::default().entry("which", "plug-in").save(sandbox.path("plugins/a.jar"));
        assert_eq!(ours("-cp plugins/*", &["resources", "which"]).ok(), "plug-in\n");
    }
}

#[test]
fn packed_options_arguments_and_the_working_directory_may_name_the_home() {
    let sandbox = Sandbox::new();
    let options = [
        "--jvm-option",
        "--add-opens java.base/java.lang=ALL-UNNAMED",
        "--jvm-option",
        "-Dhome=${APPHOME} x",
        "--working-dir",
        "${APPHOME}/lib",
    ];
    let packed = sandbox.pack([sandbox.probe(), "--arg", "property", "--arg", "home"].into_iter().chain(options));
    let (home, launcher) = (sandbox.path("dist").join("probe"), dunce::canonicalize(&packed.launcher).unwrap());
    let expected = format!("{0} x\n{0}\n{1}\n{2}\n", home.display(), launcher.display(), home.join("lib").display());
    assert_eq!(
        sandbox.command(&launcher).args(["rpack.app.home", "rpack.app.launcher", "user.dir"]).run().ok(),
        expected
    );

    let traced = sandbox.command(&launcher).env("_JAVA_LAUNCHER_DEBUG", "1").run().ok();
    assert!(
        traced.contains(" us] option --add-opens=java.base/java.lang=ALL-UNNAMED\n")
            && traced.contains(" us] created the VM"),
        "{traced}"
    );
}

#[test]
fn two_thousand_jars_keep_their_order() {
    let sandbox = Sandbox::new();
    for number in 0..2000 {
        Jar::default()
            .entry("which", number.to_string())
            .save(sandbox.path(format!("libs/{number:04}-{}.jar", "long".repeat(20))));
    }
    let packed = sandbox.pack([sandbox.probe(), "--class-path", "libs/*"]);
    assert_eq!(
        sandbox.command(packed.launcher).args(["resources", "which"]).run().ok(),
        (0..2000).map(|number| format!("{number}\n")).collect::<String>()
    );
}

#[test]
fn a_failed_start_names_its_cause_and_has_javas_status() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.hello()]);
    let launch = |options: &str| sandbox.command(&packed.launcher).env("HELLO_OPTS", options).run();
    let cfg = "-server KNOWN\n-fast ALIASED_TO -server\n-old WARN\n-gone ERROR\n-a ALIASED_TO -b\n-b ALIASED_TO -a\n-zero KNOWN\n";
    sandbox.write("dist/hello/jre/lib/jvm.cfg", cfg);
    assert_eq!(launch("-fast").ok(), "Hello, world!\n");
    launch("-old").fails(0, "Warning: old VM not supported; server VM will be used");
    launch("-gone").fails(1, "jvm.cfg: gone VM not supported");
    launch("-a").fails(1, "jvm.cfg: cycle in the alias list");
    launch("-zero").fails(4, "missing `zero' JVM at");
    launch("-XXaltjvm=other").fails(4, "missing `other' JVM at");
    launch("'-Xmx").fails(1, "HELLO_OPTS: unmatched quote");
    sandbox.command(&packed.launcher).env("JDK_ALTERNATE_VM", "other").run().fails(4, "missing `other' JVM");
    sandbox.command(&packed.launcher).env("_JAVA_OPTIONS", "-Xbad").run().fails(1, "-Xbad (_JAVA_OPTIONS)");

    sandbox.write("dist/hello/hello.vmoptions", "# comment\nXmx1g\n");
    launch("").fails(1, "hello.vmoptions, line 2: `Xmx1g` is not a JVM option");
    sandbox.write("dist/hello/hello.vmoptions", "");
    let libjvm = crate::support::files_in(&packed.path)
        .into_iter()
        .find(|file| file.contains("server/") && file.contains("jvm."))
        .unwrap();
    sandbox.write(packed.path.join(libjvm), "not a library");
    launch("").fails(6, "failed to load");
    fs::remove_file(packed.path.join("lib/hello.jar")).unwrap();
    launch("").fails(1, "Unable to access jarfile");
    sandbox.write("dist/hello/jre/lib/jvm.cfg", "server KNOWN\n");
    launch("").fails(1, "jvm.cfg: line 1 is not");
    fs::remove_dir_all(packed.path.join("jre")).unwrap();
    launch("").fails(2, "could not find the Java runtime");
}
