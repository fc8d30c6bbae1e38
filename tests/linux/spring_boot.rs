//! Spring Boot's jars, which are unpacked where the app then does what it does under `java -jar`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::background::Background;
use crate::support::http::free_port;
use crate::support::startup_cache::{shared_classes, wait_for_builders};
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, fingerprints, toolbox, wait_until};

const LOADER: &str = "org.springframework.boot.loader.launch";
const UNPACKED: &str = "ships unpacked";

/// This prints all that it can tell of its class path, and does not depend on how that is spelled.
const SHOP: &str = r#"
    package shop;
    import java.net.URL;
    import java.util.*;
    public class Shop {
        public static void main(String[] args) throws Exception {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            for (String name : List.of("which", "META-INF/at-root", "shop/")) {
                System.out.println(name + " " + (loader.getResource(name) != null));
            }
            for (String name : List.of("which", "META-INF/at-root")) {
                for (URL url : Collections.list(loader.getResources(name))) {
                    System.out.println(name + " in " + new String(url.openStream().readAllBytes()));
                }
            }
            System.out.println(Shop.class.getPackage().getImplementationVersion() + " " + List.of(args));
            String.class.getDeclaredField("hash").setAccessible(true);
        }
    }"#;
const OTHER_CLASSES: &str = r#"
    package shop;
    class Tool { public static void main(String[] args) { System.out.print("tool"); } }
    class Hidden { private static void main(String[] args) {} }
    class Casts { Object loader = ((java.net.URLClassLoader) getClass().getClassLoader()).getURLs(); }
    class Root { Object root = getClass().getResource("/"); }
    class Joins { Object one = getClass().getResource("/".concat("which")); }
    class Makes { Object loader = new java.net.URLClassLoader(null, getClass().getClassLoader()); }"#;

static CLASSES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let sources = [("Shop.java", SHOP), ("Others.java", OTHER_CLASSES)];
    let folder = sandbox.compile(Jdk::newest(), &["--release", "17"], &sources).join("shop");
    sandbox.names_in(&folder).into_iter().map(|name| (name.clone(), sandbox.read_bytes(folder.join(name)))).collect()
});

fn real_jar(major_version: u32) -> PathBuf {
    toolbox(&format!("apps/boot{major_version}.jar"))
}

/// Returns the names and contents of the entries whose names begin so, in the jar's order.
fn entries_of(jar: &Path, start: &str) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(fs::read(jar).unwrap())).unwrap();
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let name = entry.name().unwrap().into_owned();
        if name.starts_with(start) && !entry.is_dir() {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).unwrap();
            entries.push((name, bytes));
        }
    }
    entries
}

fn with_class(jar: Jar, name: &str) -> Jar {
    jar.entry(&format!("BOOT-INF/classes/shop/{name}.class"), CLASSES[&format!("{name}.class")].clone())
}

fn library(which: &str) -> Jar {
    Jar::default().entry("which", which)
}

/// Returns a small app with Spring Boot's real loader.
fn small_app() -> Jar {
    static WITH_LOADER: LazyLock<Jar> = LazyLock::new(|| {
        let loader = entries_of(&real_jar(4), "org/springframework/boot/loader/");
        loader.into_iter().fold(Jar::default(), |jar, (name, bytes)| jar.entry(&name, bytes))
    });
    with_class(WITH_LOADER.clone(), "Shop")
        .attribute("Main-Class", &format!("{LOADER}.JarLauncher"))
        .attribute("Start-Class", "shop.Shop")
        .attribute("Implementation-Version", "4.5")
        .attribute("Add-Opens", "java.base/java.lang")
        .entry("META-INF/at-root", "the root")
        .entry("META-INF/BOOT.SF", "")
        .entry("BOOT-INF/classes/", "")
        .entry("BOOT-INF/classes/shop/", "")
        .entry("BOOT-INF/classes/which", "the classes")
        .entry("BOOT-INF/lib/b.jar", library("b").bytes())
}

fn java_jar(sandbox: &Sandbox, jdk: &Jdk, jar: &Path) -> Command {
    let mut java = sandbox.command(jdk.tool("java"));
    java.arg("-jar").arg(jar);
    java
}

