//! Compares our linker with jlink.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::support::{HELLO, Jar, Jdk, Packed, Runnable, Sandbox, args, files_in, size_of_folder};

fn jlink(sandbox: &Sandbox, jdk: &Jdk, modules: &str, options: &[&str]) -> PathBuf {
    let output = sandbox.new_folder().join("jre");
    let mut jlink = sandbox.jdk_tool(jdk, "jlink");
    jlink.args(args!["--add-modules", modules, "--no-header-files", "--no-man-pages", options, "--output", output]);
    jlink.run().ok();
    output
}

/// jlink refuses conda-forge's Java 25, whose files conda has patched. That JDK is compared with itself,
/// and Debian's Java 25 with jlink.
fn can_jlink(jdk: &Jdk) -> bool {
    jdk.dir.join("jmods").exists() || !jdk.dir.join("../../conda-meta").exists()
}

/// Returns all that a runtime says of its modules and, through the `jrt:/` file system, of its jimage.
fn listing(sandbox: &Sandbox, runtime: &Path, classes: &Path, options: &[&str]) -> BTreeSet<String> {
    let java = || sandbox.command(runtime.join("bin/java"));
    let jimage = java().args(args!["-XX:TieredStopAtLevel=1", options, "-cp", classes, "JimageListing"]).run().ok();
    let modules = java().arg("--list-modules").run().ok();
    assert!(jimage.contains("/modules/java.base/java/lang/Object.class"));
    assert!(modules.contains("java.base"));
    jimage.lines().chain(modules.lines()).map(str::to_owned).collect()
}

/// Returns the resources that the JDK's own tool finds, but for those that each linker generates in its own way.
fn jimage_listing(sandbox: &Sandbox, jdk: &Jdk, runtime: &Path) -> BTreeSet<String> {
    let text = sandbox.jdk_tool(jdk, "jimage").arg("list").arg(runtime.join("lib/modules")).run().ok();
    assert!(text.contains("java/lang/Object.class"));
    let is_generated = |line: &str| ["SystemModules", "$Species_"].iter().any(|part| line.contains(part));
    text.lines().skip(1).filter(|line| !is_generated(line)).map(str::to_owned).collect()
}

#[track_caller]
fn assert_same(ours: &BTreeSet<String>, theirs: &BTreeSet<String>) {
    let only = |a: &BTreeSet<String>, b| a.difference(b).take(10).cloned().collect::<Vec<_>>();
    assert!(!ours.is_empty(), "there is nothing to compare");
    assert!(ours == theirs, "only ours: {:#?}\nonly theirs: {:#?}", only(ours, theirs), only(theirs, ours));
}

fn listing_classes(sandbox: &Sandbox) -> PathBuf {
    sandbox.compile(
        Jdk::newest(),
        &["--release", "11"],
        &[("JimageListing.java", include_str!("fixtures/java11/JimageListing.java"))],
    )
}

/// Returns the runtime's libraries and settings files that its JDK has too.
fn libraries_and_settings(jdk: &Jdk, runtime: &Path) -> BTreeSet<String> {
    let mut files = BTreeSet::from_iter(files_in(runtime));
    files.retain(|name| name.starts_with("conf/") || (name.starts_with("lib/lib") && name.ends_with(".so")));
    files.retain(|name| jdk.dir.join(name).exists());
    files
}

fn assert_same_files(jdk: &Jdk, ours: &Path, theirs: &Path) {
    // Debian and conda-forge add these to the folder, and not to the jmods.
    const ADDED: [&str; 6] = [
        "conf/accessibility.properties",
        "conf/jaxp-strict.properties",
        "conf/swing.properties",
        "conf/security/nss.cfg",
        "lib/libjli.so",
        "lib/libfreetype.so",
    ];
    let mut our_files = libraries_and_settings(jdk, ours);
    our_files.retain(|name| !ADDED.contains(&name.as_str()) || theirs.join(name).exists());
    assert_same(&our_files, &libraries_and_settings(jdk, theirs));
}

fn assert_makes_and_uses_a_class_archive(sandbox: &Sandbox, packed: &Packed) {
    let java = |sharing: &str| {
        sandbox.run(packed.java_command(), [sharing, "-XX:SharedArchiveFile=classes.jsa", "-jar", "hello.jar"])
    };
    java("-Xshare:dump");
    assert_eq!(java("-Xshare:on"), HELLO);
    std::fs::remove_file(sandbox.path("classes.jsa")).unwrap();
}

