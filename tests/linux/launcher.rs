//! The launcher's dealings with Linux: signals, links, locales and the dynamic loader.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::support::background::Background;
use crate::support::{
    ENDED_BY_SIGABRT, ENDED_BY_SIGINT, ENDED_BY_SIGTERM, HELLO, Jdk, Run, Runnable, Sandbox, args, mode_of,
};

/// Does `work` with our launcher and with `java -jar`, and checks that both end the same. Returns that ending.
#[track_caller]
fn assert_as_under_java(sandbox: &Sandbox, jdk: &Jdk, launcher: &Path, work: impl Fn(&mut Command) -> Run) -> Run {
    // `env` undoes a SIGINT that the test runner's own parent may have set to be ignored.
    let through_env = |program: &Path| {
        let mut command = sandbox.command("env");
        command.arg("--default-signal=INT").arg(program);
        command
    };
    let ours = work(&mut through_env(launcher));
    assert_eq!(ours, work(through_env(&jdk.tool("java")).args(["-jar", "probe.jar"])));
    ours
}

#[test]
fn signals_children_and_crashes_are_as_under_java() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let launcher = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.dir]).launcher;
        for (signal, status) in [("INT", ENDED_BY_SIGINT), ("TERM", ENDED_BY_SIGTERM)] {
            let run = assert_as_under_java(&sandbox, jdk, &launcher, |command| {
                let mut app = Background::start(command.arg("wait"));
                app.line();
                app.signal(signal);
                app.finish()
            });
            assert_eq!(run.status, status);
            assert_eq!(run.stdout, "ready\nhook\n");
        }
        let show_inherited = "env | sort; grep -E 'Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd";
        assert_as_under_java(&sandbox, jdk, &launcher, |app| app.args(["child", "sh", "-c", show_inherited]).run());
        assert_as_under_java(&sandbox, jdk, &launcher, |app| app.env("LANG", "C").args(["args", "é"]).run());

        let crash = assert_as_under_java(&sandbox, jdk, &launcher, |command| {
            let status = command.arg("crash").run().status;
            let report = sandbox.names_in("").into_iter().find(|name| name.starts_with("hs_err_pid")).unwrap();
            fs::remove_file(sandbox.path(report)).unwrap();
            // What the JVM prints has addresses and ids in it.
            Run { status, stdout: String::new(), stderr: String::new() }
        });
        assert_eq!(crash.status, ENDED_BY_SIGABRT);
    }
}

#[test]
fn the_app_home_is_found_from_the_real_path() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.hello()]);

    fs::create_dir(sandbox.path("path")).unwrap();
    symlink(&packed.launcher, sandbox.path("first")).unwrap();
    symlink("../first", sandbox.path("path/second")).unwrap();
    assert_eq!(sandbox.command("/usr/bin/env").env("PATH", sandbox.path("path")).arg("second").run().ok(), HELLO);

    fs::create_dir_all(packed.path.join("bin/amd64")).unwrap();
    for place in ["renamed", "bin/hello", "bin/amd64/hello"] {
        fs::hard_link(&packed.launcher, packed.path.join(place)).unwrap();
        sandbox.assert_says_hello(packed.path.join(place));
    }
    sandbox.command("sh").current_dir(&packed.path).args(["-c", "cp -r jre/* . && rm -r jre"]).run().ok();
    sandbox.assert_says_hello(packed.path.join("bin/hello"));

    fs::hard_link(&packed.launcher, sandbox.path("alone")).unwrap();
    sandbox.command(sandbox.path("alone")).run().fails(2, "Move the whole app");
}

#[test]
fn a_folder_beyond_ascii_works_even_in_the_c_locale() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.dir, "-o", "Übung 中文 😀"]);
        for (variable, locale) in [("LC_ALL", "C"), ("LANG", "xx_YY.UTF-8")] {
            let mut app = sandbox.command(&packed.launcher);
            let environment = app.env_remove("LANG").env(variable, locale).args(["child", "env"]).run().ok();
            let locales: Vec<_> =
                environment.lines().filter(|line| line.starts_with("LC_") || line.starts_with("LANG")).collect();
            assert_eq!(locales, [format!("{variable}={locale}")]);
        }
    }
}

