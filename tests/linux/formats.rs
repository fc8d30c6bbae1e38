//! Archives, the single file, and what all formats have in common.

use std::fs;
use std::time::Duration;

use crate::support::servers::Background;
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
fn a_single_file_unpacks_once_and_heals() {
    let sandbox = Sandbox::new();
    let single = sandbox.path("renamed");
    fs::rename(sandbox.pack([sandbox.probe(), "--format", "single"]).launcher, &single).unwrap();
    let start = |args: &[&str]| Background::start(sandbox.command(&single).args(args));
    for millis in [3, 10, 20, 40] {
        let _killed = start(&["args"]);
        std::thread::sleep(Duration::from_millis(millis));
    }
    for mut launch in [(); 8].map(|()| start(&["child", "sh", "-c", "env | grep -c _RPACK; ls /proc/self/fd | wc -l"]))
    {
        assert_eq!(launch.finish().ok(), "0\n4\n");
    }
    assert_eq!(start(&["property", "rpack.app.launcher"]).line(), single.to_str().unwrap());

    let home = std::path::PathBuf::from(start(&["property", "rpack.app.home"]).line());
    let whole = fingerprints(&home);
    fs::remove_file(home.join("jre/lib/modules")).unwrap();
    fs::write(home.join("lib/probe.jar"), "cut").unwrap();
    assert_eq!(start(&["restart"]).finish().ok(), "again\n");
    assert_eq!(fingerprints(&home), whole);

    // A new version removes the old one, but not while that runs.
    let mut running = start(&["wait"]);
    running.line();
    Jar::with_main("Hello").save(sandbox.path("probe.jar"));
    let newer = sandbox.pack(["probe.jar", "--format", "single"]).launcher;
    assert_eq!((sandbox.command(&newer).run().ok().as_str(), home.exists()), ("Hello, world!\n", true));
    drop(running);
    assert_eq!((sandbox.command(&newer).run().ok().as_str(), home.exists()), ("Hello, world!\n", false));

    let bytes = fs::read(&single).unwrap();
    fs::write(&single, &bytes[..bytes.len() / 2]).unwrap();
    start(&["args"]).finish().fails(1, "get this file again");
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
