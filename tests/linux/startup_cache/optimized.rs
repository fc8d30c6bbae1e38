//! `--optimize startup`, and the options that the launcher adds without it.

use super::app::CachingApp;
use crate::linux::scripts::distribution;
use crate::support::startup_cache::wait_for_builders;
use crate::support::{Jdk, Runnable, Sandbox, args, toolbox};

const OPTIMIZE: [&str; 2] = ["--optimize", "startup"];
const SHOW_FLAGS: &str = "-XX:+PrintCommandLineFlags";
const ONLY_C1: &str = "-XX:TieredStopAtLevel=1";
const SERIAL: &str = "-XX:+UseSerialGC";
/// Of the probe's commands that these tests use, only `options` loads this.
const LOADED_FOR_OPTIONS: &str = "java.lang.management.ManagementFactory";
/// With a trimmed runtime, even one from jlink, Java 26 cannot load a linked archive, and so gets a plain one.
const JAVAS_THAT_LINK: [u32; 2] = [25, 27];

/// The flags of a launch that has these options in the variable. It is no launch that the cache would learn from.
fn flags_with(app: &CachingApp, variable: &str, options: &str) -> String {
    let mut command = app.command();
    let run = command.env("CI", "1").env(variable, format!("{SHOW_FLAGS} {options}")).args(["args", "fine"]).run();
    assert!(run.status == 0 && run.stdout.ends_with("fine\n"), "{options}: {run:#?}");
    run.stdout
}

#[test]
fn it_is_unseen_on_every_java_and_links_classes_where_that_is_safe() {
    for jdk in Jdk::since(8) {
        let app = CachingApp::pack(jdk, &OPTIMIZE);
        for _ in ["recording", "warm"] {
            let run = app.command().arg("options").run();
            assert!(run.stderr.is_empty() && run.stdout.lines().all(|line| line.starts_with("-Drpack.")), "{run:#?}");
            app.wait_for_builders();
        }
        let flags = flags_with(&app, "PROBE_OPTS", "");
        assert!(flags.contains(ONLY_C1) && flags.contains(SERIAL), "{flags}");
        let flags = flags_with(&app, "JAVA_TOOL_OPTIONS", "-XX:+UseParallelGC -XX:TieredStopAtLevel=3");
        assert!(flags.contains("TieredStopAtLevel=3") && !flags.contains(SERIAL), "{flags}");
        if !JAVAS_THAT_LINK.contains(&jdk.feature) {
            assert!(jdk.feature == 8 || app.shares("Probe", "", &["args"]));
            continue;
        }

        assert!(app.shares(LOADED_FOR_OPTIONS, "", &["args"]), "a linked class is loaded, used or not");
        assert!(app.shares(LOADED_FOR_OPTIONS, "-XX:+UseG1GC -Xmx32m", &["args"]));
        // The JVM would end if it had no room for a linked archive's objects.
        app.assert_warms("-Xms1m");
        assert!(!app.last_launch_shared(LOADED_FOR_OPTIONS));
    }
}

#[test]
fn the_users_choice_wins_from_every_source() {
    let app = CachingApp::pack(Jdk::newest(), &OPTIMIZE);
    let choice = "-XX:+UseG1GC -XX:-TieredCompilation";
    app.sandbox.write("choice", choice);
    let sources = [
        ("JDK_JAVA_OPTIONS", choice),
        ("_JAVA_OPTIONS", choice),
        ("PROBE_OPTS", "@choice"),
        ("JAVA_TOOL_OPTIONS", "-XX:VMOptionsFile=choice"),
    ];
    for (variable, options) in sources {
        let flags = flags_with(&app, variable, options);
        assert!(flags.contains("+UseG1GC") && !flags.contains(ONLY_C1), "{variable}: {flags}");
    }
}

#[test]
fn by_default_c2_starts_later_unless_the_user_says_when() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
    let flags = |options: &str| {
        app.command().env("JAVA_TOOL_OPTIONS", format!("{SHOW_FLAGS} {options}")).arg("args").run().stdout
    };
    let usual = flags("");
    assert!(usual.contains("Tier4InvocationThreshold") && !usual.contains(ONLY_C1), "{usual}");
    let chosen = flags("-XX:Tier4CompileThreshold=1234");
    assert!(chosen.contains("Tier4CompileThreshold=1234") && !chosen.contains("Tier4InvocationThreshold"), "{chosen}");
}

#[test]
fn a_trained_archive_is_linked_and_serves_any_copy() {
    for jdk in Jdk::since(21) {
        let mut app = CachingApp::pack(jdk, &["--optimize", "startup", "--train", "options"]);
        app.sandbox.run_shell("cp -r dist/probe copy && rm -r dist");
        app.launcher = app.sandbox.path("copy/probe");
        assert!(app.shares("Probe", "", &["args"]));
        assert_eq!(app.last_launch_shared(LOADED_FOR_OPTIONS), jdk.feature == 25);
        let location = format!("file:{}\n", app.sandbox.path("copy/lib/probe.jar").display());
        app.command().arg("location").run().prints_only(&location);
        app.launch("-Xms1m");
    }
}

#[test]
fn a_scripts_jvm_is_optimized_and_its_children_are_not() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack(args![distribution(&sandbox), OPTIMIZE[0], OPTIMIZE[1]]);
    for _ in ["recording", "warm"] {
        let mut app = sandbox.command_with_cache(&packed.launcher);
        // The child gets its parent's options, and so prints its flags too.
        let flags =
            app.env("TOOL_OPTS", SHOW_FLAGS).args(["child-jvm", "-cp", "tool/lib/*", "Probe", "args"]).run().ok();
        let has_only_c1: Vec<bool> = flags.lines().map(|line| line.contains(ONLY_C1)).collect();
        assert_eq!(has_only_c1, [true, false], "{flags}");
        wait_for_builders(&sandbox);
    }
}

/// This checker's schema is so deep that C1's frames for it outgrow the usual stack.
#[test]
#[ignore = "needs real apps: run scripts/test"]
fn a_deep_recursion_that_fits_under_java_still_fits() {
    let sandbox = Sandbox::new();
    let page = sandbox.write("page.html", "<!DOCTYPE html><html lang=en><title>Title</title><p>Text");
    let packed = sandbox.pack(args![toolbox("apps/vnu.jar"), OPTIMIZE]);
    assert_eq!(sandbox.run(packed.launcher, [page]), "");
}
