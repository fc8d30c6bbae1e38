//! Three releases of an app with configuration files, for the upgrade tests of every installer.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Sandbox, files_in};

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
/// The user edits these too, but they are no configuration.
const REPLACED: [&str; 2] = ["docs/readme.txt", "jre/conf/net.properties"];

/// Makes `rpack` pack release 1, 2 or 3. Release 1 does without `--config`, which 0.1.0 lacks.
pub fn prepare(sandbox: &Sandbox, rpack: &mut Command, release: u32) {
    let write = |path: &str, text: &str| sandbox.write(format!("release-{release}/{path}"), text);
    for path in EDITED.iter().chain(&UNEDITED).chain(&REPLACED[..1]) {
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

pub fn edit(home: &Path) {
    for path in EDITED.iter().chain(&REPLACED).chain([&EDITED_AND_STABLE]) {
        fs::write(home.join(path), "mine").unwrap();
    }
    fs::write(home.join(OPTIONS_FILE), "-Dmine=kept\n").unwrap();
}

/// `suffix` ends the names of the files that the installer puts beside edited ones.
#[track_caller]
pub fn assert_upgraded(home: &Path, release: u32, suffix: &str) {
    let read = |path: &str| fs::read_to_string(home.join(path)).unwrap_or_else(|error| format!("{path}: {error}"));
    let shipped = format!("release {release}");
    for path in EDITED {
        assert_eq!((read(path), read(&format!("{path}{suffix}"))), ("mine".into(), shipped.clone()), "{path}");
    }
    for path in UNEDITED.iter().chain(&REPLACED[..1]) {
        assert_eq!(read(path), shipped, "{path}");
    }
    assert_ne!(read(REPLACED[1]), "mine");
    assert_eq!((read(EDITED_AND_STABLE), read(OPTIONS_FILE)), ("mine".into(), "-Dmine=kept\n".into()));

    let mut expected = vec![format!("only-in-{release}.xml"), format!("server.xml{suffix}")];
    expected.extend(["server.xml", "stable.xml", "untouched.xml", "with space.xml"].map(String::from));
    if release != 2 {
        expected.push("comes-back.xml".into());
    }
    expected.sort();
    assert_eq!(files_in(&home.join("conf")), expected);
    assert!(!home.join(".rpack-upgrade").exists());
}
