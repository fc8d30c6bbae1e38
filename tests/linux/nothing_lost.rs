//! Output appears whole or not at all, and rpack replaces only what it made.

mod others_files;
mod secrets;

use std::fs;
use std::time::Duration;

use crate::support::background::Background;
use crate::support::{Jar, RPACK, Runnable, Sandbox, args, fingerprints};

#[test]
fn a_kill_at_any_moment_leaves_a_working_app() {
    let sandbox = Sandbox::new();
    let started = std::time::Instant::now();
    sandbox.pack([sandbox.hello()]);
    let time_of_a_pack = started.elapsed();
    for step in 0..16 {
        // The module alternates, so that the runs have a runtime to replace.
        let module = if step % 2 == 0 { "java.base" } else { "java.compiler" };
        let rpack = Background::start(sandbox.rpack().args(["hello.jar", "--add-modules", module]));
        std::thread::sleep(time_of_a_pack * step / 12 + Duration::from_millis(2));
        drop(rpack);
        sandbox.assert_says_hello("dist/hello/hello");
    }
    sandbox.pack(["hello.jar"]);
    assert_eq!(sandbox.names_in("dist"), ["hello"]);
}

#[test]
fn an_app_that_a_killed_run_had_moved_aside_is_put_back() {
    let sandbox = Sandbox::new();
    sandbox.pack([sandbox.hello()]);
    fs::create_dir_all(sandbox.path("dist/.rpack-staging/replaced")).unwrap();
    fs::rename(sandbox.path("dist/hello"), sandbox.path("dist/.rpack-staging/replaced/hello")).unwrap();
    sandbox.pack(["hello.jar", "--name", "other"]);
    sandbox.assert_says_hello("dist/hello/hello");
}

#[test]
#[ignore = "needs root, to mount a small disk: run scripts/test"]
fn a_full_disk_leaves_the_old_app() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("dist")).unwrap();
    let script = r#"mount -t tmpfs -o size=70m none dist && "$0" -q hello.jar \
        && ! "$0" -q hello.jar --add-modules java.desktop && ls -A dist && dist/hello/hello"#;
    sandbox.hello();
    let run = sandbox.command("unshare").args(["--mount", "sh", "-c", script, RPACK]).run();
    run.succeeds_saying("hint: free some space");
    assert_eq!(run.stdout, "hello\nHello, world!\n");
}

#[test]
fn runs_into_one_folder_take_turns() {
    let sandbox = Sandbox::new();
    sandbox.hello();
    let start = |module| Background::start(sandbox.rpack().args(["hello.jar", "--add-modules", module]));
    for mut run in ["java.base", "java.compiler", "java.base"].map(start) {
        run.finish().ok();
    }
    assert_eq!(sandbox.names_in("dist"), ["hello"]);
    sandbox.assert_says_hello("dist/hello/hello");
}

#[test]
fn the_output_is_never_its_own_input() {
    let sandbox = Sandbox::with_own_runtime_cache();
    sandbox.hello();
    let pack = || {
        let mut rpack = sandbox.rpack();
        rpack.env("XDG_CACHE_HOME", sandbox.root()).args(["hello.jar", "--include", ".=all"]);
        fingerprints(&sandbox.outputs_of(&mut rpack)[0].path)
    };
    assert_eq!(pack(), pack());
    assert_eq!(sandbox.names_in("dist/hello/all"), ["hello.jar"]);
    sandbox.try_pack(["dist/hello/lib/hello.jar"]).fails(1, "which packing would replace");
}

#[test]
fn a_running_app_survives_a_repack() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([sandbox.probe()]);
    let mut app = Background::start(sandbox.command(&packed.launcher).args(["wait", "for input"]));
    app.line();
    Jar::with_main("Hello").save(sandbox.path("probe.jar"));
    sandbox.pack(["probe.jar"]);
    assert_eq!(app.finish().ok(), "ready\n1,5\nhook\n");
    sandbox.assert_says_hello(&packed.launcher);
}

#[test]
fn what_people_added_or_edited_is_kept() {
    let sandbox = Sandbox::new();
    let app = sandbox.pack([sandbox.hello()]).path;
    let fresh = fingerprints(&app);
    for file in ["hello.vmoptions", "data/saved.txt", "jre/conf/net.properties", "jre/lib/modules"] {
        sandbox.write(app.join(file), "# mine");
    }
    fs::create_dir(app.join("empty")).unwrap();
    sandbox.try_pack(["hello.jar"]).succeeds_saying("it is saved as dist/hello.edited-1/jre/conf/net.properties");
    for file in ["hello/hello.vmoptions", "hello/data/saved.txt", "hello.edited-1/jre/conf/net.properties"] {
        assert_eq!(sandbox.read(format!("dist/{file}")), "# mine");
    }
    assert!(app.join("empty").is_dir());
    assert!(fingerprints(&app)["jre/lib/modules"] == fresh["jre/lib/modules"]);
    sandbox.pack(["hello.jar"]);
    assert_eq!(sandbox.read("dist/hello/hello.vmoptions"), "# mine");
    assert_eq!(sandbox.names_in("dist").len(), 2);

    let zip = sandbox.pack(["hello.jar", "--format", "zip"]).path;
    sandbox.write(&zip, "mine");
    sandbox.try_pack(["hello.jar", "--format", "zip"]).fails(1, "exists, and rpack did not make it");
    assert_eq!(sandbox.read(zip), "mine");
}

#[test]
fn a_repack_gives_what_a_fresh_pack_gives() {
    let sandbox = Sandbox::new();
    let jar = sandbox.path(sandbox.hello());
    sandbox.pack([&jar]);
    for changed in [Jar::with_main("Hello").entry("new", "new"), Jar::with_main("Ebcdic")] {
        changed.save(jar.clone());
        let fresh = sandbox.pack(args![jar, "-o", "fresh"]).path;
        assert_eq!(fingerprints(&sandbox.pack([&jar]).path), fingerprints(&fresh));
        fs::remove_dir_all(fresh).unwrap();
    }
}

#[test]
#[ignore = "needs rpack 0.1.0: run scripts/test"]
fn edited_configuration_stays_in_place_on_a_repack() {
    let sandbox = Sandbox::new();
    let files = ["conf/edited.xml", "conf/untouched.xml", "app.ini", "page.html"];
    let release = |text: &str| {
        for file in files {
            sandbox.write(format!("site/{file}"), text);
        }
    };
    release("first");
    let options = [sandbox.hello(), "--include", "site=."];
    sandbox.released_rpack().args(options).run().ok();
    for file in ["conf/edited.xml", "app.ini", "page.html"] {
        sandbox.write(format!("dist/hello/{file}"), "mine");
    }

    release("second");
    let run = sandbox.try_pack(args![options, "--config", "app.ini"]);
    run.succeeds_saying("warning: kept the edited dist/hello/conf/edited.xml, so it lacks what is new in");
    assert_eq!(files.map(|file| sandbox.read(format!("dist/hello/{file}"))), ["mine", "second", "mine", "second"]);
    assert_eq!(sandbox.names_in("dist/hello.edited-1"), ["page.html"]);
    sandbox.try_pack(["hello.jar", "--format", "zip", "--config", "typo.ini"]).fails(2, "names nothing in the app");
}