#[test]
#[ignore = "needs Spring Boot: run scripts/test"]
fn an_unpacked_app_finds_what_it_finds_under_the_loader() {
    let sandbox = Sandbox::new();
    let jar = ["Tool", "Joins", "Makes"]
        .into_iter()
        .fold(small_app(), with_class)
        // The loader reads neither this index nor a library's Class-Path.
        .entry("BOOT-INF/classpath.idx", "- \"BOOT-INF/lib/z.jar\"\n- \"BOOT-INF/lib/b.jar\"\n")
        .entry("BOOT-INF/lib/a.jar", library("a").attribute("Class-Path", "z.jar . ../outside.jar").bytes())
        .entry("BOOT-INF/lib/c.jar", library("c").attribute("Class-Path", "b.jar absent.jar").bytes())
        .entry("BOOT-INF/lib/d e;\u{e9}.jar", library("odd letters").bytes())
        .entry("BOOT-INF/lib/more/B.jar", library("the same name").bytes())
        .entry("BOOT-INF/lib/shop.jar", library("the app's name").bytes())
        .entry("BOOT-INF/lib/z.jar", library("z").entry("META-INF/at-root", "z").bytes());
    let jar = sandbox.write("shop.jar", [b"#!/bin/sh\nexit 1\n".to_vec(), jar.bytes()].concat());

    for jdk in Jdk::oldest_and_newest_since(17) {
        let expected = java_jar(&sandbox, jdk, &jar).arg("x").run().ok();
        assert_eq!(expected.matches("which in").count(), 8, "{expected}");
        let packed = sandbox.pack(args![jar, "--jdk", jdk.dir, "--add-launcher", "tool=shop.Tool"]);
        for _ in ["first", "warm"] {
            sandbox.command_with_cache(&packed.launcher).arg("x").run().prints_only(&expected);
            wait_for_builders(&sandbox);
        }
        assert_eq!(sandbox.command(packed.path.join("tool")).run().ok(), "tool");
        assert_eq!(java_jar(&sandbox, jdk, &packed.path.join("lib/shop.jar")).arg("x").run().ok(), expected);
        assert_eq!(sandbox.read_bytes(packed.path.join("lib/c.jar")), entries_of(&jar, "BOOT-INF/lib/c.jar")[0].1);
    }
}

#[test]
#[ignore = "needs Spring Boot: run scripts/test"]
fn a_library_cannot_name_a_place_outside_lib() {
    let sandbox = Sandbox::new();
    small_app().entry("BOOT-INF/lib/../../../up.jar", library("up").bytes()).save(sandbox.path("shop.jar"));
    let packed = sandbox.pack(["shop.jar"]);
    assert_eq!(sandbox.names_in(packed.path.join("lib")), ["b.jar", "rpack", "shop.jar", "up.jar"]);
}

#[test]
#[ignore = "needs Spring Boot: run scripts/test"]
fn a_projects_copied_dependencies_do_not_ship_a_second_time() {
    let sandbox = Sandbox::new();
    small_app().save(sandbox.path("shop/target/shop.jar"));
    library("b").save(sandbox.path("shop/target/dependency/b.jar"));
    sandbox.try_pack(["inspect", "shop"]).succeeds_saying(UNPACKED);
}

#[test]
#[ignore = "needs Spring Boot: run scripts/test"]
fn a_jar_whose_app_could_change_ships_as_it_is() {
    let sandbox = Sandbox::new();
    let starting = |class: &str| small_app().attribute("Main-Class", &format!("{LOADER}.{class}"));
    let with_library = |name: &str, jar: Jar| small_app().entry(&format!("BOOT-INF/lib/{name}"), jar.bytes());
    let signed = || Jar::default().entry("META-INF/KEY.SF", "signature");
    let jars = [
        (starting("PropertiesLauncher"), "chooses the class path at each launch"),
        (starting("WarLauncher"), "it is a war"),
        (small_app().attribute("Main-Class", "Hello").fixture("Hello"), "is not Spring Boot's JarLauncher"),
        (small_app().attribute("Spring-Boot-Version", "1.5.22.RELEASE"), "Spring Boot 1"),
        (small_app().attribute("Class-Path", "config/"), "what its Class-Path names"),
        (small_app().attribute("Multi-Release", "true").entry("META-INF/versions/17/a", "a"), "multi-release"),
        (small_app().entry("META-INF/KEY.SF", "signature"), "it is signed"),
        (small_app().entry("which", "the root"), "two different files which"),
        (small_app().entry("BOOT-INF/lib/notes.txt", "text"), "BOOT-INF/lib/notes.txt is not a jar"),
        (small_app().entry("BOOT-INF/lib/cut.jar", "PK"), "BOOT-INF/lib/cut.jar is not a jar"),
        (small_app().entry("BOOT-INF/classes/a.yml", "a: classpath:BOOT-INF/classes/a"), "a.yml names BOOT-INF"),
        (with_class(small_app(), "Casts"), "Casts.class may take its class loader for a URLClassLoader"),
        (with_class(small_app(), "Root"), "Root.class asks for the root of its class path"),
        (with_class(small_app(), "Hidden").attribute("Start-Class", "shop.Hidden"), "shop.Hidden does not declare"),
        (with_library("spring-boot-devtools-4.0.0.jar", library("tools")), "would switch itself on"),
        (with_library("a.jar", signed().attribute("Class-Path", "b.jar")), "a.jar is signed, and Java would follow"),
        (with_library("a.jar", signed().entry("shop/A.class", "")), "shares the package shop with shop.jar"),
    ];
    for (jar, reason) in jars {
        jar.save(sandbox.path("shop.jar"));
        sandbox.try_pack(["inspect", "shop.jar"]).succeeds_saying(reason);
    }

    small_app().save(sandbox.path("shop.jar"));
    library("other").save(sandbox.path("b.jar"));
    let options = [
        ("--class-path=b.jar".to_owned(), "b.jar is on the class path"),
        ("--include=b.jar".to_owned(), "an included file is at lib/b.jar"),
        ("--jvm-option=-Djarmode=tools".to_owned(), "the JVM option -Djarmode=tools"),
        (format!("--add-launcher=other={LOADER}.PropertiesLauncher"), "which lies at the jar's root"),
        ("--jvm-option=-Xmx99m".to_owned(), UNPACKED),
    ];
    for (option, reason) in options {
        sandbox.try_pack(["inspect", "shop.jar", &option]).succeeds_saying(reason);
    }
}

