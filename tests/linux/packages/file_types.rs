//! File associations, as a Linux desktop sees them.

use std::fs;

use crate::support::{Runnable, Sandbox};

#[test]
#[ignore = "needs shared-mime-info and gio: run scripts/test"]
fn the_app_is_offered_for_its_files_and_changes_no_known_type() {
    let sandbox = Sandbox::new();
    let associations = [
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
    let mut rpack = sandbox.rpack();
    rpack.args([sandbox.hello(), "--format", "deb", "--url-scheme", "mailto"]);
    for association in associations {
        rpack.args(["--file-association", association]);
    }
    let deb = sandbox.outputs_of(&mut rpack).remove(0).path;
    sandbox.command("dpkg-deb").arg("-x").arg(deb).arg("root").run().ok();
    let share = sandbox.path("root/usr/share");
    // gio passes over an entry whose program is missing.
    let entry = share.join("applications/hello.desktop");
    fs::write(&entry, sandbox.read(&entry).replace("/usr/bin/hello", "/bin/true")).unwrap();
    fs::copy("/usr/share/mime/packages/freedesktop.org.xml", share.join("mime/packages/freedesktop.org.xml")).unwrap();
    sandbox.command("update-mime-database").env("PKGSYSTEM_ENABLE_FSYNC", "0").arg(share.join("mime")).run().ok();
    sandbox.command("update-desktop-database").arg(share.join("applications")).run().ok();

    let gio = |args: &[&str]| sandbox.command("gio").env("XDG_DATA_DIRS", &share).args(args).run().ok();
    let type_of = |extension: &str| {
        let file = format!("file.{extension}");
        sandbox.write(&file, "text");
        let info = gio(&["info", "--attributes", "standard::content-type", &file]);
        info.trim_end().rsplit(' ').next().unwrap().to_owned()
    };
    let extensions = associations.map(|association| association.split(':').next().unwrap());
    let types = extensions.map(type_of);
    let expected = [
        "text/plain",
        "application/json",
        &types[2],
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
    for known in ["text/plain", "text/csv", "application/json", &types[2]] {
        let system = sandbox.read(format!("/usr/share/mime/{known}.xml"));
        assert!(sandbox.read(share.join(format!("mime/{known}.xml"))) == system, "{known} has changed");
    }
    assert!(sandbox.read(share.join("mime/text/x-note.xml")).contains("<comment>A note</comment>"));
}
