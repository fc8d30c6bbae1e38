//! Three releases of an app with configuration files, for the upgrade tests of every installer.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::files::files_in;
use super::sandbox::Sandbox;

/// It has a space, which a Debian conffile cannot have.
pub const NAME: &str = "My Tool";
const OPTIONS_FILE: &str = "My Tool.vmoptions";
/// The user edits these, and each release changes them.
const EDITED: [&str; 5] =
    ["conf/server.xml", "lib/config/deep/it's [my] $file.ini", "etc/süß.conf", "data/users.txt", "app.ini"];
/// The user edits it, and no release changes it.
const EDITED_AND_STABLE: &str = "conf/stable.xml";
/// Each release changes these, and keeps their size.
const UNEDITED: [&str; 3] = ["conf/untouched.xml", "conf/with space.xml", "data/defaults.txt"];
/// The user edits these two as well, but they are no configuration, so an upgrade replaces them.
const README: &str = "docs/readme.txt";
const RUNTIME_SETTINGS: &str = "jre/conf/net.properties";

/// Makes `rpack` pack release 1, 2 or 3. Release 1 does without `--config`, which 0.1.0 lacks.
pub fn prepare(sandbox: &Sandbox, rpack: &mut Command, release: u32) {
    let write = |path: &str, text: &str| sandbox.write(format!("release-{release}/{path}"), text);
    for path in EDITED.iter().chain(&UNEDITED).chain([&README]) {
        write(path, &format!("release {release}"));
    }
    write(EDITED_AND_STABLE, "stable");
    write(&format!("conf/only-in-{release}.xml"), "new");
    if release != 2 {
        write("conf/comes-back.xml", "back");
    }

    rpack.args([sandbox.probe(), "--name", NAME, "--app-version", &format!("{release}.0")]);
    for name in sandbox.names_in(format!("release-{release}")) {
        let place = if name == "lib" { "lib/config" } else { &name };
        rpack.arg(format!("--include=release-{release}/{place}={place}"));
    }
    if release > 1 {
        rpack.args(["--config", "data/", "--config", "./app.ini"]);
    }
}

/// Edits an installed release as its user would.
pub fn edit(app_home: &Path) {
    for path in EDITED.iter().chain(&[README, RUNTIME_SETTINGS, EDITED_AND_STABLE]) {
        fs::write(app_home.join(path), "mine").unwrap();
    }
    fs::write(app_home.join(OPTIONS_FILE), "-Dmine=kept\n").unwrap();
}

/// `suffix` ends the names of the files that the installer puts beside edited ones.
#[track_caller]
pub fn assert_upgraded(app_home: &Path, release: u32, suffix: &str) {
    let read = |path: &str| fs::read_to_string(app_home.join(path)).unwrap_or_else(|error| format!("{path}: {error}"));
    let shipped = format!("release {release}");
    for path in EDITED {
        assert_eq!(read(path), "mine", "{path}");
        assert_eq!(read(&format!("{path}{suffix}")), shipped, "{path}");
    }
    for path in UNEDITED.iter().chain([&README]) {
        assert_eq!(read(path), shipped, "{path}");
    }
    assert_ne!(read(RUNTIME_SETTINGS), "mine");
    assert_eq!(read(EDITED_AND_STABLE), "mine");
    assert_eq!(read(OPTIONS_FILE), "-Dmine=kept\n");

    let mut expected = vec![format!("only-in-{release}.xml"), format!("server.xml{suffix}")];
    expected.extend(["server.xml", "stable.xml", "untouched.xml", "with space.xml"].map(String::from));
    if release != 2 {
        expected.push("comes-back.xml".into());
    }
    expected.sort();
    assert_eq!(files_in(&app_home.join("conf")), expected);
    assert!(!app_home.join(".rpack-upgrade").exists());
}