#[test]
#[ignore = "needs Spring Boot: run scripts/test"]
fn a_repack_leaves_nothing_of_the_other_layout() {
    let sandbox = Sandbox::new();
    let jar = small_app().save(sandbox.path("shop.jar"));
    let expected = java_jar(&sandbox, Jdk::newest(), &jar).run().ok();
    let unpacked = fingerprints(&sandbox.pack(["shop.jar"]).path);

    let nested = sandbox.pack(["shop.jar", "--keep-nested-jars"]);
    assert_eq!(sandbox.names_in(nested.path.join("lib")), ["rpack", "shop.jar"]);
    assert_eq!(sandbox.read_bytes(nested.path.join("lib/shop.jar")), sandbox.read_bytes("shop.jar"));
    sandbox.command(&nested.launcher).run().prints_only(&expected);
    sandbox.try_pack(["dist/shop/lib/shop.jar", "--name", "shop"]).fails(1, "dist/shop");

    assert_eq!(fingerprints(&sandbox.pack(["shop.jar"]).path), unpacked);
}

#[test]
#[ignore = "needs Spring Boot: run scripts/test"]
fn an_image_has_the_libraries_that_seldom_change_in_a_layer_of_their_own() {
    let sandbox = Sandbox::new();
    let layers = "- \"dependencies\":\n  - \"BOOT-INF/lib/b.jar\"\n- \"application\":\n  - \"BOOT-INF/\"\n";
    let layers_with = |module: &str| -> Vec<Value> {
        let jar = small_app().attribute("Spring-Boot-Layers-Index", "BOOT-INF/layers.idx");
        let jar = jar.entry("BOOT-INF/layers.idx", layers).entry("BOOT-INF/lib/module.jar", library(module).bytes());
        let image = sandbox.pack(args![jar.save(sandbox.path("shop.jar")), "--format", "oci"]).path;
        let manifest: Value = serde_json::from_str(&sandbox.run("tar", args!["-xOf", image, "manifest.json"])).unwrap();
        manifest[0]["Layers"].as_array().unwrap().clone()
    };
    let (old, new) = (layers_with("old"), layers_with("new"));
    // They are the system's libraries, the runtime, the dependencies and the app.
    assert_eq!(old.iter().zip(&new).map(|(old, new)| old == new).collect::<Vec<_>>(), [true, true, true, false]);
}

/// Starts the app of `bench/spring-boot`, and returns some of its pages.
fn pages_of(sandbox: &Sandbox, command: &mut Command) -> Vec<String> {
    let port = free_port();
    command.args(["--server.address=127.0.0.1", &format!("--server.port={port}")]);
    let mut server = Background::start(command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"));
    let get = |path: &str| sandbox.command("curl").args(["-sf", &format!("http://127.0.0.1:{port}{path}")]).run();
    wait_until("the app answers", || get("/").status == 0);
    let pages = ["/", "/about", "/actuator/health"].map(|path| get(path).ok());
    server.signal("TERM");
    assert_eq!(server.finish().status, 143);
    pages.into()
}

#[test]
#[ignore = "needs Spring Boot: run scripts/test"]
fn real_web_apps_answer_as_under_java_and_start_from_the_class_archive() {
    let jdks = Jdk::oldest_and_newest_since(17);
    for (major_version, jdk) in [(3, jdks[0]), (4, Jdk::newest())] {
        let sandbox = Sandbox::new();
        let jar = sandbox.write("lib/shop.jar", fs::read(real_jar(major_version)).unwrap());
        let expected = pages_of(&sandbox, &mut java_jar(&sandbox, jdk, &jar));
        assert_eq!(expected[1], r#"{"version":"1.2.3","built":"shop","jar":"shop.jar","folder":"lib"}"#);

        let packed = sandbox.pack(args![jar, "--jdk", jdk.dir]);
        assert_eq!(pages_of(&sandbox, &mut sandbox.command_with_cache(&packed.launcher)), expected);
        wait_for_builders(&sandbox);
        sandbox.write(packed.path.join("shop.vmoptions"), "-Xlog:class+load:file=loaded.log\n");
        assert_eq!(pages_of(&sandbox, &mut sandbox.command_with_cache(&packed.launcher)), expected);
        wait_for_builders(&sandbox);
        let shared = shared_classes(&sandbox.path("loaded.log"));
        for class in ["com.example.shop.Pages", "org.springframework.boot.Banner", "org.apache.catalina.Server"] {
            assert!(shared.contains(class), "{class} is not from the archive");
        }
    }
}
