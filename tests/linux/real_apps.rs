//! Real apps, packed with no flags, do real work as under `java -jar`, cold and warm.

use std::path::Path;
use std::process::Command;

use crate::support::real_apps::{Job, assert_wiremock_answers, checkstyle, closure_compiler, html_checker, rhino};
use crate::support::startup_cache::{LOG_CLASSES, shared_classes, wait_for_builders};
use crate::support::{ENDED_BY_SIGTERM, Jdk, Packed, Runnable, Sandbox, args, toolbox};

fn pack_and_move(sandbox: &Sandbox, jar: &Path, jdk: &Jdk) -> Packed {
    let packed = sandbox.pack(args![jar, "--jdk", jdk.dir]);
    // Older JVMs archive no class from a path with a space.
    let path = sandbox.new_folder().join(if jdk.feature >= 25 { "with spaces" } else { "moved" });
    std::fs::rename(&packed.path, &path).unwrap();
    Packed { launcher: path.join(packed.launcher.file_name().unwrap()), path, ..packed }
}

/// The app gets the start-up cache, these JVM options, and no way to find another program.
fn command(sandbox: &Sandbox, packed: &Packed, options: &str) -> Command {
    let name = packed.launcher.file_name().unwrap().to_str().unwrap();
    let mut command = sandbox.command_with_cache(&packed.launcher);
    command.env("PATH", "").env(format!("{}_OPTS", name.to_uppercase()), options);
    command
}

fn modules_by_jdeps(sandbox: &Sandbox, jar: &Path) -> Vec<String> {
    // An older jdeps fails on a newer module descriptor, even one that it should not read.
    let mut jdeps = sandbox.jdk_tool(Jdk::newest(), "jdeps");
    jdeps.args(["--multi-release", "17", "--ignore-missing-deps", "--print-module-deps"]).arg(jar);
    let printed = jdeps.run().ok();
    let is_module_of_jdk = |name: &&str| name.starts_with('j') && !name.contains(' ');
    printed.trim().split(',').filter(is_module_of_jdk).map(str::to_owned).collect()
}

fn assert_job_is_as_under_java(sandbox: &Sandbox, job: &Job, jdk: &Jdk, packed: &Packed) {
    let shipped_jar = packed.path.join("lib").join(job.jar.file_name().unwrap());
    let mut java = sandbox.command(jdk.tool("java"));
    let expected =
        java.args(args!["-Xlog:class+load:file=java.log", "-Xshare:off", "-jar", shipped_jar, job.args]).run();
    assert!(expected.stdout.len() + expected.stderr.len() > 20, "{expected:#?}");
    assert!(!expected.stderr.contains("Exception"), "{expected:#?}");
    for line in sandbox.read("java.log").lines() {
        if let Some((_, module)) = line.split_once("source: jrt:/") {
            assert!(packed.has(module), "{} lacks {module}", job.jar.display());
        }
    }

    for options in ["", LOG_CLASSES] {
        assert_eq!(command(sandbox, packed, options).args(job.args).run(), expected, "{}", job.jar.display());
        wait_for_builders(sandbox);
    }
    let shared = shared_classes(&sandbox.path("loaded.log"));
    assert!(shared.iter().filter(|class| class.starts_with("com.") || class.starts_with("org.")).count() > 100);
}

#[test]
#[ignore = "needs the real apps: run scripts/test"]
fn tools_give_the_same_results_and_have_every_module_that_they_load() {
    let sandbox = Sandbox::new();
    for job in [closure_compiler(&sandbox), html_checker(&sandbox), checkstyle(&sandbox), rhino()] {
        let by_jdeps = modules_by_jdeps(&sandbox, &job.jar);
        for jdk in Jdk::oldest_and_newest_since(job.oldest_java) {
            let packed = pack_and_move(&sandbox, &job.jar, jdk);
            assert_job_is_as_under_java(&sandbox, &job, jdk, &packed);
            for module in &by_jdeps {
                assert!(packed.has(module), "{} lacks {module}", job.jar.display());
            }
        }
    }
}

#[test]
#[ignore = "needs the real apps: run scripts/test"]
fn a_server_answers_over_https() {
    // The committed launcher, too, must run a real app cold and warm.
    let sandbox = Sandbox::with_committed_launcher();
    for jdk in Jdk::oldest_and_newest_since(17) {
        let packed = pack_and_move(&sandbox, &toolbox("apps/wiremock.jar"), jdk);
        for is_warm in [false, true] {
            let mut server = assert_wiremock_answers(&sandbox, &mut command(&sandbox, &packed, LOG_CLASSES));
            server.signal("TERM");
            assert_eq!(server.finish().status, ENDED_BY_SIGTERM);
            let shared = shared_classes(&sandbox.path("loaded.log"));
            assert_eq!(shared.iter().any(|class| class.ends_with("WireMockServer")), is_warm);
            wait_for_builders(&sandbox);
        }
    }
}
