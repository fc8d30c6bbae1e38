//! The start-up cache is used, and never changes what the app does.

use std::fs;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::servers::Background;
use crate::support::{Jar, Jdk, Run, Runnable, Sandbox, args, cache, contains, files_in, wait_until};

const SHARED: &str = "shared objects file";

struct Warm {
    sandbox: Sandbox,
    launcher: PathBuf,
}

impl Warm {
    fn pack(jdk: &Jdk, options: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        let launcher = sandbox
            .pack(args![sandbox.probe(), "--jdk", jdk.home].into_iter().chain(options.iter().map(Into::into)))
            .launcher;
        Self { sandbox, launcher }
    }

    fn command(&self) -> Command {
        let mut command = self.sandbox.command(&self.launcher);
        command.env_remove("RPACK_STARTUP_CACHE");
        command
    }

    /// Runs it, and checks that only the app printed.
    #[track_caller]
    fn launch(&self, options: &str) {
        let run = self.command().env("PROBE_OPTS", options).args(["args", "fine"]).run();
        assert_eq!(run, Run { status: 0, stdout: "fine\n".into(), stderr: String::new() }, "{options}");
    }

    fn builders(&self) -> Vec<String> {
        cache::builders(&self.sandbox)
    }

    fn settle(&self) {
        cache::wait_for_builders(&self.sandbox);
    }

    /// Runs a shell script, in which `$0` is the launcher, behind `prefix`. Only the app may print.
    #[track_caller]
    fn run_script(&self, prefix: &[&str], script: &str) -> String {
        let mut command = self.sandbox.command("env");
        let run =
            command.env_remove("RPACK_STARTUP_CACHE").args(prefix).args(["sh", "-c", script]).arg(&self.launcher).run();
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{script}");
        run.stdout
    }

    fn recordings(&self) -> usize {
        files_in(&self.sandbox.path("home/.cache")).iter().filter(|file| file.ends_with(".recording")).count()
    }

    fn archives(&self) -> Vec<PathBuf> {
        let cache = self.sandbox.path("home/.cache");
        files_in(&cache).into_iter().filter(|file| file.ends_with(".jsa")).map(|file| cache.join(file)).collect()
    }

    /// Whether a launch with `args` takes the class from an archive.
    fn shares(&self, class: &str, options: &str, args: &[&str]) -> bool {
        self.command().env("PROBE_OPTS", format!("{options} -Xlog:class+load:file=loaded.log")).args(args).run().ok();
        self.sandbox.read("loaded.log").contains(&format!(" {class} source: {SHARED}"))
    }

    #[track_caller]
    fn assert_warms(&self, options: &str) {
        self.launch(options);
        self.settle();
        assert!(self.shares("Probe", options, &["args", "fine"]), "{options}");
    }
}

impl Drop for Warm {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.settle();
        }
    }
}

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
        let app = Warm::pack(jdk, &[]);
        // Many launches at once leave one archive.
        let launches: Vec<_> = (0..16).map(|_| Background::start(app.command().args(["args", "fine"]))).collect();
        launches.into_iter().for_each(|mut launch| {
            assert_eq!(launch.finish(), Run { status: 0, stdout: "fine\n".into(), stderr: String::new() })
        });
        app.assert_warms("");
        assert_eq!(app.archives().len(), 1);

        // What the first runs did not load is added once it is used.
        let management = "java.lang.management.ManagementFactory";
        assert!(!app.shares(management, "", &["options"]));
        app.settle();
        assert!(app.shares(management, "", &["options"]));

        damage(&app.archives()[0], overwrite_middle);
        app.assert_warms("");
        damage(&app.archives()[0], |file, size| file.set_len(size / 2).unwrap());
        app.launch("");
        app.settle();

        assert_eq!(
            app.command().args(["exit", "7"]).run(),
            Run { status: 7, stdout: String::new(), stderr: "leaving\n".into() }
        );
        assert_eq!(app.command().args(["child-jvm", "-jar", app.sandbox.hello()]).run().ok(), "Hello, world!\n");
        for options in ["-XX:+UseSerialGC -Xmx32m", "-XX:+UseParallelGC", "-Xshare:off", "-Xshare:auto"] {
            app.launch(options);
        }
        let agent = Jar::default().attribute("Premain-Class", "Probe").save(app.sandbox.path("agent.jar"));
        let with_agent = Warm::pack(jdk, &[]);
        with_agent.launch(&format!("-javaagent:{}", agent.display()));
        assert!(with_agent.builders().is_empty());
    }
}

