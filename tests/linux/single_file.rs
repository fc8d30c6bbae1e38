//! Tests how single-file apps unpack and upgrade, and the data that they keep.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::support::background::Background;
use crate::support::{Jar, Jdk, Runnable, Sandbox, date_of, files_in, fingerprints, set_date};

#[test]
fn a_single_file_unpacks_once_and_heals() {
    let sandbox = Sandbox::new();
    let single = sandbox.path("renamed");
    fs::rename(sandbox.pack([sandbox.probe(), "--format", "single"]).launcher, &single).unwrap();
    let start = |args: &[&str]| Background::start(sandbox.command(&single).args(args));
    for millis in [3, 10, 20, 40] {
        let _killed = start(&["args"]);
        std::thread::sleep(Duration::from_millis(millis));
    }
    // A child sees no variable of the launcher's, and only its three streams and the folder that `ls` has open.
    let count_leftovers = "env | grep -c _RPACK; ls /proc/self/fd | wc -l";
    let at_once: Vec<_> = (0..8).map(|_| start(&["child", "sh", "-c", count_leftovers])).collect();
    for mut launch in at_once {
        assert_eq!(launch.finish().ok(), "0\n4\n");
    }
    assert_eq!(start(&["property", "rpack.app.launcher"]).line(), single.to_str().unwrap());

    let app_home = PathBuf::from(start(&["property", "rpack.app.home"]).line());
    let whole = fingerprints(&app_home);
    fs::remove_file(app_home.join("jre/lib/modules")).unwrap();
    fs::write(app_home.join("lib/probe.jar"), "cut").unwrap();
    assert_eq!(start(&["restart"]).finish().ok(), "again\n");
    assert_eq!(fingerprints(&app_home), whole);

    // A new version takes the old one's place, but not while that runs.
    let mut running = start(&["wait"]);
    running.line();
    Jar::with_main("Probe").entry("new", "").save(sandbox.path("probe.jar"));
    let newer = sandbox.pack(["probe.jar", "--format", "single"]).launcher;
    let app_home_of_newer = || PathBuf::from(sandbox.run(&newer, ["property", "rpack.app.home"]).trim());
    let second_app_home = app_home_of_newer();
    assert_ne!(second_app_home, app_home);
    assert!(fingerprints(&app_home) == whole);
    drop(running);
    assert_eq!(app_home_of_newer(), app_home);
    assert!(!second_app_home.exists());
    assert!(fingerprints(&app_home) != whole);

    let bytes = fs::read(&single).unwrap();
    fs::write(&single, &bytes[..bytes.len() / 2]).unwrap();
    start(&["args"]).finish().fails(1, "get this file again");
}

/// This app writes (`FILE=TEXT`) or removes (`-FILE`) notes beside its jar, and then prints all that lie there.
const NOTES: &str = r#"
    package demo;
    import java.nio.file.*;
    import java.util.*;
    public class MAIN {
        public static void main(String[] args) throws Exception {
            Path lib = Paths.get(MAIN.class.getProtectionDomain().getCodeSource().getLocation().toURI()).getParent();
            for (String arg : args) {
                if (arg.equals("wait")) {
                    System.out.println("ready");
                    System.in.read();
                } else if (arg.startsWith("-")) {
                    Files.delete(lib.resolve(arg.substring(1)));
                } else {
                    Path file = lib.resolve(arg.split("=")[0]);
                    Files.createDirectories(file.getParent());
                    Files.write(file, arg.split("=")[1].getBytes());
                }
            }
            TreeSet<String> found = new TreeSet<>();
            for (Path file : (Iterable<Path>) Files.walk(lib)::iterator) {
                if (!file.toString().endsWith(".note")) continue;
                found.add(lib.relativize(file) + "=" + new String(Files.readAllBytes(file)));
            }
            System.out.println(String.join(" ", found));
        }
    }"#;

/// Packs that app with `rpack`. It ships `default.note` and `settings.note`, which hold its version.
fn pack_notes(sandbox: &Sandbox, mut rpack: Command, main_class: &str, version: &str) -> PathBuf {
    let source = NOTES.replace("MAIN", main_class);
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &[(&format!("{main_class}.java"), &source)]);
    let jar = format!("app-{version}.jar");
    Jar::of_classes(&format!("demo.{main_class}"), &classes).save(sandbox.path(&jar));
    for file in ["default.note", "settings.note"] {
        rpack.arg("--include").arg(sandbox.write(file, version));
    }
    sandbox.outputs_of(rpack.args([&jar, "--format", "single"])).remove(0).launcher
}

