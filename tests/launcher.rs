//! The launcher against `java -jar`, on any host.

use std::fs;
use std::process::Command;

use crate::support::{HELLO, Jar, Jdk, Runnable, Sandbox, args, files_in};

/// Runs the probe under `java` and under our launcher, and compares. The two functions give a command for each.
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
        let case = args[0];
        let run = |mut command: Command| {
            command.args(*args);
            if case == "stdin" { command.run_with_input(b"\0\xff\r\n") } else { command.run() }
        };
        assert_eq!(run(ours()), run(java()), "{case}");
    }
}

#[test]
fn the_app_behaves_as_under_java() {
    let sandbox = Sandbox::new();
    let long = "x".repeat(if cfg!(windows) { 10_000 } else { 100_000 });
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.dir]);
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
            let our_depth = depth(sandbox.command(&packed.launcher).env("PROBE_OPTS", options.join(" ")));
            let ratio = our_depth / depth(&mut java_with(options));
            assert!((0.98..1.02).contains(&ratio), "{options:?}: {ratio}");
        }
        assert_eq!(sandbox.run(&packed.launcher, ["restart"]), "again\n");
        assert_eq!(sandbox.run(&packed.launcher, ["child-jvm", "-jar", sandbox.hello()]), "Hello, world!\n");
    }
}

#[test]
fn the_manifest_holds_with_any_entry_point() {
    let sandbox = Sandbox::new();
    let jar = Jar::with_main("Hello")
        .fixture("Probe")
        .attribute("Add-Opens", "java.base/java.lang no.such/module")
        .attribute("Add-Exports", "java.base/sun.security.x509")
        .attribute("Launcher-Agent-Class", "Probe")
        .attribute("JRE-Version", "1.4");
    jar.save(sandbox.path("other.jar"));
    jar.attribute("Main-Class", "Probe").save(sandbox.path("own.jar"));
    for jdk in Jdk::since(11) {
        for (options, before) in [
            (&["own.jar"][..], ""),
            (&["other.jar", "--main-class", "Probe"], ""),
            (&["own.jar", "--main-method", "other"], "other\n"),
        ] {
            let packed = sandbox.pack(args![options, "--jdk", jdk.dir]);
            assert_eq!(sandbox.run(packed.launcher, ["access"]), format!("{before}CN=a\nran\n"), "{options:?}");
        }
    }
}

#[test]
#[ignore = "needs Java 21 and 25: run scripts/test"]
fn every_form_of_main_starts() {
    let sandbox = Sandbox::new();
    let source = "
        class A { void main() { System.out.println(1); } }
        class B { void main(String[] args) { System.out.println(args.length); } }
        class C { static void main() { System.out.println(1); } }
        interface I { default void main() { System.out.println(1); } }
        class D implements I {}";
    let assert_all_start = |jdk: &Jdk, options: &[&str], classes: &[&str]| {
        Jar::default().folder(&sandbox.compile(jdk, &[], &[("A.java", source)])).save(sandbox.path("app.jar"));
        for class in classes {
            let packed = sandbox.pack(args!["app.jar", "--jdk", jdk.dir, "--main-class", class, options]);
            assert_eq!(sandbox.run(packed.launcher, ["one"]), "1\n", "{class}");
        }
    };
    assert_all_start(&Jdk::linux(25), &[], &["A", "B", "C", "D"]);

    let jdk = Jdk::linux(21);
    assert_all_start(&jdk, &["--jvm-option", "--enable-preview"], &["A", "B", "C"]);
    let without_preview = sandbox.try_pack(args!["app.jar", "--jdk", jdk.dir, "--main-class", "A"]);
    without_preview.fails(1, "a form of main that Java 21 cannot start");
}

#[test]
#[ignore = "needs Java 25: run scripts/test"]
fn the_manifest_may_enable_native_access() {
    let sandbox = Sandbox::new();
    let source = "
        class A { static void main() { System.out.println(A.class.getModule().isNativeAccessEnabled()); } }
        class B extends A {}";
    let jar = Jar::default().folder(&sandbox.compile(&Jdk::linux(25), &[], &[("A.java", source)]));
    jar.attribute("Main-Class", "A").attribute("Enable-Native-Access", "ALL-UNNAMED").save(sandbox.path("app.jar"));
    for class in ["A", "B"] {
        assert_eq!(sandbox.command(sandbox.pack(["app.jar", "--main-class", class]).launcher).run().ok(), "true\n");
    }
}

#[test]
#[ignore = "needs Java 26 or later: run scripts/test"]
fn only_in_sid_the_manifest_may_enable_final_field_mutation() {
    let sandbox = Sandbox::new();
    let jdk = Jdk::since(26).last().expect("this runs in the sid root");
    let source = r#"
        class A {
            final Object value = null;
            void main() throws Exception {
                var field = A.class.getDeclaredField("value");
                field.setAccessible(true);
                field.set(this, 1);
                IO.println(value);
            }
        }
        class B extends A {}"#;
    let jar = Jar::default().folder(&sandbox.compile(jdk, &[], &[("A.java", source)])).attribute("Main-Class", "A");
    jar.attribute("Enable-Final-Field-Mutation", "ALL-UNNAMED").save(sandbox.path("app.jar"));
    for class in ["A", "B"] {
        let packed = sandbox.pack(["app.jar", "--main-class", class]);
        sandbox.command(packed.launcher).run().prints_only("1\n");
    }
}

const PROPERTIES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// The source of options with this rank sets the property of that rank and all later ones, to its rank.
/// So each property shows one source's rank if later sources win.
fn options_of_rank(rank: usize) -> Vec<String> {
    PROPERTIES[rank..].iter().map(|name| format!("-D{name}={rank} x")).collect()
}

