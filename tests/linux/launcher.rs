//! The launcher's dealings with Linux: signals, links, locales and the dynamic loader.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::servers::Background;
use crate::support::{Jdk, Runnable, Sandbox, args};

#[test]
fn signals_children_and_crashes_are_as_under_java() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.home]);
        let both = |work: &dyn Fn(&mut Command) -> crate::support::Run| {
            // `env` undoes a SIGINT that the test runner's own parent may have set to be ignored.
            let through_env = |program| {
                let mut command = sandbox.command("env");
                command.arg("--default-signal=INT").arg(program);
                command
            };
            let ours = work(&mut through_env(packed.launcher.clone()));
            assert_eq!(ours, work(through_env(jdk.tool("java")).args(["-jar", "probe.jar"])));
            ours
        };
        for (signal, status) in [("INT", 130), ("TERM", 143)] {
            let run = both(&|command| {
                let mut app = Background::start(command.arg("wait"));
                app.line();
                app.signal(signal);
                app.finish()
            });
            assert_eq!((run.status, run.stdout.as_str()), (status, "ready\nhook\n"));
        }
        both(&|command| {
            command
                .args(["child", "sh", "-c", "env | sort; grep -E 'Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd"])
                .run()
        });
        both(&|command| command.env("LANG", "C").args(["args", "é"]).run());

        let crash = both(&|command| {
            let run = command.arg("crash").run();
            let report = sandbox.names_in("").into_iter().find(|name| name.starts_with("hs_err_pid")).unwrap();
            fs::remove_file(sandbox.path(report)).unwrap();
            crate::support::Run { stdout: String::new(), stderr: String::new(), ..run }
        });
        assert_eq!(crash.status, 134);
    }
}

#[test]
fn the_home_is_found_from_the_real_path() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.hello()]);
    let assert_runs = |command: &mut Command| assert_eq!(command.run().ok(), "Hello, world!\n");
    fs::create_dir(sandbox.path("path")).unwrap();
    symlink(&packed.launcher, sandbox.path("first")).unwrap();
    symlink("../first", sandbox.path("path/second")).unwrap();
    assert_runs(sandbox.command("/usr/bin/env").env("PATH", sandbox.path("path")).arg("second"));

    fs::create_dir_all(packed.path.join("bin/amd64")).unwrap();
    for place in ["renamed", "bin/hello", "bin/amd64/hello"] {
        fs::hard_link(&packed.launcher, packed.path.join(place)).unwrap();
        assert_runs(&mut sandbox.command(packed.path.join(place)));
    }
    sandbox.command("sh").current_dir(&packed.path).args(["-c", "cp -r jre/* . && rm -r jre"]).run().ok();
    assert_runs(&mut sandbox.command(packed.path.join("bin/hello")));

    fs::hard_link(&packed.launcher, sandbox.path("alone")).unwrap();
    sandbox.command(sandbox.path("alone")).run().fails(2, "Move the whole app");
}

#[test]
fn a_folder_beyond_ascii_works_even_in_the_c_locale() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.home, "-o", "Übung 中文 😀"]);
        for (variable, locale) in [("LC_ALL", "C"), ("LANG", "xx_YY.UTF-8")] {
            let environment = sandbox
                .command(&packed.launcher)
                .env_remove("LANG")
                .env(variable, locale)
                .args(["child", "env"])
                .run()
                .ok();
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
    let path = format!("{0}/lib/server:{0}/lib", other.home.display());
    let launch = |args: &[&str]| sandbox.command(&packed.launcher).env("LD_LIBRARY_PATH", &path).args(args).run().ok();
    let mapped = launch(&["child", "sh", "-c", "echo $LD_LIBRARY_PATH; cat /proc/$PPID/maps"]);
    assert_eq!(mapped.lines().next(), Some(path.as_str()));
    let is_jdks =
        |line: &&str| ["libjvm", "libjava", "libnio", "libnet", "libjimage"].iter().any(|name| line.contains(name));
    assert!(mapped.lines().filter(is_jdks).all(|line| line.contains(packed.path.to_str().unwrap())), "{mapped}");
}

#[test]
#[ignore = "needs gcc: run scripts/test"]
fn an_included_jni_library_loads_and_finds_libjawt() {
    let sandbox = Sandbox::new();
    sandbox.write("native.c", "extern int JAWT_GetAWT(void *, void *); void *used = JAWT_GetAWT;");
    for (jdk, libraries) in [(Jdk::linux(8), "jre/lib/amd64"), (Jdk::linux(17), "lib")] {
        sandbox
            .command("gcc")
            .args(["-shared", "-fPIC", "native.c", "-o", "libnative.so", "-ljawt", "-L"])
            .arg(jdk.home.join(libraries))
            .run()
            .ok();
        for packed in sandbox.pack_all(args![
            sandbox.probe(),
            "--jdk",
            jdk.home,
            "--include",
            "libnative.so",
            "--add-modules",
            "java.desktop",
            "--format",
            "dir,single"
        ]) {
            assert_eq!(sandbox.command(packed.launcher).args(["library", "native"]).run().ok(), "loaded\n");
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
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 0o777, 0o700);
}

#[test]
fn a_launch_during_the_first_ones_shutdown_becomes_the_first() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![sandbox.probe(), "--single-instance", "--jdk", jdk.home]);
        let mut first = Background::start(sandbox.command(&packed.launcher).arg("slow-hook"));
        assert_eq!(first.line(), "in the hook");
        let mut second = Background::start(sandbox.command(&packed.launcher).args(["args", "started"]));
        // Time for the first to take the message, if it wrongly would.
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
