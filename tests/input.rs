//! Whatever `java -jar` runs is packed, and what cannot work is refused with its cause.

use std::path::Path;

use crate::support::{Jar, Jdk, Runnable, Sandbox, args, assert_snapshot};

const MEBIBYTE: usize = 1 << 20;

fn hello_with_manifest(path: &str, text: &str) -> Vec<u8> {
    Jar::default().fixture("Hello").entry(path, text).bytes()
}

#[test]
fn odd_jars_are_packed_and_run() {
    let sandbox = Sandbox::new();
    let script = &b"#!/bin/sh\nexec java -jar \"$0\"\n"[..];
    let mut zip64 = Jar::with_main("Hello");
    for number in 0..70_000 {
        zip64 = zip64.entry(&format!("e/{number}"), "");
    }
    let zip64 = zip64.bytes();
    let both = sandbox.write("both.jar", [script, &zip64].concat());
    sandbox.try_pack([both]).fails(1, "Zip64 file with something in front");

    let repeated = "Main-Class: Missing\nMain-Class: Hello\n\nName: x\nMain-Class: Other\n";
    let with_junk = Jar::with_main("Hello")
        .entry("Junk.class", "not a class")
        .entry("Cut.class", &Jar::class_bytes("Probe")[..99])
        .entry("junk.jar", "no zip");
    let with_future_class = Jar::with_main("Hello").entry("Unused.class", Jar::class_bytes_for_java("Printf", 99));
    let cases = [
        ("odd line ends", "dir", hello_with_manifest("META-INF/MANIFEST.MF", "main-CLASS: He\r llo \r")),
        ("repeated attributes", "dir", hello_with_manifest("meta-inf/manifest.mf", repeated)),
        ("a script in front", "dir,single", [script, &Jar::with_main("Hello").bytes()].concat()),
        ("Zip64", "dir,single", zip64),
        ("junk", "dir", with_junk.bytes()),
        ("an unused class for a later Java", "dir", with_future_class.bytes()),
    ];
    for (name, formats, bytes) in cases {
        println!("{name}");
        let outputs = sandbox.pack_all(args![sandbox.write("My Tool (1).JAR", &bytes), "--format", formats]);
        assert_eq!(sandbox.read_bytes("dist/My Tool/lib/My Tool (1).JAR"), bytes);
        for output in outputs {
            sandbox.assert_says_hello(output.launcher);
        }
    }
}

/// Returns a jar whose main class cannot be inflated.
fn damaged_jar() -> Vec<u8> {
    const NAME: &[u8] = b"Hello.class";
    let mut bytes = Jar::with_main("Hello").bytes();
    let data_start = memchr::memmem::find(&bytes, NAME).unwrap() + NAME.len();
    bytes[data_start..][..40].fill(0xff);
    bytes
}

fn ten_jars_in_one_another() -> Vec<u8> {
    let mut bytes = Jar::with_main("Hello").bytes();
    for _ in 0..10 {
        bytes = Jar::with_main("Hello").entry("in.jar", bytes).bytes();
    }
    bytes
}

/// Each entry is within the limit for one, and together they are beyond the limit for a jar.
fn jar_that_expands_too_far() -> Vec<u8> {
    let mut jar = Jar::with_main("Hello");
    for number in 0..12 {
        jar = jar.entry(&format!("{number}.class"), vec![0; 60 * MEBIBYTE]);
    }
    jar.bytes()
}