fn module_sets(jdk: &Jdk) -> Vec<String> {
    if !can_jlink(jdk) {
        return vec!["all".to_owned()];
    }
    let mut large = "java.se,jdk.compiler,jdk.localedata".to_owned();
    if jdk.feature > 11 {
        large += ",jdk.incubator.vector";
    }
    vec!["java.base".to_owned(), "java.sql,java.net.http,jdk.zipfs,jdk.unsupported".to_owned(), large]
}

#[test]
fn a_runtime_is_what_jlink_would_make() {
    let sandbox = Sandbox::new();
    let classes = listing_classes(&sandbox);
    for jdk in Jdk::since(11) {
        for modules in module_sets(jdk) {
            let packed = sandbox.pack(args![sandbox.hello(), "--jdk", jdk.dir, "--add-modules", modules]);
            let ours = packed.runtime();
            let theirs =
                if can_jlink(jdk) { jlink(&sandbox, jdk, &packed.modules.join(","), &[]) } else { jdk.dir.clone() };
            assert_same(&listing(&sandbox, &ours, &classes, &[]), &listing(&sandbox, &theirs, &classes, &[]));
            if jdk.feature >= 27 && modules == "java.base" {
                let preview = |runtime| listing(&sandbox, runtime, &classes, &["--enable-preview"]);
                assert_same(&preview(&ours), &preview(&theirs));
                assert_same(&jimage_listing(&sandbox, jdk, &ours), &jimage_listing(&sandbox, jdk, &theirs));
            }
            assert_same_files(jdk, &ours, &theirs);
            assert_makes_and_uses_a_class_archive(&sandbox, &packed);
        }
    }
}

/// Java 28 is the first to have any: under `--enable-preview`, `Integer` and its kin are value classes.
#[test]
fn preview_classes_are_swapped_in_as_in_the_jdk() {
    let source = r#"public class Preview {
        public static void main(String[] args) throws Exception {
            for (Class<?> type : new Class<?>[] {Integer.class, java.time.Year.class, String.class}) {
                byte[] bytes = type.getResourceAsStream(type.getSimpleName() + ".class").readAllBytes();
                System.out.println(type.getModifiers() + " " + java.util.Arrays.hashCode(bytes));
            }
            System.out.println(java.time.Year.of(2000) == java.time.Year.of(2000));
        }
    }"#;
    let sandbox = Sandbox::new();
    let jdk = Jdk::newest();
    let classes = sandbox.compile(jdk, &[], &[("Preview.java", source)]);
    let jar = Jar::of_classes("Preview", &classes).save(sandbox.path("preview.jar"));
    let options = ["--enable-preview", "-Dno.preview"];
    let [with_preview, without_preview] =
        options.map(|option| sandbox.run(jdk.tool("java"), args![option, "-jar", jar]));
    assert_eq!(with_preview != without_preview, jdk.feature >= 28, "{with_preview}\n{without_preview}");
    let packed = sandbox.pack([&jar]);
    let printed = options.map(|option| sandbox.command(&packed.launcher).env("PREVIEW_OPTS", option).run().ok());
    assert_eq!(printed, [with_preview, without_preview]);
}

#[test]
fn a_trimmed_and_compressed_runtime_is_a_source_too() {
    let sandbox = Sandbox::new();
    let hello = sandbox.hello();
    let classes = listing_classes(&sandbox);
    let jdk = Jdk::since(17).find(|jdk| can_jlink(jdk)).unwrap();
    let from_full = sandbox.pack(args![hello, "--jdk", jdk.dir, "--add-modules", "java.prefs", "-o", "full"]);
    let modules = from_full.modules.join(",") + ",java.sql";
    let ours = sandbox.pack(args![hello, "--jdk", jdk.dir, "--add-modules", modules, "-o", "small"]).runtime();
    let expected = listing(&sandbox, &from_full.runtime(), &classes, &[]);
    for source in
        [jlink(&sandbox, jdk, &modules, &["--compress=1"]), jlink(&sandbox, jdk, &modules, &["--compress=2"]), ours]
    {
        let packed = sandbox.pack(args![hello, "--jdk", source, "--add-modules", "java.prefs"]);
        assert_same(&listing(&sandbox, &packed.runtime(), &classes, &[]), &expected);
    }
}

