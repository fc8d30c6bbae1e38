//! A file that only its owner may read does not ship by accident.

use crate::support::{Jar, Runnable, Sandbox, files_in, set_mode};

/// Returns a project that everybody may read all of, whatever the umask.
fn readable_project() -> Sandbox {
    let sandbox = Sandbox::new();
    Jar::with_main("Probe").attribute("Class-Path", "conf/ ../config/").save(sandbox.path("build/app.jar"));
    for folder in ["build/conf", "config", "data"] {
        sandbox.write(format!("{folder}/open"), folder);
        sandbox.write(format!("{folder}/password"), "secret");
    }
    sandbox.run("chmod", ["-R", "a+rX", "build", "config", "data"]);
    sandbox
}

fn shipped(sandbox: &Sandbox) -> Vec<String> {
    let mut files = files_in(&sandbox.path("dist/app/lib"));
    files.retain(|file| !file.starts_with("rpack/") && file != "app.jar");
    files
}

#[test]
fn a_folder_from_outside_the_app_is_listed() {
    let sandbox = readable_project();
    let summary = sandbox.try_pack(["build/app.jar"]).ok();
    let listed = format!("from outside the app:\n  {}  2 files, as lib/config\n", sandbox.path("config").display());
    assert!(summary.ends_with(&listed), "{summary}");
    let report: serde_json::Value = serde_json::from_str(&sandbox.try_pack(["build/app.jar", "--json"]).ok()).unwrap();
    assert_eq!(report["outside_folders"][0]["path"], "lib/config");
}

#[test]
fn a_private_file_ships_only_if_it_is_named() {
    let sandbox = readable_project();
    Jar::default().entry("a", "a").save(sandbox.path("data/plugin.jar"));
    sandbox.write("data/keys/id", "secret");
    for file in ["build/conf/password", "config/password", "data/password", "data/plugin.jar", "build/app.jar"] {
        set_mode(&sandbox.path(file), 0o600);
    }
    set_mode(&sandbox.path("data/keys"), 0o700);

    let run = sandbox.try_pack(["build/app.jar", "--include", "data", "--quiet"]);
    for file in ["build/conf/password", "config/password", "data/password", "data/keys/id"] {
        assert!(run.stderr.contains(&format!("\n  {}\n", sandbox.path(file).display())), "{run:#?}");
    }
    assert_eq!(shipped(&sandbox), ["conf/open", "config/open", "data/open", "data/plugin.jar"]);

    let named = ["config/password=lib/config/", "data/keys=lib/data/keys", "data"];
    let mut rpack = sandbox.rpack();
    rpack.args(["build/app.jar", "--config", "lib/conf/password"]);
    let run = rpack.args(named.iter().flat_map(|include| ["--include", include])).run();
    assert_eq!(run.stderr.matches(&format!("\n  {}", sandbox.root().display())).count(), 1, "{run:#?}");
    let passwords = sandbox.run(sandbox.path("dist/app/app"), ["resources", "password"]);
    assert_eq!(passwords, "secret\nsecret\n");
    assert_eq!(sandbox.read("dist/app/lib/data/keys/id"), "secret");
}

#[test]
fn with_a_umask_of_077_only_folders_from_outside_need_naming() {
    let sandbox = readable_project();
    sandbox.run("chmod", ["-R", "go=", "build", "config", "data"]);
    sandbox.pack(["build/app.jar", "--include", "data"]);
    assert_eq!(shipped(&sandbox), ["conf/open", "conf/password", "data/open", "data/password"]);
    sandbox.pack(["build/app.jar", "--class-path", "config"]);
    assert_eq!(shipped(&sandbox), ["conf/open", "conf/password", "config/open", "config/password"]);
}
