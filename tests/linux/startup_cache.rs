//! The start-up cache is used, and never changes what the app does.

mod app;
mod optimized;
mod surroundings;

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::Command;

use self::app::CachingApp;
use crate::support::background::Background;
use crate::support::startup_cache::{LOG_CLASSES, shared_classes, wait_for_builders};
use crate::support::{HELLO, Jar, Jdk, Run, Runnable, Sandbox, args, contains, set_mode, wait_until};

/// Changes a file and keeps its date. `how` also gets the file's size.
fn damage(path: &Path, how: impl Fn(&fs::File, u64)) {
    let file = fs::OpenOptions::new().write(true).open(path).unwrap();
    let before = file.metadata().unwrap();
    how(&file, before.len());
    file.set_modified(before.modified().unwrap()).unwrap();
}

fn overwrite_middle(file: &fs::File, size: u64) {
    file.write_all_at(&vec![0xAB; size as usize / 2], size / 4).unwrap();
}

#[test]
fn an_app_warms_itself_and_heals_its_archive() {
    for jdk in Jdk::since(11) {
        let app = CachingApp::pack(jdk, &[]);
        // Many launches at once leave one archive.
        let launches: Vec<_> = (0..16).map(|_| Background::start(app.command().args(["args", "fine"]))).collect();
        for mut launch in launches {
            launch.finish().prints_only("fine\n");
        }
        app.assert_warms("");
        assert_eq!(app.class_archives().len(), 1);

        // What the first runs did not load is added once it is used.
        let management = "java.lang.management.ManagementFactory";
        assert!(!app.shares(management, "", &["options"]));
        app.wait_for_builders();
        assert!(app.shares(management, "", &["options"]));

        damage(&app.class_archives()[0], overwrite_middle);
        app.assert_warms("");
        damage(&app.class_archives()[0], |file, size| file.set_len(size / 2).unwrap());
        app.launch("");
        app.wait_for_builders();

        assert_eq!(
            app.command().args(["exit", "7"]).run(),
            Run { status: 7, stdout: String::new(), stderr: "leaving\n".into() }
        );
        assert_eq!(app.command().args(["child-jvm", "-jar", app.sandbox.hello()]).run().ok(), HELLO);
        for options in ["-XX:+UseSerialGC -Xmx32m", "-XX:+UseParallelGC", "-Xshare:off", "-Xshare:auto"] {
            app.launch(options);
        }
    }
}

#[test]
fn with_an_agent_only_the_jdks_classes_are_archived_and_it_sees_none_of_that() {
    let source = "public class Agent { public static void premain(String options) {
        for (String option : java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments())
            if (option.startsWith(\"-XX:\") || option.contains(\"cds\")) System.out.println(option);
        } }";
    for jdk in Jdk::oldest_and_newest_since(17) {
        let app = CachingApp::pack(jdk, &[]);
        let classes = app.sandbox.compile(Jdk::newest(), &["--release", "11"], &[("Agent.java", source)]);
        Jar::default().attribute("Premain-Class", "Agent").folder(&classes).save(app.sandbox.path("agent.jar"));
        for _ in ["recording", "warm"] {
            app.launch("-javaagent:agent.jar");
            app.wait_for_builders();
        }
        assert!(app.shares("java.lang.management.ManagementFactory", "-javaagent:agent.jar", &["args"]));
        assert!(!app.last_launch_shared("Probe"));
    }
}

#[test]
fn a_class_for_java_5_is_archived() {
    const MAJOR_VERSION: usize = 7;
    const JAVA_5: u8 = 49;
    let sandbox = Sandbox::new();
    let source = "public class Old { public static void main(String[] args) { System.out.println(1); } }";
    let classes = sandbox.compile(Jdk::newest(), &["--release", "11"], &[("Old.java", source)]);
    let mut class = fs::read(classes.join("Old.class")).unwrap();
    class[MAJOR_VERSION] = JAVA_5;
    Jar::default().attribute("Main-Class", "Old").entry("Old.class", class).save(sandbox.path("old.jar"));
    let launcher = sandbox.pack(args!["old.jar", "--jdk", Jdk::newest().dir]).launcher;
    for _ in ["recording", "warm"] {
        sandbox.command_with_cache(&launcher).env("OLD_OPTS", LOG_CLASSES).run().prints_only("1\n");
        wait_for_builders(&sandbox);
    }
    assert!(shared_classes(&sandbox.path("loaded.log")).contains("Old"));
}

#[test]
fn options_that_an_archive_depends_on_get_their_own() {
    for jdk in Jdk::since(11) {
        // Java 11 has no archives for heaps that are too large for compressed pointers.
        let heap = if jdk.feature == 11 { "-Xmx1g" } else { "-Xmx40g" };
        CachingApp::pack(jdk, &["--jvm-option", "--add-opens java.base/java.lang=ALL-UNNAMED"]).assert_warms(heap);
    }
}

#[test]
fn a_child_jvm_of_any_version_takes_the_apps_input_arguments() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
    for _ in ["recording", "warm"] {
        let options = app.command().arg("options").run().ok();
        for jdk in Jdk::since(8) {
            let mut child = app.sandbox.command(jdk.tool("java"));
            assert_eq!(child.args(options.lines()).args(["-jar", app.sandbox.hello()]).run().ok(), HELLO);
        }
        assert!(!options.lines().any(|option| option.starts_with("-X")), "{options}");
        app.wait_for_builders();
    }
}

