//! The start-up cache copes with containers, limits, unsafe folders and other JVMs.

use std::fs;

use super::app::CachingApp;
use crate::support::{Jdk, Runnable, set_mode};

#[test]
#[ignore = "needs gcc: run scripts/test"]
fn a_heap_that_is_a_share_of_a_large_machine_gets_an_archive_that_fits() {
    for jdk in Jdk::since(17) {
        let app = CachingApp::pack(jdk, &[]);
        // This library makes the machine seem to have 128 GB.
        let source = r#"
            #define _GNU_SOURCE
            #include <dlfcn.h>
            #include <unistd.h>
            long sysconf(int name) {
                long (*real_sysconf)(int) = dlsym(RTLD_NEXT, "sysconf");
                return name == _SC_PHYS_PAGES ? (128L << 30) / 4096 : real_sysconf(name);
            }"#;
        app.sandbox.write("large.c", source);
        app.sandbox.run("gcc", ["-shared", "-fPIC", "large.c", "-o", "large.so"]);
        let launch = "LD_PRELOAD=$PWD/large.so PROBE_OPTS='-XX:MaxRAMPercentage=75 -XX:-UseContainerSupport \
                      -Xlog:class+load:file=loaded.log' \"$0\" args fine";
        for _ in 0..2 {
            assert_eq!(app.run_script(&[], launch), "fine\n");
            app.wait_for_builders();
        }
        assert!(app.last_launch_shared("Probe"));
    }
}

#[test]
#[ignore = "needs gcc: run scripts/test"]
fn another_jvm_gets_no_option_of_hotspots() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
    // This stands for another JVM, and prints the options that it gets.
    let source = "
        #include <stdio.h>
        struct option { char *text; void *extra; };
        struct args { int version, count; struct option *options; };
        int JNI_GetDefaultJavaVMInitArgs(void *args) { return -1; }
        int JNI_CreateJavaVM(void *vm, void *env, struct args *args) {
            for (int i = 0; i < args->count; i++) puts(args->options[i].text);
            return -1;
        }";
    app.sandbox.write("other.c", source);
    let libjvm = "dist/probe/jre/lib/server/libjvm.so";
    fs::remove_file(app.sandbox.path(libjvm)).unwrap();
    app.sandbox.run("gcc", ["-shared", "-fPIC", "other.c", "-o", libjvm]);
    let options = app.command().run().stdout;
    assert!(options.contains("-Djava.class.path="), "{options}");
    assert!(!options.lines().any(|option| option.starts_with("-X")), "{options}");
}

#[test]
#[ignore = "needs root, for namespaces: run scripts/test"]
fn an_app_whose_builder_always_dies_with_it_still_warms() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
    // When process 1 of a namespace ends, the kernel kills all the others.
    let namespace = ["unshare", "--pid", "--fork", "--mount-proc"];
    for _ in 0..4 {
        let launch = "PROBE_OPTS=-Xlog:class+load:file=loaded.log \"$0\" args fine; true";
        assert_eq!(app.run_script(&namespace, launch), "fine\n");
        assert!(app.count_recordings() <= 2);
    }
    assert!(app.last_launch_shared("Probe"));
    assert_eq!(app.class_archives().len(), 1);
    assert_eq!(app.count_recordings(), 0);
}

#[test]
#[ignore = "needs root, for namespaces: run scripts/test"]
fn no_zombie_is_left_where_process_1_collects_none() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
    let launches = "for i in 1 2; do \"$0\" args fine; done; ps -e -o comm= | grep -c probe";
    // The shell becomes `cat`, which ends when the launches close the pipe.
    let script = format!("mkfifo pipe; (sleep 0.2; {launches}) > pipe & exec cat pipe");
    assert_eq!(app.run_script(&["unshare", "--pid", "--fork", "--mount-proc"], &script), "fine\nfine\n0\n");
    assert_eq!(app.class_archives().len(), 1);
}

#[test]
fn a_limit_on_the_size_of_files_does_not_stop_the_app() {
    let app = CachingApp::pack(Jdk::newest(), &["--single-instance"]);
    for blocks in [0, 8] {
        let script = format!("ulimit -f {blocks}; PROBE_OPTS=-XX:-UsePerfData \"$0\" args fine");
        assert_eq!(app.run_script(&[], &script), "fine\n");
        app.wait_for_builders();
    }
}

#[test]
#[ignore = "needs root, for mounts: run scripts/test"]
fn no_archive_is_built_where_a_memory_limit_leaves_no_room() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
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
        app.wait_for_builders();
    };
    launch_with(200);
    assert_eq!(app.class_archives().len(), 0);
    assert_eq!(app.count_recordings(), 0);
    fs::remove_dir_all(app.sandbox.path("home/.cache")).unwrap();
    launch_with(2000);
    assert_eq!(app.class_archives().len(), 1);
}

#[test]
fn nothing_is_cached_where_it_is_unwanted_or_unsafe() {
    let app = CachingApp::pack(Jdk::newest(), &[]);
    let shared = app.sandbox.path("shared");
    fs::create_dir(&shared).unwrap();
    set_mode(&shared, 0o777);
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
        assert!(app.builders().is_empty(), "{name}");
        assert!(!app.sandbox.path("home").exists(), "{name}");
        assert!(app.sandbox.names_in(&shared).is_empty(), "{name}");
    }
    let switched_off = CachingApp::pack(Jdk::newest(), &["--startup-cache", "off"]);
    switched_off.launch("");
    assert!(!switched_off.sandbox.path("home").exists());

    app.assert_warms("");
    set_mode(app.class_archives()[0].parent().unwrap(), 0o777);
    assert!(!app.shares("Probe", "", &["args", "fine"]));
}

#[test]
#[ignore = "needs root, for namespaces: run scripts/test"]
fn a_full_or_read_only_cache_and_process_1_just_start() {
    for jdk in Jdk::since(11) {
        let app = CachingApp::pack(jdk, &[]);
        fs::create_dir_all(app.sandbox.path("home/.cache")).unwrap();
        let in_namespace = |options: &[&str], script: &str| {
            assert_eq!(app.run_script(&[&["unshare"], options].concat(), script).replace("fine\n", ""), "", "{script}");
        };
        for mount_options in ["ro", "size=16k", "size=1m"] {
            let launches = r#"for i in 1 2 3; do "$0" args fine || exit; sleep 0.3; done"#;
            in_namespace(&["--mount"], &format!("mount -t tmpfs -o {mount_options} none home/.cache && {launches}"));
        }
        in_namespace(&["--pid", "--fork", "--mount-proc"], "exec \"$0\" args fine");
        assert!(app.sandbox.names_in("home/.cache").is_empty());
    }
}
