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

/// jlink refuses conda-forge's Java 25, whose files conda has patched. That JDK is compared with itself,
/// and Debian's Java 25 with jlink.
fn can_jlink(jdk: &Jdk) -> bool {
    jdk.home.join("jmods").exists() || !jdk.home.join("../../conda-meta").exists()
}

/// All that a runtime says of its modules and, through the `jrt:/` file system, of its image.
fn listing(sandbox: &Sandbox, runtime: &Path, classes: &Path, options: &[&str]) -> BTreeSet<String> {
    let java = || sandbox.command(runtime.join("bin/java"));
    let image = java().args(options).arg("-cp").arg(classes).arg("ImageListing").run().ok();
    let modules = java().arg("--list-modules").run().ok();
    assert!(image.contains("/modules/java.base/java/lang/Object.class") && modules.contains("java.base"));
    image.lines().chain(modules.lines()).map(str::to_owned).collect()
}

/// The resources that the JDK's own tool finds, but for those that each linker generates in its own way.
fn jimage_listing(sandbox: &Sandbox, jdk: &Jdk, runtime: &Path) -> BTreeSet<String> {
    let text = sandbox.command(jdk.tool("jimage")).arg("list").arg(runtime.join("lib/modules")).run().ok();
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
    for jdk in Jdk::since(11) {
        for set in MODULE_SETS {
            let set = if jdk.feature == 11 { set.replace(",jdk.incubator.vector", "") } else { set.to_owned() };
            let set = if can_jlink(jdk) { set } else { "all".into() };
            let packed = sandbox.pack(args![hello, "--jdk", jdk.home, "--add-modules", set]);
            let (ours, theirs) = (
                packed.path.join("jre"),
                if can_jlink(jdk) { jlink(&sandbox, jdk, &packed.modules.join(","), &[]) } else { jdk.home.clone() },
            );
            assert_same(&listing(&sandbox, &ours, &classes, &[]), &listing(&sandbox, &theirs, &classes, &[]));
            if jdk.feature >= 27 && set == "java.base" {
                let preview = |runtime| listing(&sandbox, runtime, &classes, &["--enable-preview"]);
                assert_same(&preview(&ours), &preview(&theirs));
                assert_same(&jimage_listing(&sandbox, jdk, &ours), &jimage_listing(&sandbox, jdk, &theirs));
            }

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
                "conf/jaxp-strict.properties",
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

/// Runs one of this file's tests again in the sid root, with one of the JDKs there as the only one.
#[cfg(target_os = "linux")]
fn run_in_sid(jdk: &str, test: &str) {
    let mut command = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/in-sid"));
    command.env_remove("RPACK_TEST_JAVA").env("JAVA_HOME", crate::support::toolbox("jdks").join(jdk));
    let printed = command.arg(std::env::current_exe().unwrap()).args(["--exact", test]).run().ok();
    assert!(printed.contains(" 1 passed"), "{printed}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root and Debian sid: run scripts/test"]
fn java_25_and_the_early_access_release_link_as_with_jlink() {
    for jdk in ["debian-x64-25", "linux-x64-28"] {
        run_in_sid(jdk, "linker::a_runtime_is_what_jlink_would_make");
    }
    run_in_sid("linux-x64-28", "linker::preview_classes_are_swapped_in_as_in_the_jdk");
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
    let (sandbox, jdk) = (Sandbox::new(), Jdk::newest());
    let classes = sandbox.compile(jdk, &[], &[("Preview.java", source)]);
    let jar = Jar::default().attribute("Main-Class", "Preview").folder(&classes).save(sandbox.path("preview.jar"));
    let options = ["--enable-preview", "-Dno.preview"];
    let expected = options.map(|option| sandbox.command(jdk.tool("java")).args(args![option, "-jar", jar]).run().ok());
    assert_eq!(expected[0] != expected[1], jdk.feature >= 28, "{expected:?}");
    let packed = sandbox.pack([&jar]);
    let printed = options.map(|option| sandbox.command(&packed.launcher).env("PREVIEW_OPTS", option).run().ok());
    assert_eq!(printed, expected);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the released rpack: run scripts/test"]
fn an_image_is_reused_only_if_the_same_linker_made_it() {
    use std::os::unix::fs::MetadataExt;

    let sandbox = Sandbox::new();
    let options = args![sandbox.hello(), "--jdk", Jdk::linux(17).home, "--ignore-user-options"];
    let image = sandbox.path("dist/hello/jre/lib/modules");
    // A reused file is linked into the new app, so it stays the file that these links lead to.
    let pack_and_keep = |mut rpack: std::process::Command, link: &str| {
        rpack.args(&options).run().ok();
        std::fs::hard_link(&image, sandbox.path(link)).unwrap();
        image.metadata().unwrap().ino()
    };
    pack_and_keep(sandbox.released_rpack(), "released");
    let recipe = || sandbox.read("dist/hello/lib/rpack/files.txt").lines().take(2).collect::<String>();
    let released_recipe = recipe();
    let first = pack_and_keep(sandbox.rpack(), "first");
    assert_ne!(recipe(), released_recipe);
    assert_eq!(pack_and_keep(sandbox.rpack(), "second"), first);
    assert_eq!(sandbox.command(sandbox.path("dist/hello/hello")).run().ok(), "Hello, world!\n");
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
    let expected = listing(&sandbox, &from_full.path.join("jre"), &classes, &[]);
    for source in [
        jlink(&sandbox, jdk, &modules, &["--compress=1"]),
        jlink(&sandbox, jdk, &modules, &["--compress=2"]),
        ours_compressed,
    ] {
        let packed = sandbox.pack(args![hello, "--jdk", source, "--add-modules", "java.prefs"]);
        assert_same(&listing(&sandbox, &packed.path.join("jre"), &classes, &[]), &expected);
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