#[test]
fn what_cannot_work_is_refused() {
    let sandbox = Sandbox::new();
    let hello = Jar::with_main("Hello").bytes();
    let with_manifest = |text: &str| hello_with_manifest("META-INF/MANIFEST.MF", text);
    let source = "
        class A { public static void main(String[] a) { Printf.main(a); } }
        class Printf { static void main(String[] a) {} }
        class B extends Printf {}
        class C {}";
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &[("A.java", source)]);
    let class = |file: &str| sandbox.read_bytes(classes.join(file));
    let future_class = Jar::class_bytes_for_java("Printf", 99);
    let cases = [
        ("no zip", b"<html>Not found</html>".to_vec()),
        ("cut off", hello[..hello.len() - 30].to_vec()),
        ("damaged", damaged_jar()),
        ("no Main-Class", Jar::default().fixture("Hello").bytes()),
        ("no line end", with_manifest("Main-Class: Hello")),
        ("BOM", with_manifest("\u{feff}Main-Class: Hello\n")),
        ("absent class", with_manifest("Main-Class: com.example.Gone\n")),
        ("absent parent", Jar::default().attribute("Main-Class", "B").entry("B.class", class("B.class")).bytes()),
        ("no entry point", Jar::of_classes("B", &classes).entry("Printf.class", class("C.class")).bytes()),
        ("too new", Jar::of_classes("A", &classes).entry("Printf.class", future_class).bytes()),
        ("nested", ten_jars_in_one_another()),
        ("large entry", Jar::with_main("Hello").entry("Big.class", vec![0; 65 * MEBIBYTE]).bytes()),
        ("expands", jar_that_expands_too_far()),
    ];
    let mut messages = String::new();
    for (name, bytes) in cases {
        sandbox.write("app.jar", bytes);
        let run = sandbox.try_pack(["app.jar", "--quiet"]);
        assert_eq!(run.status, 1, "{name}");
        assert!(!sandbox.path("dist").exists(), "{name}");
        messages += &format!("# {name}\n{}\n", run.stderr);
    }
    assert_snapshot(&sandbox, "refused_jars", &messages);
}

fn file_url(path: &Path) -> String {
    let path = path.to_str().unwrap().replace('\\', "/").replace(' ', "%20");
    format!("file:///{}", path.trim_start_matches('/'))
}

#[test]
fn class_path_is_followed_and_the_app_uses_its_own_copies() {
    let sandbox = Sandbox::new();
    let library = |text: &str| Jar::default().entry("which", text);

    let absolute = library("absolute").save(sandbox.path("far away/absolute.jar"));
    library("above").save(sandbox.path("above.jar"));
    library("spaced")
        .attribute("Class-Path", "../app.jar deeper/cyclic.jar")
        .save(sandbox.path("build/libs/with space.jar"));
    library("cyclic").attribute("Class-Path", "../with%20space.jar").save(sandbox.path("build/libs/deeper/cyclic.jar"));
    library("extra").save(sandbox.path("more/app.jar"));
    sandbox.write("build/conf/which", "folder");
    sandbox.write("build/secret.txt", "not for users");
    let class_path =
        format!(". libs/with%20space.jar missing.jar {} ../above.jar conf/ /no/such.jar", file_url(&absolute));
    let jar = Jar::with_main("Probe").attribute("Class-Path", &class_path).save(sandbox.path("build/app.jar"));

    let expected = sandbox.run(Jdk::newest().tool("java"), args!["-jar", jar, "resources", "which"]);
    assert_eq!(expected, "spaced\ncyclic\nabsolute\nabove\nfolder\n");
    sandbox
        .try_pack(args![jar, "--class-path", "more/*"])
        .succeeds_saying("names `missing.jar`, which does not exist (2 entries in all)");
    library("not ours").save(absolute);
    assert_eq!(sandbox.run(sandbox.path("dist/app/app"), ["resources", "which"]), expected + "extra\n");
    assert_eq!(sandbox.read_bytes("dist/app/lib/libs/with space.jar"), sandbox.read_bytes("build/libs/with space.jar"));
    assert!(!sandbox.path("dist/app/lib/secret.txt").exists());
}

#[test]
fn a_signed_jar_ships_unchanged_or_not_at_all() {
    let sandbox = Sandbox::new();
    let run_tool = |name: &str, args: &str| {
        let mut tool = sandbox.jdk_tool(Jdk::newest(), name);
        tool.args(["-keystore", "keys", "-storepass", "secret"]).args(args.split(' ')).run().ok();
    };
    run_tool("keytool", "-genkeypair -keyalg EC -alias key -dname CN=test");
    Jar::with_main("Hello").save(sandbox.path("signed.jar"));
    Jar::with_main("Hello").attribute("Class-Path", "../elsewhere.jar").save(sandbox.path("leaving.jar"));
    run_tool("jarsigner", "signed.jar key");
    run_tool("jarsigner", "leaving.jar key");

    let packed = sandbox.pack(["signed.jar"]);
    assert_eq!(sandbox.read_bytes(packed.path.join("lib/signed.jar")), sandbox.read_bytes("signed.jar"));
    assert!(packed.has("jdk.crypto.ec"));
    sandbox.assert_says_hello(packed.launcher);
    sandbox.try_pack(["leaving.jar"]).fails(1, "is signed, and its Class-Path leads out of the app");
}