#[test]
fn a_module_that_the_jdk_lacks_is_an_error_only_if_it_is_surely_needed() {
    let sandbox = Sandbox::new();
    let base_only = sandbox.base_runtime();
    let pack = |jar: Jar, more: &[&str]| {
        sandbox.rpack().arg(jar.save(sandbox.path("app.jar"))).arg("--jdk").arg(&base_only).args(more).run()
    };
    pack(Jar::with_main("Naming"), &[]).fails(1, "of the module java.naming");
    pack(Jar::with_main("Hello"), &["--add-modules", "java.sql"]).fails(1, "has no module java.sql");
    pack(Jar::with_main("Hello").fixture("Naming").fixture("Printf"), &[])
        .succeeds_saying("lacks modules that the app may need:\n  java.naming");
    pack(Jar::with_main("Printf"), &[]).succeeds_saying("jdk.localedata");
}

#[test]
fn compress_gives_no_more_than_jlinks_smallest() {
    let sandbox = Sandbox::new();
    let jdk = Jdk::since(17).filter(|jdk| can_jlink(jdk)).last().unwrap();
    let packed =
        sandbox.pack(args![sandbox.hello(), "--jdk", jdk.dir, "--compress", "--add-modules", "java.sql,java.naming"]);
    sandbox.assert_says_hello(&packed.launcher);
    let best = if jdk.feature >= 21 { "--compress=zip-9" } else { "--compress=2" };
    let smallest = [best, "--strip-java-debug-attributes", "--strip-native-commands"];
    let their_size = size_of_folder(&jlink(&sandbox, jdk, &packed.modules.join(","), &smallest));
    let our_size = size_of_folder(&packed.runtime());
    assert!(our_size <= their_size, "{our_size} > {their_size}");
}

/// Packs a single file, whose runtime is that of every download. Returns the runtime that its launch has unpacked.
fn downloaded_runtime(sandbox: &Sandbox, jdk: &Jdk, options: &[&str]) -> PathBuf {
    let single = sandbox.pack(args![sandbox.hello(), "--jdk", jdk.dir, "--format", "single", options]);
    sandbox.assert_says_hello(&single.launcher);
    let home = sandbox.path("home");
    let release = files_in(&home).into_iter().find(|file| file.ends_with("jre/release")).unwrap();
    home.join(release).with_file_name("")
}

#[test]
fn a_download_has_the_same_runtime_as_a_folder() {
    let classes_sandbox = Sandbox::new();
    let classes = listing_classes(&classes_sandbox);
    for jdk in Jdk::oldest_and_newest_since(11) {
        let sandbox = Sandbox::new();
        let options = ["--add-modules", "jdk.compiler,jdk.zipfs", "--locales", "de,ja,ru"];
        let folder = sandbox.pack(args![sandbox.hello(), "--jdk", jdk.dir, options]).runtime();
        let download = downloaded_runtime(&sandbox, jdk, &options);
        assert_same(&listing(&sandbox, &download, &classes, &[]), &listing(&sandbox, &folder, &classes, &[]));
        sandbox.run(download.join("bin/java"), ["-jar", "hello.jar"]);

        // Only `ct.sym` tells the compiler that Java 10 has the one method and not the other.
        let source = sandbox.write("Old.java", "class Old { Object old = java.util.List.of(\"\".isBlank()); }");
        let mut javac = sandbox.command(download.join("bin/java"));
        javac.args(args!["-m", "jdk.compiler/com.sun.tools.javac.Main", "--release", "10", source]);
        javac.run().fails(1, "method isBlank()");
    }
}

#[test]
fn the_classes_that_compress_rewrites_do_the_same() {
    let sandbox = Sandbox::new();
    let source = [("ClassListing.java", include_str!("fixtures/java11/ClassListing.java"))];
    let classes = sandbox.compile(Jdk::newest(), &["--release", "11"], &source);
    for jdk in Jdk::oldest_and_newest_since(11) {
        let pack = args![sandbox.hello(), "--jdk", jdk.dir, "--add-modules", "java.net.http"];
        let [plain, compressed] = ["--compress=false", "--compress"].map(|option| {
            let java = sandbox.pack(args![pack, option]).java_command();
            let options =
                ["-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:+BytecodeVerificationLocal"];
            let listing =
                sandbox.run(java, args![options, "-cp", classes, "ClassListing", "java.base", "java.net.http"]);
            assert!(listing.contains("java.lang.Object.class") && listing.contains("(Integer.java:"));
            listing.lines().map(str::to_owned).collect()
        });
        assert_same(&compressed, &plain);
    }
}
