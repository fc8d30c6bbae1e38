//! Our linker against jlink.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in, size_of_folder};

const MODULE_SETS: [&str; 3] = [
    "java.base",
    "java.sql,java.net.http,jdk.zipfs,jdk.unsupported",
    "java.se,jdk.compiler,jdk.localedata,jdk.incubator.vector",
];

fn jlink(sandbox: &Sandbox, jdk: &Jdk, modules: &str, options: &[&str]) -> std::path::PathBuf {
    let output = tempfile::tempdir_in(sandbox.root()).unwrap().keep().join("jre");
    sandbox
        .command(jdk.tool("jlink"))
        .args(["--add-modules", modules, "--no-header-files", "--no-man-pages"])
        .args(options)
        .arg("--output")
        .arg(&output)
        .run()
        .ok();
    output
}

/// jlink refuses conda-forge's Java 25, whose files conda has patched, so that one stands for itself.
fn can_jlink(jdk: &Jdk) -> bool {
    jdk.home.join("jmods").exists() || !jdk.home.join("../../conda-meta").exists()
}

fn listing(sandbox: &Sandbox, runtime: &Path, classes: &Path) -> BTreeSet<String> {
    let java = || sandbox.command(runtime.join("bin/java"));
    let text = java().arg("-cp").arg(classes).arg("ImageListing").run().ok() + &java().arg("--list-modules").run().ok();
    text.lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_same(ours: &BTreeSet<String>, theirs: &BTreeSet<String>) {
    let only = |a: &BTreeSet<String>, b| a.difference(b).take(10).cloned().collect::<Vec<_>>();
    assert!(ours == theirs, "only ours: {:#?}\nonly theirs: {:#?}", only(ours, theirs), only(theirs, ours));
}

fn listing_classes(sandbox: &Sandbox) -> std::path::PathBuf {
    sandbox.compile(
        Jdk::newest(),
        &["--release", "11"],
        &[("ImageListing.java", include_str!("fixtures/java11/ImageListing.java"))],
    )
}

#[test]
fn a_runtime_is_what_jlink_would_make() {
    let sandbox = Sandbox::new();
    let (hello, classes) = (sandbox.hello(), listing_classes(&sandbox));
    let system_25 = Jdk { home: "/usr/lib/jvm/temurin-25-jdk-amd64".into(), feature: 25 };
    for jdk in Jdk::since(11).map(|jdk| if can_jlink(jdk) || !system_25.home.exists() { jdk } else { &system_25 }) {
        for set in MODULE_SETS {
            let set = if jdk.feature == 11 { set.replace(",jdk.incubator.vector", "") } else { set.to_owned() };
            let set = if can_jlink(jdk) { set } else { "all".into() };
            let packed = sandbox.pack(args![hello, "--jdk", jdk.home, "--add-modules", set]);
            let (ours, theirs) = (
                packed.path.join("jre"),
                if can_jlink(jdk) { jlink(&sandbox, jdk, &packed.modules.join(","), &[]) } else { jdk.home.clone() },
            );
            assert_same(&listing(&sandbox, &ours, &classes), &listing(&sandbox, &theirs, &classes));

            let libraries_and_settings = |runtime: &Path| {
                let is_compared =
                    |name: &String| name.starts_with("conf/") || (name.starts_with("lib/lib") && name.ends_with(".so"));
                files_in(runtime)
                    .into_iter()
                    .filter(is_compared)
                    .filter(|name| jdk.home.join(name).exists())
                    .collect::<BTreeSet<_>>()
            };
            // Debian and conda-forge add these to the folder, and not to the jmods.
            let added = [
                "conf/accessibility.properties",
                "conf/swing.properties",
                "conf/security/nss.cfg",
                "lib/libjli.so",
                "lib/libfreetype.so",
            ];
            let is_in_a_module = |name: &String| !added.contains(&name.as_str()) || theirs.join(name).exists();
            assert_same(
                &libraries_and_settings(&ours).into_iter().filter(is_in_a_module).collect(),
                &libraries_and_settings(&theirs),
            );

            let java = |option: &str| {
                sandbox
                    .command(packed.java_command())
                    .args([option, "-XX:SharedArchiveFile=classes.jsa"])
                    .args(["-jar", hello])
                    .run()
            };
            java("-Xshare:dump").ok();
            assert_eq!(java("-Xshare:on").ok(), "Hello, world!\n");
            std::fs::remove_file(sandbox.path("classes.jsa")).unwrap();
        }
    }
}

#[test]
fn a_trimmed_and_compressed_runtime_is_a_source_too() {
    let sandbox = Sandbox::new();
    let (hello, classes) = (sandbox.hello(), listing_classes(&sandbox));
    let jdk = Jdk::since(17).find(|jdk| can_jlink(jdk)).unwrap();
    let from_full = sandbox.pack(args![hello, "--jdk", jdk.home, "--add-modules", "java.prefs", "-o", "full"]);
    let modules = from_full.modules.join(",") + ",java.sql";
    let ours_compressed = sandbox
        .pack(args![hello, "--jdk", jdk.home, "--add-modules", modules, "--compress", "-o", "small"])
        .path
        .join("jre");
    let expected = listing(&sandbox, &from_full.path.join("jre"), &classes);
    for source in [
        jlink(&sandbox, jdk, &modules, &["--compress=1"]),
        jlink(&sandbox, jdk, &modules, &["--compress=2"]),
        ours_compressed,
    ] {
        let packed = sandbox.pack(args![hello, "--jdk", source, "--add-modules", "java.prefs"]);
        assert_same(&listing(&sandbox, &packed.path.join("jre"), &classes), &expected);
    }
}

#[test]
fn a_module_that_the_jdk_lacks_is_an_error_only_if_it_is_surely_needed() {
    let sandbox = Sandbox::new();
    let base_only = sandbox.pack([sandbox.hello(), "--ignore-user-options", "-o", "base"]).path.join("jre");
    let pack = |jar: Jar, more: &[&str]| {
        sandbox.rpack().arg(jar.save(sandbox.path("app.jar"))).arg("--jdk").arg(&base_only).args(more).run()
    };
    pack(Jar::with_main("Naming"), &[]).fails(1, "of the module java.naming");
    pack(Jar::with_main("Hello"), &["--add-modules", "java.sql"]).fails(1, "has no module java.sql");
    pack(Jar::with_main("Hello").fixture("Naming").fixture("Printf"), &[])
        .fails(0, "lacks modules that the app may need:\n  java.naming");
    pack(Jar::with_main("Printf"), &[]).fails(0, "jdk.localedata");
}

#[test]
fn compress_gives_no_more_than_jlinks_smallest() {
    let sandbox = Sandbox::new();
    let jdk = Jdk::since(17).filter(|jdk| can_jlink(jdk)).last().unwrap();
    let packed =
        sandbox.pack(args![sandbox.hello(), "--jdk", jdk.home, "--compress", "--add-modules", "java.sql,java.naming"]);
    assert_eq!(sandbox.command(&packed.launcher).run().ok(), "Hello, world!\n");
    let best = if jdk.feature >= 21 { "--compress=zip-9" } else { "--compress=2" };
    let theirs = jlink(
        &sandbox,
        jdk,
        &packed.modules.join(","),
        &[best, "--strip-java-debug-attributes", "--strip-native-commands"],
    );
    let (ours, theirs) = (size_of_folder(&packed.path.join("jre")), size_of_folder(&theirs));
    assert!(ours <= theirs, "{ours} > {theirs}");
}