#[test]
fn an_app_in_spring_boots_layout_gets_its_libraries_modules() {
    let sandbox = Sandbox::new();
    let loader = r#"
        package boot;
        import java.net.*;
        import java.nio.file.*;
        public class JarLauncher {
            public static void main(String[] args) throws Exception {
                Path inner = Files.createTempFile(Paths.get(""), "lib", ".jar");
                java.io.InputStream nested = JarLauncher.class.getResourceAsStream("/BOOT-INF/lib/naming.jar");
                Files.copy(nested, inner, StandardCopyOption.REPLACE_EXISTING);
                Class<?> app = new URLClassLoader(new URL[] {inner.toUri().toURL()}).loadClass("Naming");
                java.lang.reflect.Method main = app.getMethod("main", String[].class);
                main.setAccessible(true);
                main.invoke(null, (Object) args);
            }
        }"#;
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &[("JarLauncher.java", loader)]);
    Jar::of_classes("boot.JarLauncher", &classes)
        .attribute("Start-Class", "com.shop.Shop")
        .entry("BOOT-INF/lib/naming.jar", Jar::default().fixture("Naming").bytes())
        .save(sandbox.path("shop-1.0.jar"));
    assert_eq!(sandbox.command(sandbox.pack(["shop-1.0.jar"]).launcher).run().ok(), "true\ntrue\ntrue\n");
    assert!(sandbox.try_pack(["inspect", "shop-1.0.jar"]).ok().starts_with("shop 1.0 (com.shop.shop)"));
}

#[test]
fn the_app_is_named_after_its_own_jar_and_not_a_library() {
    let sandbox = Sandbox::new();
    let sources = [
        ("module-info.java", "module shop {}"),
        ("shop/Main.java", "package shop; public class Main { public static void main(String[] a) {} }"),
    ];
    let classes = sandbox.compile(Jdk::newest(), &[], &sources);
    let shop = Jar::of_classes("shop.Main", &classes).attribute("Implementation-Version", "3.0");
    shop.save(sandbox.path("lib/shop-2.0.jar"));
    shop.save(sandbox.path("shop.jar"));
    Jar::default().entry("a", "a").save(sandbox.path("lib/guava-33.1.jar"));
    for (args, version) in [
        ("lib/shop-2.0.jar --module shop --class-path lib/guava-33.1.jar", "2.0"),
        ("lib/shop-2.0.jar --module shop --class-path lib/*", "2.0"),
        ("shop.jar --module shop --class-path lib/guava-33.1.jar", "3.0"),
        ("--class-path lib/* --main-class shop.Main", "2.0"),
    ] {
        let summary = sandbox.try_pack(args.split(' ')).ok();
        assert!(summary.starts_with(&format!("Packed shop {version} ")), "{args}: {summary}");
        sandbox.command(sandbox.path("dist/shop/shop")).run().ok();
    }
}

#[test]
fn no_jar_gets_a_path_that_java_cannot_read_from() {
    let sandbox = Sandbox::new();
    let jar = Jar::with_main("Probe").entry("which", "read");
    for (file, folder) in [("Yahoo!.jar", "Yahoo_"), ("Go \u{1f680}.jar", "Go _")] {
        let packed = sandbox.pack([jar.save(sandbox.path(file))]);
        assert_eq!(packed.path, sandbox.path("dist").join(folder));
        assert_eq!(sandbox.run(packed.launcher, ["resources", "which"]), "read\n");
    }

    sandbox.write("wow!/notes.txt", "text");
    sandbox.try_pack(["Yahoo!.jar", "--include", "wow!", "-o", "out!"]).succeeds_saying("below a folder named `out!`");
    jar.save(sandbox.path("wow!/plugin.jar"));
    sandbox.try_pack(["Yahoo!.jar", "--include", "wow!"]).fails(1, "the resources of lib/wow!/plugin.jar");
}