#[test]
fn options_that_an_archive_depends_on_get_their_own() {
    for jdk in Jdk::since(11) {
        // Java 11 has no archives for heaps that are too large for compressed pointers.
        let heap = if jdk.feature == 11 { "-Xmx1g" } else { "-Xmx40g" };
        Warm::pack(jdk, &["--jvm-option", "--add-opens java.base/java.lang=ALL-UNNAMED"]).assert_warms(heap);
    }
}

#[test]
#[ignore = "needs gcc: run scripts/test"]
fn a_heap_that_is_a_share_of_a_large_machine_gets_an_archive_that_fits() {
    for jdk in Jdk::since(17) {
        let app = Warm::pack(jdk, &[]);
        let source = "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <unistd.h>\n\
            long sysconf(int name) { return name == _SC_PHYS_PAGES ? (128L << 30) / 4096 : ((long (*)(int)) dlsym(RTLD_NEXT, \"sysconf\"))(name); }";
        app.sandbox.write("large.c", source);
        app.sandbox.command("gcc").args(["-shared", "-fPIC", "large.c", "-o", "large.so"]).run().ok();
        let launch = "LD_PRELOAD=$PWD/large.so PROBE_OPTS='-XX:MaxRAMPercentage=75 -XX:-UseContainerSupport \
                      -Xlog:class+load:file=loaded.log' \"$0\" args fine";
        for _ in 0..2 {
            assert_eq!(app.run_script(&[], launch), "fine\n");
            app.settle();
        }
        assert!(cache::shared_classes(&app.sandbox.path("loaded.log")).contains("\nProbe\n"));
    }
}

#[test]
#[ignore = "needs gcc: run scripts/test"]
fn another_jvm_gets_no_option_of_hotspots() {
    let app = Warm::pack(Jdk::newest(), &[]);
    let source = "#include <stdio.h>\nstruct option { char *text; void *extra; }; struct args { int version, count; struct option *options; };
        int JNI_GetDefaultJavaVMInitArgs(void *args) { return -1; }
        int JNI_CreateJavaVM(void *vm, void *env, struct args *args) { for (int i = 0; i < args->count; i++) puts(args->options[i].text); return -1; }";
    app.sandbox.write("other.c", source);
    let libjvm = "dist/probe/jre/lib/server/libjvm.so";
    fs::remove_file(app.sandbox.path(libjvm)).unwrap();
    app.sandbox.command("gcc").args(["-shared", "-fPIC", "other.c", "-o", libjvm]).run().ok();
    let options = app.command().run().stdout;
    assert!(options.contains("-Djava.class.path=") && !options.contains("-X"), "{options}");
}

#[test]
fn a_child_jvm_of_any_version_takes_the_apps_input_arguments() {
    let app = Warm::pack(Jdk::newest(), &[]);
    for _ in ["recording", "warm"] {
        let options = app.command().arg("options").run().ok();
        for jdk in Jdk::since(8) {
            let mut child = app.sandbox.command(jdk.tool("java"));
            assert_eq!(child.args(options.lines()).args(["-jar", app.sandbox.hello()]).run().ok(), "Hello, world!\n");
        }
        assert!(!options.contains("-X"), "{options}");
        app.settle();
    }
}

#[test]
#[ignore = "needs root, for namespaces: run scripts/test"]
fn an_app_whose_builder_always_dies_with_it_still_warms() {
    let app = Warm::pack(Jdk::newest(), &[]);
    // When process 1 of a namespace ends, the kernel kills all the others.
    let namespace = ["unshare", "--pid", "--fork", "--mount-proc"];
    for _ in 0..4 {
        let launch = "PROBE_OPTS=-Xlog:class+load:file=loaded.log \"$0\" args fine; true";
        assert_eq!(app.run_script(&namespace, launch), "fine\n");
        assert!(app.recordings() <= 2);
    }
    assert!(cache::shared_classes(&app.sandbox.path("loaded.log")).contains("\nProbe\n"));
    assert_eq!((app.archives().len(), app.recordings()), (1, 0));
}

#[test]
#[ignore = "needs root, for namespaces: run scripts/test"]
fn no_zombie_is_left_where_process_1_collects_none() {
    let app = Warm::pack(Jdk::newest(), &[]);
    let launches = "for i in 1 2; do \"$0\" args fine; done; ps -e -o comm= | grep -c probe";
    // The shell becomes `cat`, which ends when the launches close the pipe.
    let script = format!("mkfifo pipe; (sleep 0.2; {launches}) > pipe & exec cat pipe");
    assert_eq!(app.run_script(&["unshare", "--pid", "--fork", "--mount-proc"], &script), "fine\nfine\n0\n");
    assert_eq!(app.archives().len(), 1);
}

