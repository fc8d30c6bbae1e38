//! `--strip-natives`, which drops other platforms' libraries from jars.

use std::fs;
use std::io::{Cursor, Read};
use std::path::PathBuf;

use crate::support::wine::{Wine, windows_jdks};
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, date_of, project, set_date, toolbox};

const USES_LIBRARIES: &str = r#"
    public class Uses {
        public static void main(String[] args) throws Exception {
            java.sql.Statement statement = java.sql.DriverManager.getConnection("jdbc:sqlite:").createStatement();
            System.out.print(statement.executeQuery("select 6 * 7").getInt(1) + " " + com.sun.jna.Native.POINTER_SIZE);
        }
    }"#;

/// Returns the options that pack an app which uses SQLite and JNA.
fn real_app(sandbox: &Sandbox) -> Vec<std::ffi::OsString> {
    let (sqlite, jna) = (toolbox("apps/sqlite-jdbc.jar"), toolbox("apps/jna.jar"));
    let options = ["--release", "17", "-cp", jna.to_str().unwrap()];
    let classes = sandbox.compile(Jdk::newest(), &options, &[("Uses.java", USES_LIBRARIES)]);
    args![Jar::of_classes("Uses", &classes).save(sandbox.path("uses.jar")), "--class-path", sqlite, "--class-path", jna]
}

/// An entry as it lies in its jar.
#[derive(Debug, PartialEq)]
struct RawEntry {
    name: String,
    date: Option<zip::DateTime>,
    stream: Vec<u8>,
}

fn raw_entries(jar: Vec<u8>) -> Vec<RawEntry> {
    let mut archive = zip::ZipArchive::new(Cursor::new(jar)).unwrap();
    let count = archive.len();
    let read = |index| {
        let mut entry = archive.by_index_raw(index).unwrap();
        let mut stream = Vec::new();
        entry.read_to_end(&mut stream).unwrap();
        RawEntry { name: entry.name().unwrap().into_owned(), date: entry.last_modified(), stream }
    };
    (0..count).map(read).collect()
}

fn names_in(jar: Vec<u8>) -> Vec<String> {
    raw_entries(jar).into_iter().map(|entry| entry.name).collect()
}

/// A launcher has the headers of a library for its target.
fn binary_for(target: &str) -> Vec<u8> {
    fs::read(project("packager/launchers").join(target)).unwrap()
}

#[test]
#[ignore = "needs real libraries and JDKs for other systems: run scripts/test"]
fn each_target_keeps_its_own_libraries_and_all_else() {
    let sandbox = Sandbox::new();
    let app = real_app(&sandbox);
    sandbox.try_pack(args!["inspect", app]).succeeds_saying("--strip-natives would drop");

    let jdks: Vec<PathBuf> =
        vec![Jdk::linux(21).dir, Jdk::named("windows-x64", 21).dir, Jdk::named("macos-arm64", 25).dir];
    let mut rpack = sandbox.rpack();
    rpack.args(app).args(["--strip-natives", "--exclude-modules", "java.desktop"]);
    for jdk in jdks {
        rpack.arg("--jdk").arg(jdk);
    }
    let outputs = sandbox.outputs_of(&mut rpack);
    let kept = ["Linux/x86_64/libsqlitejdbc.so", "Windows/x86_64/sqlitejdbc.dll", "Mac/aarch64/libsqlitejdbc.dylib"];
    assert_eq!(outputs.len(), kept.len());
    for (packed, library) in outputs.iter().zip(kept) {
        let mut expected = raw_entries(fs::read(toolbox("apps/sqlite-jdbc.jar")).unwrap());
        expected.retain(|entry| !entry.name.contains("sqlitejdbc.") || entry.name.ends_with(library));
        let shipped = raw_entries(sandbox.read_bytes(packed.path.join("lib/sqlite-jdbc.jar")));
        assert!(shipped == expected, "{:#?}", Vec::from_iter(shipped.iter().map(|entry| &entry.name)));
    }
    assert_eq!(sandbox.command(&outputs[0].launcher).run().ok(), "42 8");
}

#[test]
#[ignore = "needs real libraries and Wine: run scripts/test"]
fn stripped_jars_load_their_libraries_under_wine() {
    let sandbox = Sandbox::new();
    // Under Wine 8, Java 21 crashes when it makes a temporary file, as it asks for the network's interfaces.
    let jdk = windows_jdks().remove(0);
    let packed = sandbox.pack(args![real_app(&sandbox), "--strip-natives", "--jdk", jdk.dir]);
    assert_eq!(Wine::start().command(&sandbox, &packed.launcher).run().stdout, "42 8");
}

#[test]
fn what_is_signed_or_may_be_data_stays() {
    let sandbox = Sandbox::new();
    let (own, foreign) = (binary_for("linux-x64"), binary_for("windows-x64"));
    let builds = Jar::default().entry("libacme.so", own.clone()).entry("acme.dll", foreign.clone());
    let app = Jar::with_main("Hello")
        .entry("inner.jar", builds.bytes())
        .entry("macos/libonly.dylib", binary_for("macos-arm64"))
        .entry("samples/other.dll", foreign.clone())
        .entry("static/windows/acme.dll", foreign)
        .entry("windows/by-name.dll", own)
        .entry("windows/text.dll", "no binary");
    let script = b"#!/bin/sh\n";
    sandbox.write("app.jar", [script.to_vec(), app.bytes()].concat());
    let signed = builds.clone().entry("META-INF/KEY.SF", "signature").save(sandbox.path("signed.jar"));
    set_date(&builds.save(sandbox.path("plug-in.jar")), 1_000_000_000);

    let run = sandbox.try_pack(["app.jar", "--include=signed.jar", "--include=plug-in.jar", "--strip-natives"]);
    run.succeeds_saying("lib/signed.jar is signed, so it keeps");
    run.succeeds_saying("dropped 3 native libraries that linux-x64 cannot load");
    assert_eq!(sandbox.read_bytes("dist/app/lib/signed.jar"), sandbox.read_bytes(signed));
    assert_eq!(names_in(sandbox.read_bytes("dist/app/lib/plug-in.jar")), ["libacme.so"]);
    assert_eq!(date_of(&sandbox.path("dist/app/lib/plug-in.jar")), 1_000_000_000);

    let shipped = sandbox.read_bytes("dist/app/lib/app.jar");
    assert!(shipped.starts_with(script));
    let mut expected = names_in(app.bytes());
    expected.retain(|name| name != "macos/libonly.dylib");
    assert_eq!(names_in(shipped.clone()), expected);
    let mut inner = Vec::new();
    zip::ZipArchive::new(Cursor::new(shipped)).unwrap().by_name("inner.jar").unwrap().read_to_end(&mut inner).unwrap();
    assert_eq!(names_in(inner), ["libacme.so"]);
    sandbox.assert_says_hello("dist/app/app");
}
