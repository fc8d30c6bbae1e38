//! Upgrades under Wine. Each starts from an msi that rpack 0.1.0 made.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::super::packages::releases;
use super::pack_with;
use crate::support::servers::Wine;
use crate::support::{Run, Runnable, Sandbox, files_in};

struct Windows {
    sandbox: Sandbox,
    wine: Wine,
}

impl Windows {
    fn start() -> Self {
        Self { sandbox: Sandbox::new(), wine: Wine::start() }
    }

    fn pack(&self, rpack: &mut Command) -> PathBuf {
        pack_with(&self.sandbox, rpack.args(["--format", "msi"])).remove(0).path
    }

    fn msiexec(&self, action: &str, msi: &Path) -> Run {
        self.wine.command(&self.sandbox, "msiexec").args([action, &Wine::path(msi), "/qn"]).run()
    }

    fn home(&self, name: &str) -> PathBuf {
        self.wine.profile(&format!("AppData/Local/Programs/{name}"))
    }

    /// All that is in and below a key of the user's classes.
    fn class(&self, key: &str) -> String {
        let key = format!("HKCU\\Software\\Classes\\{key}");
        self.wine.command(&self.sandbox, "reg").args(["query", &key, "/s"]).run().stdout
    }

    fn set_class(&self, key: &str, default: &str) {
        let key = format!("HKCU\\Software\\Classes\\{key}");
        self.wine.command(&self.sandbox, "reg").args(["add", &key, "/ve", "/d", default, "/f"]).run().ok();
    }
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn upgrades_keep_edits_and_bring_new_defaults() {
    let windows = Windows::start();
    let pack = |mut rpack: Command, release| {
        releases::prepare(&windows.sandbox, &mut rpack, release);
        windows.pack(&mut rpack)
    };
    let home = windows.home(releases::NAME);
    windows.msiexec("/i", &pack(windows.sandbox.released_rpack(), 1)).ok();
    releases::edit(&home);
    windows.msiexec("/i", &pack(windows.sandbox.rpack(), 2)).ok();
    releases::assert_upgraded(&home, 2, ".rpack-new");
    let third = pack(windows.sandbox.rpack(), 3);
    windows.msiexec("/i", &third).ok();
    releases::assert_upgraded(&home, 3, ".rpack-new");
    let repair = ["/i", &Wine::path(&third), "/qn", "REINSTALL=ALL"];
    windows.wine.command(&windows.sandbox, "msiexec").args(repair).run().ok();
    releases::assert_upgraded(&home, 3, ".rpack-new");

    let mut app = windows.wine.command(&windows.sandbox, home.join("My Tool.exe"));
    assert_eq!(app.args(["property", "rpack.app.version", "mine"]).run().ok(), "3.0\nkept\n");
    windows.msiexec("/x", &third).ok();
    assert!(!home.exists(), "{:?}", files_in(&home));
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
        let succeeded = windows.msiexec("/i", msi).status == 0;
        let settings = sandbox.read(windows.home("ordered").join("lib/rpack/launcher-0.cfg"));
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
    assert!(windows.home("ordered").join("lib/rebuilt.txt").exists());

    let forced = pack(sandbox.rpack(), "0.9", &["--msi-version", "2"]);
    assert!(installs(&forced, "0.9"));
    assert!(!installs(&first_candidate, "1.1-rc1"));
    windows.msiexec("/x", &forced).ok();
    assert!(!windows.home("ordered").exists());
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
    windows.msiexec("/i", &old).ok();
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
    windows.msiexec("/i", &new).ok();
    assert_untouched(&theirs);
    assert!(windows.class(".txt\\OpenWithProgids").contains("opener.txt"));
    assert_eq!(windows.class(".own").matches("opener.own").count(), 1, "it is offered, and is no default");
    assert!(
        !windows.class("mailto").contains("opener.exe") && windows.class("opener.url.mailto").contains("opener.exe")
    );
    assert!(windows.class("own").contains("opener.exe\" \"%1\"") && windows.class("later").contains("opener.exe"));

    for key in [format!("later\\{OPEN}"), "later\\DefaultIcon".into()] {
        windows.set_class(&key, "theirs");
        theirs.push(key);
    }
    windows.msiexec("/x", &new).ok();
    assert_untouched(&theirs);
    assert!(!windows.class("").contains("opener"), "{}", windows.class(""));
}