#[test]
fn a_limit_on_the_size_of_files_does_not_stop_the_app() {
    let app = Warm::pack(Jdk::newest(), &["--single-instance"]);
    for blocks in [0, 8] {
        let script = format!("ulimit -f {blocks}; PROBE_OPTS=-XX:-UsePerfData \"$0\" args fine");
        assert_eq!(app.run_script(&[], &script), "fine\n");
        app.settle();
    }
}

#[test]
#[ignore = "needs root, for mounts: run scripts/test"]
fn no_archive_is_built_where_a_memory_limit_leaves_no_room() {
    let app = Warm::pack(Jdk::newest(), &[]);
    // The files of a control group stand in for a real one, which not every test machine can make.
    let launch_with = |megabytes: u64| {
        let script = format!(
            "mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir memory && \
             echo {} | tee memory.max > memory/memory.limit_in_bytes && \
             echo 50000000 | tee memory.current > memory/memory.usage_in_bytes && \
             PROBE_OPTS=-XX:-UseContainerSupport \"$0\" args fine",
            megabytes << 20
        );
        assert_eq!(app.run_script(&["unshare", "--mount"], &script), "fine\n");
        app.settle();
    };
    launch_with(200);
    assert_eq!((app.archives().len(), app.recordings()), (0, 0));
    fs::remove_dir_all(app.sandbox.path("home/.cache")).unwrap();
    launch_with(2000);
    assert_eq!(app.archives().len(), 1);
}

#[test]
fn a_changed_jar_never_runs_stale_code() {
    for jdk in Jdk::since(11) {
        let app = Warm::pack(jdk, &[]);
        let write_jar = |text: &[u8]| {
            let mut class = Jar::class_bytes("Probe");
            let place = memchr::memmem::find(&class, b"leaving").unwrap();
            class[place..][..7].copy_from_slice(text);
            // The padding makes both jars the same size.
            let bytes = Jar::with_main("Probe").entry("Probe.class", class).bytes();
            damage(&app.launcher.with_file_name("lib/probe.jar"), |file, _| {
                file.write_all_at(&[vec![b'#'; 20_000 - bytes.len()], bytes.clone()].concat(), 0).unwrap()
            });
        };
        write_jar(b"version");
        app.assert_warms("");
        write_jar(b"changed");
        app.command().args(["exit", "0"]).run().fails(0, "changed");
    }
}

#[test]
fn a_killed_server_gets_an_archive_and_a_killed_build_is_made_up_for() {
    for jdk in Jdk::since(11) {
        let app = Warm::pack(jdk, &[]);
        let mut server = Background::start(app.command().arg("wait"));
        server.line();
        let builder = app.builders().remove(0);
        wait_until("the builder is in the background", || {
            fs::read_to_string(format!("/proc/{builder}/stat")).unwrap().split(' ').nth(18) == Some("19")
        });
        assert!(
            (0..3)
                .all(|stream| fs::read_link(format!("/proc/{builder}/fd/{stream}")).unwrap() == Path::new("/dev/null"))
        );
        drop(server);
        app.settle();
        assert!(app.shares("Probe", "", &["args"]));

        app.settle();
        fs::remove_dir_all(app.sandbox.path("home/.cache")).unwrap();
        app.launch("");
        wait_until("a JVM is building", || app.builders().len() > 1);
        Command::new("kill").arg("-KILL").args(app.builders()).run();
        app.settle();
        app.assert_warms("");
    }
}

#[test]
fn a_build_that_fails_is_not_retried_at_once() {
    let app = Warm::pack(Jdk::newest(), &[]);
    let java = app.sandbox.write(
        "dist/probe/jre/bin/java",
        format!("#!/bin/sh\necho >> {}\nexit 1\n", app.sandbox.path("attempts").display()),
    );
    fs::set_permissions(java, PermissionsExt::from_mode(0o755)).unwrap();
    let attempts_after_launch = || {
        app.launch("");
        app.settle();
        app.sandbox.read("attempts").len()
    };
    assert_eq!(attempts_after_launch(), attempts_after_launch());
}