#[test]
fn a_changed_jar_never_runs_stale_code() {
    let optimized = (Jdk::newest(), &["--optimize", "startup"][..]);
    for (jdk, options) in Jdk::since(11).map(|jdk| (jdk, &[][..])).chain([optimized]) {
        let app = CachingApp::pack(jdk, options);
        let write_jar = |text: &[u8]| {
            let mut class = Jar::class_bytes("Probe");
            let place = memchr::memmem::find(&class, b"leaving").unwrap();
            class[place..][..text.len()].copy_from_slice(text);
            // The padding makes both jars the same size.
            let bytes = Jar::with_main("Probe").entry("Probe.class", class).bytes();
            let padded = [vec![b'#'; 20_000 - bytes.len()], bytes].concat();
            damage(&app.launcher.with_file_name("lib/probe.jar"), |file, _| file.write_all_at(&padded, 0).unwrap());
        };
        write_jar(b"version");
        app.assert_warms("");
        write_jar(b"changed");
        app.command().args(["exit", "0"]).run().succeeds_saying("changed");
    }
}

const LOWEST_PRIORITY: i32 = 19;

fn niceness_of(process_id: &str) -> i32 {
    const NICENESS_FIELD: usize = 18;
    let status = fs::read_to_string(format!("/proc/{process_id}/stat")).unwrap();
    status.split(' ').nth(NICENESS_FIELD).unwrap().parse().unwrap()
}

#[test]
fn a_killed_server_gets_an_archive_and_a_killed_build_is_made_up_for() {
    for jdk in Jdk::since(11) {
        let app = CachingApp::pack(jdk, &[]);
        let mut server = Background::start(app.command().arg("wait"));
        server.line();
        let builder = app.builders().remove(0);
        wait_until("the builder is in the background", || niceness_of(&builder) == LOWEST_PRIORITY);
        for stream in 0..3 {
            assert_eq!(fs::read_link(format!("/proc/{builder}/fd/{stream}")).unwrap(), Path::new("/dev/null"));
        }
        drop(server);
        app.wait_for_builders();
        assert!(app.shares("Probe", "", &["args"]));

        app.wait_for_builders();
        fs::remove_dir_all(app.sandbox.path("home/.cache")).unwrap();
        app.launch("");
        wait_until("a JVM is building", || app.builders().len() > 1);
        Command::new("kill").arg("-KILL").args(app.builders()).run();
        app.wait_for_builders();
        app.assert_warms("");
    }
}

#[test]
fn a_build_that_fails_is_not_retried_at_once() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
    let java = app.sandbox.write(
        "dist/probe/jre/bin/java-original",
        format!("#!/bin/sh\necho >> {}\nexit 1\n", app.sandbox.path("attempts").display()),
    );
    set_mode(&java, 0o755);
    let attempts_after_launch = || {
        app.launch("");
        app.wait_for_builders();
        app.sandbox.read("attempts").len()
    };
    assert_eq!(attempts_after_launch(), attempts_after_launch());
}

#[test]
fn archives_of_removed_apps_go_and_the_cache_can_be_emptied() {
    let mut app = CachingApp::pack(Jdk::newest(), &[]);
    app.assert_warms("");
    let first = app.class_archives();
    app.wait_for_builders();
    fs::rename(app.sandbox.path("dist"), app.sandbox.path("moved")).unwrap();
    app.launcher = app.sandbox.path("moved/probe/probe");
    app.assert_warms("");
    assert_eq!(app.class_archives().len(), 1);
    assert_ne!(app.class_archives(), first);

    app.wait_for_builders();
    assert_eq!(Path::new(app.sandbox.try_pack(["cache", "dir"]).ok().trim()), app.sandbox.path("home/.cache/rpack"));
    app.sandbox.try_pack(["cache", "clean"]).ok();
    assert!(app.class_archives().is_empty());
}

#[test]
fn a_trained_archive_is_used_from_the_first_launch_of_any_copy() {
    for jdk in Jdk::since(11) {
        // This run never ends by itself.
        let mut app = CachingApp::pack(jdk, &["--train", "wait", "--train-timeout", "3"]);
        app.sandbox.run_shell("cp -r dist/probe 'a copy' && rm -r dist");
        app.launcher = app.sandbox.path("a copy/probe");
        let class_archive = app.sandbox.path("a copy/lib/rpack/startup.jsa");
        assert!(!contains(&fs::read(&class_archive).unwrap(), "rpack-train"));

        let launch = |args: &[&str]| app.command().env("CI", "1").env("PROBE_OPTS", LOG_CLASSES).args(args).run();
        assert_eq!(
            launch(&["location"]).ok(),
            format!("file:{}/a%20copy/lib/probe.jar\n", app.sandbox.root().display())
        );
        let class = if jdk.feature >= 17 { "Probe" } else { "java.util.jar.JarFile" };
        assert!(app.last_launch_shared(class));
        assert_eq!(launch(&["child-jvm", "-jar", app.sandbox.hello()]).ok(), HELLO);

        assert_eq!(launch(&["child-jvm", "-jar", "a copy/lib/probe.jar", "location"]).ok(), launch(&["location"]).ok());

        damage(&class_archive, overwrite_middle);
        launch(&["args", "fine"]).prints_only("fine\n");
    }
}
