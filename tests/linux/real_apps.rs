//! Real apps, packed with no flags, do real work as under `java -jar`, cold and warm.

use std::path::PathBuf;
use std::process::Command;

use crate::support::cache::{shared_classes, wait_for_builders};
use crate::support::servers::{Background, free_port};
use crate::support::{Jar, Jdk, Packed, Run, Runnable, Sandbox, args, toolbox, wait_until};

/// Each app's jar, the least Java that it needs, and arguments for a job. Writes the jobs' files.
pub fn jobs(sandbox: &Sandbox) -> Vec<(PathBuf, u32, &'static [&'static str])> {
    sandbox.write("in.js", "function greet(name) { return `Hello, ${name}`; }\nconsole.log(greet('you'), unknown);\n");
    sandbox.write("in.html", "<!DOCTYPE html><html lang=de><title>T</title><p><img src=a.png></div>");
    sandbox.write("In.java", "class In { int Field; }\n");
    // Debian's own jar has no Main-Class. Its Class-Path is absolute, and leads through links.
    let checkstyle = Jar::default().attribute("Main-Class", "com.puppycrawl.tools.checkstyle.Main");
    let jars = "checkstyle antlr4-runtime commons-lang3 commons-beanutils commons-collections3 guava commons-cli commons-logging picocli Saxon-HE reflections";
    let class_path: String = jars.split(' ').map(|name| format!("/usr/share/java/{name}.jar ")).collect();
    let checkstyle = checkstyle.attribute("Class-Path", &class_path).save(sandbox.path("check.jar"));
    vec![
        (toolbox("apps/closure.jar"), 21, &["--js", "in.js", "--language_out", "ECMASCRIPT5"]),
        (toolbox("apps/vnu.jar"), 17, &["--format", "json", "in.html"]),
        (checkstyle, 17, &["-c", "/sun_checks.xml", "In.java"]),
        ("/usr/share/java/js.jar".into(), 17, &["-e", "print(new java.sql.Date(0).getTime(), java.awt.Color.RED)"]),
    ]
}

fn options_variable(packed: &Packed) -> String {
    format!("{}_OPTS", packed.launcher.file_name().unwrap().to_str().unwrap().to_uppercase())
}

fn pack_and_move(sandbox: &Sandbox, jar: &std::path::Path, jdk: &Jdk) -> Packed {
    let packed = sandbox.pack(args![jar, "--jdk", jdk.home]);
    // Older JVMs archive no class from a path with a space.
    let prefix = if jdk.feature >= 25 { "with spaces " } else { "moved-" };
    let path = tempfile::Builder::new().prefix(prefix).tempdir_in(sandbox.root()).unwrap().keep().join("app");
    std::fs::rename(&packed.path, &path).unwrap();
    Packed { launcher: path.join(packed.launcher.file_name().unwrap()), path, ..packed }
}

#[test]
#[ignore = "needs the real apps: run scripts/test"]
fn tools_give_the_same_results_and_have_every_module_that_they_load() {
    let sandbox = Sandbox::new();
    for (jar, least, job) in jobs(&sandbox) {
        for jdk in [Jdk::since(least).next().unwrap(), Jdk::newest()] {
            let packed = pack_and_move(&sandbox, &jar, jdk);
            let expected = sandbox
                .command(jdk.tool("java"))
                .args(["-Xlog:class+load:file=loaded.log", "-Xshare:off", "-jar"])
                .arg(packed.path.join("lib").join(jar.file_name().unwrap()))
                .args(job)
                .run();
            assert!(
                expected.stdout.len() + expected.stderr.len() > 20 && !expected.stderr.contains("Exception"),
                "{expected:#?}"
            );
            let launch = |options: &str| {
                let mut command = sandbox.command(&packed.launcher);
                command.env("PATH", "").env_remove("RPACK_STARTUP_CACHE").env(options_variable(&packed), options);
                assert_eq!(command.args(job).run(), expected, "{}", jar.display());
                wait_for_builders(&sandbox);
            };
            launch("");
            launch("-Xlog:class+load:file=warm.log");
            let shared = shared_classes(&sandbox.path("warm.log"));
            assert!(
                shared.lines().filter(|class| class.starts_with("com.") || class.starts_with("org.")).count() > 100
            );

            // An older jdeps fails on a newer module descriptor, even one that it should not read.
            let mut jdeps = sandbox.command(Jdk::newest().tool("jdeps"));
            jdeps.args(["--multi-release", "17", "--ignore-missing-deps", "--print-module-deps"]).arg(&jar);
            let by_jdeps = jdeps.run().ok();
            let log = sandbox.read("loaded.log");
            let loaded = log.lines().filter_map(|line| line.split_once("source: jrt:/")).map(|(_, module)| module);
            for module in
                loaded.chain(by_jdeps.trim().split(',').filter(|name| name.starts_with("j") && !name.contains(' ')))
            {
                assert!(packed.has(module), "{} lacks {module}", jar.display());
            }
        }
    }
}

/// Has WireMock, which `command` starts, answer over HTTPS. Returns the answer and how it ended.
pub fn serve_https(sandbox: &Sandbox, command: &mut Command, signal: &str) -> (String, i32) {
    sandbox.write("mappings/hi.json", r#"{"request": {"url": "/hi"}, "response": {"body": "hello"}}"#);
    let port = free_port().to_string();
    let mut server =
        Background::start(command.args(["--disable-http", "--bind-address", "127.0.0.1", "--https-port", &port]));
    let mut answer = Run { status: 1, stdout: String::new(), stderr: String::new() };
    wait_until("WireMock answers", || {
        answer = sandbox.command("curl").args(["-sk", &format!("https://127.0.0.1:{port}/hi")]).run();
        answer.status == 0
    });
    server.signal(signal);
    (answer.stdout, server.finish().status)
}

#[test]
#[ignore = "needs the real apps: run scripts/test"]
fn a_server_answers_over_https() {
    let sandbox = Sandbox::with_committed_launcher();
    for jdk in [Jdk::since(17).next().unwrap(), Jdk::newest()] {
        let packed = pack_and_move(&sandbox, &toolbox("apps/wiremock.jar"), jdk);
        for is_warm in [false, true] {
            let mut command = sandbox.command(&packed.launcher);
            command
                .env("PATH", "")
                .env_remove("RPACK_STARTUP_CACHE")
                .env("WIREMOCK_OPTS", "-Xlog:class+load:file=loaded.log");
            assert_eq!(serve_https(&sandbox, &mut command, "TERM"), ("hello".into(), 143));
            assert_eq!(shared_classes(&sandbox.path("loaded.log")).contains("WireMockServer\n"), is_warm);
            wait_for_builders(&sandbox);
        }
    }
}