#[test]
fn an_option_beyond_ascii_survives_the_c_locale() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.probe(), "--jvm-option", "-Dname=é"]);
    assert_eq!(sandbox.command(packed.launcher).env("LANG", "C").args(["property", "name"]).run().ok(), "<e9>\n");
}

#[test]
fn another_runtime_on_the_library_path_never_takes_over() {
    let sandbox = Sandbox::new();
    let other = Jdk::since(11).next().unwrap();
    let packed = sandbox.pack([sandbox.probe()]);
    let path = format!("{0}/lib/server:{0}/lib", other.dir.display());
    let launch = |args: &[&str]| sandbox.command(&packed.launcher).env("LD_LIBRARY_PATH", &path).args(args).run().ok();
    let mapped = launch(&["child", "sh", "-c", "echo $LD_LIBRARY_PATH; cat /proc/$PPID/maps"]);
    assert_eq!(mapped.lines().next(), Some(path.as_str()));
    let is_library_of_java =
        |line: &&str| ["libjvm", "libjava", "libnio", "libnet", "libjimage"].iter().any(|name| line.contains(name));
    assert!(
        mapped.lines().filter(is_library_of_java).all(|line| line.contains(packed.path.to_str().unwrap())),
        "{mapped}"
    );
}

#[test]
#[ignore = "needs gcc: run scripts/test"]
fn an_included_jni_library_loads_and_finds_libjawt() {
    let sandbox = Sandbox::new();
    sandbox.write("native.c", "extern int JAWT_GetAWT(void *, void *); void *used = JAWT_GetAWT;");
    for (jdk, libraries) in [(Jdk::linux(8), "jre/lib/amd64"), (Jdk::linux(17), "lib")] {
        let link_to_jawt = args!["-ljawt", "-L", jdk.dir.join(libraries)];
        sandbox.run("gcc", args!["-shared", "-fPIC", "native.c", "-o", "libnative.so", link_to_jawt]);
        let options = ["--include", "libnative.so", "--add-modules", "java.desktop", "--format", "dir,single"];
        for packed in sandbox.pack_all(args![sandbox.probe(), "--jdk", jdk.dir, options]) {
            assert_eq!(sandbox.run(packed.launcher, ["library", "native"]), "loaded\n");
        }
    }
}

#[test]
fn a_second_launch_hands_its_arguments_to_the_first() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.probe(), "--single-instance"]);
    for _ in 0..2 {
        let mut first = Background::start(sandbox.command(&packed.launcher).arg("wait"));
        assert_eq!(first.line(), "ready");
        assert_eq!(
            sandbox.command(&packed.launcher).current_dir(sandbox.path("dist")).args(["open", "", "é"]).run().ok(),
            ""
        );
        assert_eq!(first.line(), "again [open, , <e9>] in dist");
    }
    let folder = sandbox.path("home/.cache/rpack/instances-v1");
    assert_eq!(mode_of(&folder), 0o700);
}

#[test]
fn a_launch_during_the_first_ones_shutdown_becomes_the_first() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--single-instance", "--jdk", jdk.dir]);
        let mut first = Background::start(sandbox.command(&packed.launcher).arg("slow-hook"));
        assert_eq!(first.line(), "in the hook");
        let mut second = Background::start(sandbox.command(&packed.launcher).args(["args", "started"]));
        // This gives the first time to take the message, if it wrongly would.
        std::thread::sleep(std::time::Duration::from_millis(500));
        assert_eq!(first.finish().ok(), "in the hook\n");
        assert_eq!(second.finish().ok(), "started\n");
    }
}

#[test]
fn a_message_that_cannot_be_removed_does_not_end_the_handing_over() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.probe(), "--single-instance"]);
    let mut first = Background::start(sandbox.command(&packed.launcher).arg("wait"));
    first.line();
    let instances = sandbox.path("home/.cache/rpack/instances-v1");
    fs::create_dir(instances.join(&sandbox.names_in(&instances)[0]).join("0-1.message")).unwrap();
    let mut second = Background::start(sandbox.command("timeout").arg("60").arg(&packed.launcher).arg("open"));
    assert_eq!(second.finish().ok(), "");
    assert!(first.line().starts_with("again [open]"));
}