/// Runs the app with no arguments, so that it only prints its notes.
fn notes(sandbox: &Sandbox, app: &Path) -> String {
    sandbox.command(app).run().ok()
}

#[test]
fn what_the_app_saves_outlasts_launches_versions_other_apps_and_cleaning() {
    let sandbox = Sandbox::new();
    let [first, second] = ["1", "2"].map(|version| pack_notes(&sandbox, sandbox.rpack(), "Main", version));
    let saved = "data/mine.note=saved default.note=1 settings.note=edited\n";
    assert_eq!(sandbox.run(&first, ["data/mine.note=saved", "settings.note=edited"]), saved);
    assert_eq!(notes(&sandbox, &first), saved);

    let unrelated = pack_notes(&sandbox, sandbox.rpack(), "Other", "9");
    assert_eq!(
        sandbox.run(&unrelated, ["data/mine.note=other"]),
        "data/mine.note=other default.note=9 settings.note=9\n"
    );
    sandbox.try_pack(["cache", "clean"]).ok();
    let _ = fs::remove_dir_all(sandbox.path("home/.cache"));
    assert_eq!(notes(&sandbox, &first), saved);

    assert_eq!(notes(&sandbox, &second), saved.replace("=1", "=2"));
    assert_eq!(sandbox.run(&second, ["-default.note"]), notes(&sandbox, &second));
    let app_homes = sandbox.path("home/.local/share/rpack-apps/single-v2/demo.app");
    assert_eq!(sandbox.names_in(app_homes.join("1/app/lib")), ["app-2.jar", "data", "rpack", "settings.note"]);
}

#[test]
fn two_versions_that_run_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    let [first, second] = ["1", "2"].map(|version| pack_notes(&sandbox, sandbox.rpack(), "Main", version));
    let mut old =
        Background::start(sandbox.command(&first).args(["early.note=old", "wait", "late.note=old", "both.note=old"]));
    old.line();
    assert_eq!(
        sandbox.run(&second, ["both.note=new"]),
        "both.note=new default.note=2 early.note=old settings.note=2\n"
    );
    assert_eq!(old.finish().ok(), "ready\nboth.note=old default.note=1 early.note=old late.note=old settings.note=1\n");

    assert_eq!(notes(&sandbox, &second), "both.note=old default.note=2 early.note=old late.note=old settings.note=2\n");
    let app_homes = sandbox.path("home/.local/share/rpack-apps/single-v2/demo.app");
    let set_aside = files_in(&app_homes.join("set-aside"));
    assert_eq!(set_aside.len(), 1);
    assert!(!app_homes.join("2").exists());
    assert_eq!(sandbox.read(app_homes.join("set-aside").join(&set_aside[0])), "new");
}

#[test]
#[ignore = "needs rpack 0.1.0: run scripts/test"]
fn what_an_app_of_the_first_release_saved_comes_along() {
    let sandbox = Sandbox::new();
    let old = pack_notes(&sandbox, sandbox.released_rpack(), "Main", "1");
    sandbox.run(&old, ["data/mine.note=saved", "settings.note=edited"]);
    sandbox.try_pack(["cache", "clean"]).ok();
    assert_eq!(files_in(&sandbox.path("home/.cache")).iter().filter(|file| file.contains("/jre/")).count(), 0);

    let new = pack_notes(&sandbox, sandbox.rpack(), "Main", "2");
    assert_eq!(notes(&sandbox, &new), "data/mine.note=saved default.note=2 settings.note=edited\n");
    assert_eq!(sandbox.run(&new, ["-data/mine.note"]), notes(&sandbox, &new));
}

#[test]
fn included_files_keep_their_dates() {
    let sandbox = Sandbox::new();
    let date = 1_600_000_000;
    set_date(&sandbox.write("page.jsp", ""), date);
    let single = sandbox.pack([sandbox.probe(), "--format", "single", "--include", "page.jsp"]).launcher;
    let app_home = PathBuf::from(sandbox.run(single, ["property", "rpack.app.home"]).trim());
    assert_eq!(date_of(&app_home.join("lib/page.jsp")), date);
}
