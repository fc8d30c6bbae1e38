//! The `java` of an app with a start script or child JVMs is the JDK's in all but its start-up cache.

use std::fs;
use std::path::Path;

use super::scripts::distribution;
use crate::support::startup_cache::{LOG_CLASSES, shared_classes, wait_for_builders};
use crate::support::{HELLO, Jar, Jdk, Packed, Runnable, Sandbox, args, date_of, set_date};

/// Writes the module `shown` into the folder `modules`. It prints how it was started.
fn write_module(sandbox: &Sandbox) {
    let main = r#"package shown; public class Main { public static void main(String[] args) {
        System.out.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
        System.out.println(System.getProperty("java.class.path") + " " + System.getProperty("sun.java.command"));
        } }"#;
    let sources = [("module-info.java", "module shown { requires java.management; }"), ("shown/Main.java", main)];
    let classes = sandbox.compile(Jdk::newest(), &["--release", "11"], &sources);
    Jar::default().folder(&classes).save(sandbox.path("modules/shown.jar"));
}

#[test]
fn a_module_in_an_argfile_gets_an_archive_of_the_jdks_classes() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack(args![distribution(&sandbox), "--jdk", Jdk::newest().dir]);
    write_module(&sandbox);
    sandbox.write("options", format!("{LOG_CLASSES} -p modules -m shown/shown.Main"));
    let expected = sandbox.run(packed.runtime().join("bin/java-original"), ["@options"]);
    for _ in ["recording", "warm"] {
        sandbox.command_with_cache(packed.java_command()).arg("@options").run().prints_only(&expected);
        wait_for_builders(&sandbox);
    }
    let shared = shared_classes(&sandbox.path("loaded.log"));
    assert!(shared.contains("java.lang.management.ManagementFactory") && !shared.contains("shown.Main"));
}

#[test]
fn it_does_what_the_jdks_java_does() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([distribution(&sandbox)]);
    sandbox.probe();
    sandbox.write("options", "-cp probe.jar Probe args");
    sandbox.write("start", "-Da='b c' # Only the options are here.\n-cp");
    sandbox.write("nested", "@options");
    Jar::default().attribute("Premain-Class", "Probe").save(sandbox.path("agent.jar"));
    sandbox.write("broken.jar", "no zip");
    write_module(&sandbox);
    let lines = [
        "-version",
        "-XX:+Unknown -version",
        "-cp *:x -ea -Da=b Probe property java.class.path sun.java.command rpack.app.home a",
        "-jar -Xss2m probe.jar options",
        "Probe throw",
        "Absent",
        "-jar broken.jar",
        "@options @more",
        "@start probe.jar Probe options",
        "@nested",
        "@absent",
        "-javaagent:agent.jar Probe options",
        "-p modules -m shown/shown.Main a @b",
        "--module-path=modules --module=shown/shown.Main",
        "-m absent",
        "-m",
        "--add-opens",
        "--list-modules",
    ];
    for line in lines {
        let run = |name: &str| {
            let mut java = sandbox.command(packed.runtime().join("bin").join(name));
            java.env("CLASSPATH", "probe.jar").env("JDK_JAVA_OPTIONS", "-Dfrom=variable").args(line.split(' ')).run()
        };
        assert_eq!(run("java"), run("java-original"), "{line}");
    }

    fs::rename(packed.runtime(), sandbox.path("alone")).unwrap();
    assert_eq!(sandbox.run(sandbox.path("alone/bin/java"), ["-jar", sandbox.hello()]), HELLO);
}

/// Runs `java` with the cache, and waits for any build. Returns whether `class` came from a class archive.
fn shares(sandbox: &Sandbox, java: &Path, class_path: &str, class: &str) -> bool {
    assert_eq!(sandbox.command_with_cache(java).args([LOG_CLASSES, "-cp", class_path, "Hello"]).run().ok(), HELLO);
    wait_for_builders(sandbox);
    shared_classes(&sandbox.path("loaded.log")).contains(class)
}

#[test]
fn shipped_jars_are_archived_until_one_of_them_changes() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([distribution(&sandbox)]);
    let java = packed.java_command();
    Jar::default().attribute("Class-Path", "../named.jar").save(packed.path.join("lib/first.jar"));
    let save_named = |text: &str| Jar::with_main("Hello").entry("text", text).save(packed.path.join("named.jar"));
    let named = save_named("a");
    let class_path = |rest: &str| format!("{}/bin/../lib/first.jar:{rest}", packed.path.display());

    assert!(!shares(&sandbox, &java, &class_path("one.jar"), "Hello"));
    assert!(shares(&sandbox, &java, &class_path("other.jar"), "Hello"));

    // The JVM compares only sizes and dates, and would not notice this.
    let date = date_of(&named);
    set_date(&save_named("b"), date);
    assert!(!shares(&sandbox, &java, &class_path("one.jar"), "Hello"));
    assert_eq!(sandbox.names_in("home/.cache/rpack/startup-v1").len(), 1);
}

#[test]
fn class_paths_outside_the_app_share_one_archive_of_the_jdks_classes() {
    let sandbox = Sandbox::new();
    let java = sandbox.pack([distribution(&sandbox)]).java_command();
    let jar = sandbox.hello();
    assert!(!shares(&sandbox, &java, jar, "java.lang.Object"));
    assert!(shares(&sandbox, &java, &format!("one:{jar}"), "java.lang.Object"));
    assert!(!shares(&sandbox, &java, jar, "Hello"));
    sandbox.command_with_cache(&java).arg("-version").run().succeeds_saying("sharing");
    wait_for_builders(&sandbox);
    assert_eq!(sandbox.names_in("home/.cache/rpack/startup-v1").len(), 1);
}

#[test]
fn an_app_that_starts_jvms_gives_them_the_cache() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.probe()]);
    let child_shares_its_main_class = || {
        let mut parent = sandbox.command_with_cache(&packed.launcher);
        parent.args(["child-jvm", LOG_CLASSES, "-jar", "dist/probe/lib/probe.jar", "args", "a b"]);
        assert_eq!(parent.run().ok(), "a b\n");
        wait_for_builders(&sandbox);
        shared_classes(&sandbox.path("loaded.log")).contains("Probe")
    };
    assert!(!child_shares_its_main_class());
    assert!(child_shares_its_main_class());

    let keeps_the_jdks_java = |packed: Packed| !packed.runtime().join("bin/java-original").exists();
    assert!(keeps_the_jdks_java(sandbox.pack([sandbox.probe(), "--startup-cache", "off"])));
    assert!(keeps_the_jdks_java(sandbox.pack([sandbox.hello()])));
}

#[test]
fn a_packed_runtime_that_serves_as_a_jdk_gives_the_jdks_own_java() {
    let sandbox = Sandbox::new();
    let first = sandbox.pack([distribution(&sandbox)]).runtime();
    let second = &sandbox.outputs_of(sandbox.rpack().args(args![sandbox.hello(), "--jdk", first]))[0];
    assert_eq!(sandbox.run(second.java_command(), ["-jar", sandbox.hello()]), HELLO);
}
