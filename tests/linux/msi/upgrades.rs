//! Tests upgrades under Wine. Each starts from an msi that rpack 0.1.0 made.

use std::path::Path;
use std::process::Command;

use super::machine::Windows;
use crate::support::wine::Wine;
use crate::support::{files_in, releases};

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn upgrades_keep_edits_and_bring_new_defaults() {
    let windows = Windows::start();
    let pack = |mut rpack: Command, release| {
        releases::prepare(&windows.sandbox, &mut rpack, release);
        windows.pack(&mut rpack)
    };
    let app_home = windows.app_home(releases::NAME);
    windows.install(&pack(windows.sandbox.released_rpack(), 1)).ok();
    releases::edit(&app_home);
    windows.install(&pack(windows.sandbox.rpack(), 2)).ok();
    releases::assert_upgraded(&app_home, 2, ".rpack-new");
    let third = pack(windows.sandbox.rpack(), 3);
    windows.install(&third).ok();
    releases::assert_upgraded(&app_home, 3, ".rpack-new");
    windows.run("msiexec", &["/i", &Wine::path(&third), "/qn", "REINSTALL=ALL"]).ok();
    releases::assert_upgraded(&app_home, 3, ".rpack-new");

    assert_eq!(
        windows.run(app_home.join("My Tool.exe"), &["property", "rpack.app.version", "mine"]).ok(),
        "3.0\nkept\n"
    );
    windows.uninstall(&third).ok();
    assert!(!app_home.exists(), "{:?}", files_in(&app_home));
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn only_a_version_that_is_not_older_installs() {
    let windows = Windows::start();
    let sandbox = &windows.sandbox;
    let pack = |mut rpack: Command, version: &str, more: &[&str]| {
        windows.pack(rpack.args([sandbox.hello(), "--name", "ordered", "--app-version", version]).args(more))
    };
    let installs = |msi: &Path, version: &str| {
        let succeeded = windows.install(msi).status == 0;
        let settings = sandbox.read(windows.app_home("ordered").join("lib/rpack/launcher-0.cfg"));
        assert_eq!(settings.contains(&format!("\nversion={version}\n")), succeeded, "{settings}");
        succeeded
    };
    assert!(installs(&pack(sandbox.released_rpack(), "1.1-rc2", &[]), "1.1-rc2"));
    let first_candidate = pack(sandbox.rpack(), "1.1-rc1", &[]);
    assert!(!installs(&first_candidate, "1.1-rc1"));
    assert!(installs(&pack(sandbox.rpack(), "1.1", &[]), "1.1"));
    assert!(!installs(&first_candidate, "1.1-rc1"));

    sandbox.write("rebuilt.txt", "");
    assert!(installs(&pack(sandbox.rpack(), "1.1", &["--include", "rebuilt.txt"]), "1.1"));
    assert!(windows.app_home("ordered").join("lib/rebuilt.txt").exists());

    let forced = pack(sandbox.rpack(), "0.9", &["--msi-version", "2"]);
    assert!(installs(&forced, "0.9"));
    assert!(!installs(&first_candidate, "1.1-rc1"));
    windows.uninstall(&forced).ok();
    assert!(!windows.app_home("ordered").exists());
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn other_apps_keep_their_file_types_and_links() {
    const OPEN: &str = "shell\\open\\command";
    let windows = Windows::start();
    let sandbox = &windows.sandbox;
    let pack = |mut rpack: Command, version: &str, extensions: &[&str], schemes: &[&str]| {
        rpack.args([sandbox.hello(), "--name", "opener", "--app-version", version]);
        rpack.args(extensions.iter().map(|extension| format!("--file-association={extension}")));
        windows.pack(rpack.args(schemes.iter().map(|scheme| format!("--url-scheme={scheme}"))))
    };
    let old = pack(sandbox.released_rpack(), "1", &["txt", "dropped", "own"], &["mailto", "lost", "own"]);
    windows.install(&old).ok();
    let mut theirs = [".txt", ".dropped", ".added"].map(String::from).to_vec();
    theirs.extend(["lost", "taken"].map(|scheme| format!("{scheme}\\{OPEN}")));
    for key in &theirs {
        windows.set_class(key, "theirs");
    }
    let assert_untouched = |keys: &[String]| {
        for key in keys {
            assert!(windows.class(key).contains("REG_SZ    theirs\n"), "{key}: {}", windows.class(key));
        }
    };

    let new = pack(sandbox.rpack(), "2", &["txt", "added", "own"], &["mailto", "lost", "taken", "own", "later"]);
    windows.install(&new).ok();
    assert_untouched(&theirs);
    assert!(windows.class(".txt\\OpenWithProgids").contains("opener.txt"));
    assert_eq!(windows.class(".own").matches("opener.own").count(), 1, "it is offered, and is no default");
    assert!(!windows.class("mailto").contains("opener.exe"));
    assert!(windows.class("opener.url.mailto").contains("opener.exe"));
    assert!(windows.class("own").contains("opener.exe\" \"%1\""));
    assert!(windows.class("later").contains("opener.exe"));

    for key in [format!("later\\{OPEN}"), "later\\DefaultIcon".into()] {
        windows.set_class(&key, "theirs");
        theirs.push(key);
    }
    windows.uninstall(&new).ok();
    assert_untouched(&theirs);
    assert!(!windows.class("").contains("opener"), "{}", windows.class(""));
}
