//! Archives, and what all formats have in common.

mod dates;

use std::fs;

use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in, fingerprints, write_icon};

#[test]
#[ignore = "needs unzip: run scripts/test"]
fn archives_unpack_to_the_folder() {
    let sandbox = Sandbox::new();
    let outputs = sandbox.pack_all([sandbox.probe(), "--format", "dir,zip,tar.gz"]);
    for (archive, command) in outputs[1..].iter().zip([["unzip", "-q"], ["tar", "-xzf"]]) {
        sandbox.command(command[0]).arg(command[1]).arg(&archive.path).run().ok();
        assert_eq!(fingerprints(&sandbox.path("probe")), fingerprints(&outputs[0].path));
        assert_eq!(sandbox.command(sandbox.path("probe/probe")).args(["child", "echo", "child"]).run().ok(), "child\n");
        fs::remove_dir_all(sandbox.path("probe")).unwrap();
    }
}

#[test]
#[ignore = "needs JDKs for other platforms: run scripts/test"]
fn two_builds_are_identical_in_every_format() {
    let jdks = ["linux-x64", "windows-x64", "macos-arm64"].map(|target| Jdk::named(target, 25).home);
    let build = |prelude: &str, threads: &str| {
        let sandbox = Sandbox::new();
        write_icon(&sandbox.path("icon.png"));
        let mut command = sandbox.command("sh");
        command.args([
            "-c",
            &format!("{prelude}; exec \"$0\" \"$@\""),
            env!("CARGO_BIN_EXE_rpack-under-test"),
            sandbox.hello(),
        ]);
        command.args([
            "--gui",
            "--icon",
            "icon.png",
            "--sbom",
            "--checksums",
            "--format",
            "dir,zip,tar.gz,single,deb,rpm,oci,msi",
        ]);
        command
            .args(jdks.iter().flat_map(|jdk| args!["--jdk", jdk]))
            .env("SOURCE_DATE_EPOCH", "1700000000")
            .env("RAYON_NUM_THREADS", threads);
        command.run().ok();
        let first = fingerprints(&sandbox.path("dist"));
        (sandbox, command, first)
    };
    let (sandbox, mut again, first) = build("umask 022", "2");
    let (_, _, second) = build("umask 077; export TZ=Asia/Tokyo USER=other", "5");
    assert_eq!(first.iter().filter(|(file, print)| second.get(*file) != Some(print)).collect::<Vec<_>>(), []);
    // Each file must be known as rpack's own, or it would not be replaced.
    again.run().ok();

    let listed = sandbox.command("sha256sum").current_dir(sandbox.path("dist")).args(["-c", "SHA256SUMS"]).run().ok();
    assert_eq!(listed.lines().count() + 1, files_in(&sandbox.path("dist")).len());
    let listing = sandbox.command("tar").args(["--utc", "-tvf", "dist/hello-1.0.0-linux-x64.tar.gz"]).run().ok();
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
    let components = &bill["components"];
    assert_eq!((&bill["bomFormat"], &components[0]["version"]), (&"CycloneDX".into(), &packed.java.into()));
    assert_eq!(components[1]["hashes"][0]["content"], crate::support::sha256(&fs::read(jar).unwrap()));
    assert_eq!(components[2]["purl"], "pkg:maven/org.example/shaded@2.1");
}