fn quoted(options: &[String]) -> String {
    options.iter().map(|option| format!("'{option}' ")).collect()
}

fn users_config_folder() -> &'static str {
    if cfg!(windows) {
        "home/roaming"
    } else if cfg!(target_os = "macos") {
        "home/Library/Application Support"
    } else {
        "home/.config"
    }
}

#[test]
fn later_sources_of_options_win() {
    let sandbox = Sandbox::new();
    let [jdk_variable, packed, apps_file, users_file, apps_variable, argument_file] =
        [0, 1, 2, 3, 4, 5].map(options_of_rank);
    sandbox.write(format!("{}/my.probe/probe.vmoptions", users_config_folder()), users_file.join("\n"));
    sandbox.write("dist/options", quoted(&argument_file));
    let packed: Vec<_> = packed.iter().map(|option| ["--jvm-option", option]).collect();
    let launcher = sandbox.path("dist/probe/probe");
    let pack_and_launch = |switch: &str| {
        sandbox.pack(args![sandbox.probe(), "--identifier", "my.probe", switch, packed]);
        sandbox.write("dist/probe/probe.vmoptions", format!("\u{feff}# mine\r\n\r\n{}", apps_file.join("\r\n")));
        let mut command = sandbox.command(&launcher);
        command.env("JDK_JAVA_OPTIONS", quoted(&jdk_variable)).env("PROBE_OPTS", quoted(&apps_variable));
        command.env("JAVA_TOOL_OPTIONS", "-Da=tool -Dg=tool").env("_JAVA_OPTIONS", "-Dh=last");
        command.args(args!["property", "-J@dist/options", PROPERTIES, "g", "h"]).run()
    };

    let run = pack_and_launch("--allow-jvm-args");
    run.succeeds_saying("NOTE: Picked up JDK_JAVA_OPTIONS: '-Da=0 x'");
    assert_eq!(run.stdout, "0 x\n1 x\n2 x\n3 x\n4 x\n5 x\ntool\nlast\n");

    pack_and_launch("--ignore-user-options").prints_only("null\nnull\n1 x\n1 x\n1 x\n1 x\n1 x\nnull\nnull\n");
    let environment = sandbox.command(&launcher).env("_JAVA_OPTIONS", "-Dkept").arg("env").run().ok();
    assert!(environment.contains("_JAVA_OPTIONS=-Dkept"));
}

#[test]
fn the_launchers_own_options_work_as_javas() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.dir]);
        let ours = |options: &str, probe: &[&str]| {
            sandbox.command(&packed.launcher).env("PROBE_OPTS", options).args(probe).run()
        };
        let java = |options: &str, probe: &[&str]| {
            let mut java = sandbox.command(packed.java_command());
            java.args(options.split(' ')).args(["-jar", "probe.jar"]).args(probe).run()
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
fn packed_options_arguments_and_the_working_directory_may_name_the_app_home() {
    let sandbox = Sandbox::new();
    let options = [
        "--jvm-option",
        "--add-opens java.base/java.lang=ALL-UNNAMED",
        "--jvm-option",
        "-Dhome=${APPHOME} x",
        "--working-dir",
        "${APPHOME}/lib",
    ];
    let packed = sandbox.pack(args![sandbox.probe(), "--arg", "property", "--arg", "home", options]);
    let app_home = sandbox.path("dist").join("probe");
    let launcher = dunce::canonicalize(&packed.launcher).unwrap();
    let expected =
        format!("{0} x\n{0}\n{1}\n{2}\n", app_home.display(), launcher.display(), app_home.join("lib").display());
    assert_eq!(sandbox.run(&launcher, ["rpack.app.home", "rpack.app.launcher", "user.dir"]), expected);

    let traced = sandbox.command(&launcher).env("_JAVA_LAUNCHER_DEBUG", "1").run().ok();
    assert!(traced.contains(" us] option --add-opens=java.base/java.lang=ALL-UNNAMED\n"), "{traced}");
    assert!(traced.contains(" us] created the VM"), "{traced}");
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
        sandbox.run(packed.launcher, ["resources", "which"]),
        (0..2000).map(|number| format!("{number}\n")).collect::<String>()
    );
}

#[test]
fn a_failed_start_names_its_cause_and_has_javas_status() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.hello()]);
    let launch = |options: &str| sandbox.command(&packed.launcher).env("HELLO_OPTS", options).run();
    let cfg = "-server KNOWN\n-fast ALIASED_TO -server\n-old WARN\n-gone ERROR\n\
        -a ALIASED_TO -b\n-b ALIASED_TO -a\n-zero KNOWN\n";
    sandbox.write("dist/hello/jre/lib/jvm.cfg", cfg);
    assert_eq!(launch("-fast").ok(), HELLO);
    launch("-old").succeeds_saying("Warning: old VM not supported; server VM will be used");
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
    let libjvm =
        files_in(&packed.path).into_iter().find(|file| file.contains("server/") && file.contains("jvm.")).unwrap();
    sandbox.write(packed.path.join(libjvm), "not a library");
    launch("").fails(6, "failed to load");
    fs::remove_file(packed.path.join("lib/hello.jar")).unwrap();
    launch("").fails(1, "Unable to access jarfile");
    sandbox.write("dist/hello/jre/lib/jvm.cfg", "server KNOWN\n");
    launch("").fails(1, "jvm.cfg: line 1 is not");
    fs::remove_dir_all(packed.runtime()).unwrap();
    launch("").fails(2, "could not find the Java runtime");
}
