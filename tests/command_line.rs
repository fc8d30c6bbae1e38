//! The command line's contract: names, reports, help and errors.

use std::fs;

use crate::support::{Jar, Jdk, Runnable, Sandbox, args, assert_snapshot, contains, files_in, size_of_folder, toolbox};

#[test]
fn a_jar_becomes_an_app_that_runs_from_anywhere() {
    let sandbox = Sandbox::new();
    Jar::with_main("Hello").save(sandbox.path("tool-1.2.0-all.jar"));
    let run = sandbox.try_pack(["tool-1.2.0-all.jar", "-o", "out"]);
    assert_snapshot(&sandbox, "summary", &(run.stderr + &run.stdout));
    let launcher = format!("tool{}", std::env::consts::EXE_SUFFIX);
    assert_eq!(sandbox.names_in("out/tool"), ["jre", "lib", &launcher, "tool.vmoptions"]);
    for file in ["lib/tool-1.2.0-all.jar", "jre/lib/jvm.cfg", "jre/release", "jre/legal/java.base/unicode.md"] {
        assert!(sandbox.path("out/tool").join(file).is_file(), "{file}");
    }

    fs::rename(sandbox.path("out/tool"), sandbox.path("moved with spaces")).unwrap();
    let mut moved = sandbox.command(sandbox.path("moved with spaces/tool"));
    assert_eq!(moved.env("PATH", "").arg("you").run().ok(), "Hello, you!\n");
}

#[test]
fn the_json_report_is_all_that_is_on_stdout() {
    let sandbox = Sandbox::new();
    let options = [sandbox.hello(), "--json", "--name", "hi", "--app-version", "2.0", "-o", "./out"];
    // With no PATH, no outside tool can have been run.
    let stdout = sandbox.rpack().env("PATH", "").args(options).run().ok();
    let report: serde_json::Value = serde_json::from_str(&stdout.replace("\\\\", "/")).unwrap();
    assert_eq!(report["name"], "hi");
    assert_eq!(report["version"], "2.0");
    let output = &report["outputs"][0];
    assert_eq!(output["format"], "dir");
    assert_eq!(output["path"], "./out/hi");
    assert_eq!(output["modules"][0], "java.base");
    assert_eq!(output["bytes"], size_of_folder(&sandbox.path("out/hi")));
    assert!(output["java"].as_str().unwrap().starts_with(&format!("{}.", Jdk::newest().feature)));
}

#[test]
fn nothing_of_the_build_machine_is_in_the_app() {
    let sandbox = Sandbox::with_committed_launcher();
    let jar = Jar::with_main("Window").save(sandbox.path("app.jar"));
    for jdk in Jdk::since(8) {
        let app = sandbox.pack(args![jar, "--jdk", jdk.dir]).path;
        let private = [sandbox.root().to_owned(), toolbox(""), env!("CARGO_MANIFEST_DIR").into()];
        for file in files_in(&app) {
            assert!(!app.join(&file).is_symlink(), "{file}");
            let bytes = fs::read(app.join(&file)).unwrap();
            assert!(!private.iter().any(|path| contains(&bytes, path.to_str().unwrap())), "{file}");
        }
    }
}

#[test]
fn included_files_go_where_they_are_told() {
    let sandbox = Sandbox::new();
    for name in ["data/a.txt", "data/deep/b.txt", "notes.txt"] {
        sandbox.write(name, name);
    }
    fs::create_dir(sandbox.path("data/empty")).unwrap();
    let includes = ["data", "notes.txt", "notes.txt=docs/", "notes.txt=README", "data/deep=."];
    let app = sandbox.pack(args![sandbox.hello(), includes.map(|include| ["--include", include])]).path;
    for file in [
        "lib/data/a.txt",
        "lib/data/deep/b.txt",
        "lib/data/empty",
        "lib/notes.txt",
        "docs/notes.txt",
        "README",
        "b.txt",
    ] {
        assert!(app.join(file).exists(), "{file}");
    }
}

#[test]
fn each_mistake_gets_its_cause_and_a_way_out() {
    let sandbox = Sandbox::new();
    let hello = sandbox.hello();
    sandbox.write("taken/hello/mine.txt", "mine");
    sandbox.write("junk", "junk");
    let mistakes: [&[&str]; 19] = [
        &[],
        &["missing.jar"],
        &[hello, "-o", "taken"],
        &[hello, "--jdk", "taken"],
        &[hello, "--jdk", "junk"],
        &[hello, "--jdk", "9"],
        &[hello, "--jdk", "13", "--offline", "--target", "linux-arm64"],
        &[hello, "--name", "../up"],
        &[hello, "--identifier", "a/b"],
        &[hello, "--main-method", "start"],
        &[hello, "--jvm-option", "-Xms1g -Xmx1g"],
        &[hello, "--jvm-option", "Xmx1g"],
        &[hello, "--include", "missing"],
        &[hello, "--include", "junk=../out"],
        &[hello, "--include", "junk=lib/hello.jar"],
        &[hello, "--icon", "junk"],
        &[hello, "--ca-cert", "junk"],
        &[hello, "--format", "msi", "--target", "macos-x64"],
        &[hello, "--target-option", "linux:jvm-options=-Xmx1g"],
    ];
    let mut messages = String::new();
    for args in mistakes {
        let run = sandbox.try_pack(args![args, "--quiet"]);
        assert!(run.stdout.is_empty() && run.stderr.contains("hint: "), "{run:#?}");
        messages += &format!("$ rpack {}\n{}exit status {}\n\n", args.join(" "), run.stderr, run.status);
    }
    assert_snapshot(&sandbox, "mistakes", &messages);
    assert!(!sandbox.path("dist").exists());
    assert_eq!(sandbox.names_in("taken/hello"), ["mine.txt"]);
    assert_eq!(sandbox.try_pack(["--no-such-flag"]).status, 2);
}

#[test]
fn help_man_page_and_completions_come_from_one_definition() {
    let sandbox = Sandbox::new();
    assert_snapshot(&sandbox, "help", &sandbox.try_pack(["-h"]).ok());
    assert!(sandbox.try_pack(["man"]).ok().contains("\\-\\-jvm\\-option"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.try_pack(["completions", shell]).ok().contains("jvm-option"), "{shell}");
    }
    assert!(sandbox.try_pack(["entitlements"]).ok().contains("allow-jit"));
}

#[test]
fn how_much_is_said_can_be_chosen() {
    let sandbox = Sandbox::new();
    let jar = Jar::with_main("Window").save(sandbox.path("app.jar"));
    sandbox.try_pack(args![jar, "--quiet"]).prints_only("");
    sandbox.try_pack(args![jar, "--verbose"]).succeeds_saying("ms: scanned the jars");

    const ESCAPE: char = '\x1b';
    let stderr_with =
        |no_color: &str| sandbox.rpack().arg(&jar).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).run().stderr;
    assert!(stderr_with("").contains(ESCAPE));
    let plain = stderr_with("1");
    assert!(!plain.contains(ESCAPE));
    assert!(plain.contains("hint: this app opens windows; with --gui"));
}
