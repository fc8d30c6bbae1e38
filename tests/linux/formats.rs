//! Tests the archives, and what all formats have in common.

mod dates;

use std::fs;

use crate::support::{
    Jar, Jdk, RPACK, Runnable, Sandbox, args, files_in, fingerprints, fingerprints_in_any_format, sha256, write_icon,
};

#[test]
#[ignore = "needs unzip: run scripts/test"]
fn archives_unpack_to_the_folder() {
    let sandbox = Sandbox::new();
    let folder = sandbox.pack([sandbox.probe(), "--format", "dir,zip,tar.gz"]).path;
    for unpack in ["unzip -q dist/*.zip", "tar -xzf dist/*.tar.gz"] {
        sandbox.run_shell(unpack);
        assert_eq!(fingerprints_in_any_format(&sandbox.path("probe")), fingerprints_in_any_format(&folder));
        assert_eq!(sandbox.run(sandbox.path("probe/probe"), ["child", "echo", "child"]), "child\n");
        fs::remove_dir_all(sandbox.path("probe")).unwrap();
    }
}

/// Packs for three targets in every format, from a shell that first runs `prelude`.
fn pack_everything(sandbox: &Sandbox, prelude: &str) {
    write_icon(&sandbox.path("icon.png"));
    let mut shell = sandbox.command("sh");
    shell.args(["-c", &format!("{prelude}; exec \"$0\" \"$@\""), RPACK, sandbox.hello()]);
    shell.args(["--gui", "--icon", "icon.png", "--sbom", "--checksums"]);
    shell.args(["--format", "dir,zip,tar.gz,single,deb,rpm,oci,msi"]);
    for target in ["linux-x64", "windows-x64", "macos-arm64"] {
        shell.arg("--jdk").arg(Jdk::named(target, 25).dir);
    }
    shell.env("SOURCE_DATE_EPOCH", "1700000000").run().ok();
}

#[test]
#[ignore = "needs JDKs for other platforms: run scripts/test"]
fn two_builds_are_identical_in_every_format() {
    let sandbox = Sandbox::new();
    let usual = "umask 022; export RAYON_NUM_THREADS=2";
    pack_everything(&sandbox, usual);
    let elsewhere = Sandbox::new();
    pack_everything(&elsewhere, "umask 077; export RAYON_NUM_THREADS=5 TZ=Asia/Tokyo USER=other");
    let second = fingerprints(&elsewhere.path("dist"));
    let mut different = fingerprints(&sandbox.path("dist"));
    different.retain(|file, fingerprint| second.get(file) != Some(fingerprint));
    assert!(different.is_empty(), "{different:#?}");

    // Each file must be known as rpack's own, or it would not be replaced.
    pack_everything(&sandbox, usual);

    let listed = sandbox.command("sha256sum").current_dir(sandbox.path("dist")).args(["-c", "SHA256SUMS"]).run().ok();
    assert_eq!(listed.lines().count() + 1, files_in(&sandbox.path("dist")).len());
    let listing = sandbox.run("tar", ["--utc", "-tvf", "dist/hello-1.0.0-linux-x64.tar.gz"]);
    assert!(listing.lines().all(|line| line.contains(" 0/0 ") && line.contains("2023-11-14 22:13")), "{listing}");
}

#[test]
fn the_bill_of_materials_lists_the_runtime_and_the_jars() {
    let sandbox = Sandbox::new();
    let properties = "groupId=org.example\r\nartifactId=shaded\r\nversion=2.1\r\n";
    let jar = Jar::with_main("Hello")
        .entry("META-INF/maven/org.example/shaded/pom.properties", properties)
        .save(sandbox.path("app-1.2.jar"));
    let packed = sandbox.pack(args![jar, "--sbom"]);
    let name = sandbox.names_in("dist").into_iter().find(|name| name.ends_with(".cdx.json")).unwrap();
    let bill: serde_json::Value = serde_json::from_str(&sandbox.read(format!("dist/{name}"))).unwrap();
    assert_eq!(bill["bomFormat"], "CycloneDX");
    let [runtime, app_jar, shaded] = &bill["components"].as_array().unwrap()[..] else { panic!("{bill:#}") };
    assert_eq!(runtime["version"], packed.java);
    assert_eq!(app_jar["hashes"][0]["content"], sha256(&fs::read(jar).unwrap()));
    assert_eq!(shaded["purl"], "pkg:maven/org.example/shaded@2.1");
}
