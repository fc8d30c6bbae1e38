//! Checks file associations as a Linux desktop sees them.

use std::fs;
use std::path::PathBuf;

use crate::support::{Runnable, Sandbox, args};

const ASSOCIATIONS: [&str; 10] = [
    "txt:text/plain:Mine",
    "json",
    "YAML",
    "gpx",
    "tar.gz",
    "csv:application/x-mine:Mine",
    "memo:text/plain:A memo",
    "note:text/x-note:A note",
    "scene.json",
    "typ",
];

/// Unpacks a deb of the app, and updates the desktop's databases as dpkg would. Returns its `/usr/share`.
fn install_with_associations(sandbox: &Sandbox) -> PathBuf {
    let mut rpack = sandbox.rpack();
    rpack.args([sandbox.hello(), "--format", "deb", "--url-scheme", "mailto"]);
    for association in ASSOCIATIONS {
        rpack.args(["--file-association", association]);
    }
    let deb = sandbox.outputs_of(&mut rpack).remove(0).path;
    sandbox.run("dpkg-deb", args!["-x", deb, "root"]);
    let share = sandbox.path("root/usr/share");
    // gio passes over an entry whose program is missing.
    let entry = share.join("applications/hello.desktop");
    fs::write(&entry, sandbox.read(&entry).replace("/usr/bin/hello", "/bin/true")).unwrap();
    fs::copy("/usr/share/mime/packages/freedesktop.org.xml", share.join("mime/packages/freedesktop.org.xml")).unwrap();
    sandbox.command("update-mime-database").env("PKGSYSTEM_ENABLE_FSYNC", "0").arg(share.join("mime")).run().ok();
    sandbox.run("update-desktop-database", [share.join("applications")]);
    share
}

#[test]
#[ignore = "needs shared-mime-info and gio: run scripts/test"]
fn the_app_is_offered_for_its_files_and_changes_no_known_type() {
    let sandbox = Sandbox::new();
    let share = install_with_associations(&sandbox);
    let gio = |args: &[&str]| sandbox.command("gio").env("XDG_DATA_DIRS", &share).args(args).run().ok();
    let type_of = |extension: &str| {
        let file = format!("file.{extension}");
        sandbox.write(&file, "text");
        let info = gio(&["info", "--attributes", "standard::content-type", &file]);
        info.trim_end().rsplit(' ').next().unwrap().to_owned()
    };
    let extensions = ASSOCIATIONS.map(|association| association.split(':').next().unwrap());
    let types = extensions.map(type_of);
    // Its name depends on the release of shared-mime-info.
    let yaml_type = type_of("YAML");
    let expected = [
        "text/plain",
        "application/json",
        &yaml_type,
        "application/gpx+xml",
        "application/x-compressed-tar",
        "text/csv",
        "application/x-hello-memo",
        "text/x-note",
        "application/x-hello-scene.json",
        "text/x-typst",
    ];
    assert_eq!(types, expected);
    for name in expected.into_iter().chain(["x-scheme-handler/mailto", "application/x-mine"]) {
        let offers = gio(&["mime", name]);
        assert!(offers.contains("Recommended applications:\n\thello.desktop"), "{offers}");
    }
    for known in ["text/plain", "text/csv", "application/json", &yaml_type] {
        let system = sandbox.read(format!("/usr/share/mime/{known}.xml"));
        assert!(sandbox.read(share.join(format!("mime/{known}.xml"))) == system, "{known} has changed");
    }
    assert!(sandbox.read(share.join("mime/text/x-note.xml")).contains("<comment>A note</comment>"));
}