#[test]
fn nothing_is_cached_where_it_is_unwanted_or_unsafe() {
    let app = Warm::pack(Jdk::newest(), &[]);
    let shared = app.sandbox.path("shared");
    fs::create_dir(&shared).unwrap();
    fs::set_permissions(&shared, PermissionsExt::from_mode(0o777)).unwrap();
    let file = app.sandbox.write("file", "");
    let settings = [
        ("CI", "true"),
        ("RPACK_STARTUP_CACHE", "off"),
        ("XDG_CACHE_HOME", shared.to_str().unwrap()),
        ("XDG_CACHE_HOME", file.to_str().unwrap()),
        ("HOME", "/proc/none"),
    ];
    for (name, value) in settings {
        assert_eq!(app.command().env(name, value).args(["args", "fine"]).run().ok(), "fine\n");
        assert!(
            app.builders().is_empty() && !app.sandbox.path("home").exists() && app.sandbox.names_in(&shared).is_empty(),
            "{name}"
        );
    }
    let switched_off = Warm::pack(Jdk::newest(), &["--startup-cache", "off"]);
    switched_off.launch("");
    assert!(!switched_off.sandbox.path("home").exists());

    app.assert_warms("");
    fs::set_permissions(app.archives()[0].parent().unwrap(), PermissionsExt::from_mode(0o777)).unwrap();
    assert!(!app.shares("Probe", "", &["args", "fine"]));
}

#[test]
#[ignore = "needs root, for namespaces: run scripts/test"]
fn a_full_or_read_only_cache_and_process_1_just_start() {
    for jdk in Jdk::since(11) {
        let app = Warm::pack(jdk, &[]);
        fs::create_dir_all(app.sandbox.path("home/.cache")).unwrap();
        let in_namespace = |options: &[&str], script: &str| {
            assert_eq!(app.run_script(&[&["unshare"], options].concat(), script).replace("fine\n", ""), "", "{script}");
        };
        for mount_options in ["ro", "size=16k", "size=1m"] {
            in_namespace(
                &["--mount"],
                &format!(
                    "mount -t tmpfs -o {mount_options} none home/.cache && for i in 1 2 3; do \"$0\" args fine || exit; sleep 0.3; done"
                ),
            );
        }
        in_namespace(&["--pid", "--fork", "--mount-proc"], "exec \"$0\" args fine");
        assert!(app.sandbox.names_in("home/.cache").is_empty());
    }
}

#[test]
fn archives_of_removed_apps_go_and_the_cache_can_be_emptied() {
    let mut app = Warm::pack(Jdk::newest(), &[]);
    app.assert_warms("");
    let first = app.archives();
    app.settle();
    fs::rename(app.sandbox.path("dist"), app.sandbox.path("moved")).unwrap();
    app.launcher = app.sandbox.path("moved/probe/probe");
    app.assert_warms("");
    assert!(app.archives().len() == 1 && app.archives() != first);

    app.settle();
    assert_eq!(Path::new(app.sandbox.try_pack(["cache", "dir"]).ok().trim()), app.sandbox.path("home/.cache/rpack"));
    app.sandbox.try_pack(["cache", "clean"]).ok();
    assert!(app.archives().is_empty());
}

#[test]
fn a_trained_archive_is_used_from_the_first_launch_of_any_copy() {
    for jdk in Jdk::since(11) {
        // This run never ends by itself.
        let mut app = Warm::pack(jdk, &["--train", "wait", "--train-timeout", "3"]);
        app.sandbox.command("sh").args(["-c", "cp -r dist/probe 'a copy' && rm -r dist"]).run().ok();
        app.launcher = app.sandbox.path("a copy/probe");
        let archive = app.sandbox.path("a copy/lib/rpack/startup.jsa");
        assert!(!contains(&fs::read(&archive).unwrap(), "rpack-train"));

        let launch = |args: &[&str]| {
            app.command().env("CI", "1").env("PROBE_OPTS", "-Xlog:class+load:file=loaded.log").args(args).run()
        };
        assert_eq!(
            launch(&["location"]).ok(),
            format!("file:{}/a%20copy/lib/probe.jar\n", app.sandbox.root().display())
        );
        let class = if jdk.feature >= 17 { "Probe" } else { "java.util.jar.JarFile" };
        assert!(app.sandbox.read("loaded.log").contains(&format!(" {class} source: {SHARED}")));
        assert_eq!(launch(&["child-jvm", "-jar", app.sandbox.hello()]).ok(), "Hello, world!\n");

        assert_eq!(launch(&["child-jvm", "-jar", "a copy/lib/probe.jar", "location"]).ok(), launch(&["location"]).ok());

        damage(&archive, overwrite_middle);
        assert_eq!(launch(&["args", "fine"]), Run { status: 0, stdout: "fine\n".into(), stderr: String::new() });
    }
}
