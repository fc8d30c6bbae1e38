//! Whatever `java -jar` runs is packed, and what cannot work is refused with its cause.

use std::fs;

use crate::support::{Jar, Jdk, Runnable, Sandbox, args};

#[test]
fn odd_jars_are_packed_and_run() {
    let sandbox = Sandbox::new();
    let with_manifest = |name: &str, text: &str| Jar::default().fixture("Hello").entry(name, text).bytes();
    let crowded = (0..70_000).fold(Jar::with_main("Hello"), |jar, number| jar.entry(&format!("e/{number}"), ""));
    let script = &b"#!/bin/sh\nexec java -jar \"$0\"\n"[..];
    let jars = [
        with_manifest("META-INF/MANIFEST.MF", "main-CLASS: He\r llo \r"),
        with_manifest("meta-inf/manifest.mf", "Main-Class: Missing\nMain-Class: Hello\n\nName: x\nMain-Class: Other\n"),
        [script, &Jar::with_main("Hello").bytes()].concat(),
        crowded.bytes(),
        Jar::with_main("Hello")
            .entry("Junk.class", "not a class")
            .entry("Cut.class", &Jar::class_bytes("Probe")[..99])
            .entry("junk.jar", "no zip")
            .bytes(),
        Jar::with_main("Hello").entry("Unused.class", Jar::class_bytes_for_java("Printf", 99)).bytes(),
    ];
    sandbox
        .try_pack([sandbox.write("both.jar", [script, &jars[3]].concat())])
        .fails(1, "Zip64 file with something in front");
    for (number, bytes) in jars.iter().enumerate() {
        println!("jar {number}");
        let packed = sandbox.pack_all(args![
            sandbox.write("My Tool (1).JAR", bytes),
            "--format",
            if matches!(number, 2 | 3) { "dir,single" } else { "dir" }
        ]);
        assert_eq!(fs::read(sandbox.path("dist/My Tool/lib/My Tool (1).JAR")).unwrap(), *bytes);
        packed.iter().for_each(|output| assert_eq!(sandbox.command(&output.launcher).run().ok(), "Hello, world!\n"));
    }
}

#[test]
fn what_cannot_work_is_refused() {
    let sandbox = Sandbox::new();
    let hello = Jar::with_main("Hello").bytes();
    let with_manifest = |text: &str| Jar::default().fixture("Hello").entry("META-INF/MANIFEST.MF", text).bytes();
    let nested = (0..10).fold(hello.clone(), |inner, _| Jar::with_main("Hello").entry("in.jar", inner).bytes());
    let mut damaged = hello.clone();
    let start = memchr::memmem::find(&damaged, b"Hello.class").unwrap() + 11;
    damaged[start..start + 40].fill(0xff);
    let sources = [(
        "A.java",
        "class A { public static void main(String[] a) { Printf.main(a); } } class Printf { static void main(String[] a) {} } class B extends Printf {} class C {}",
    )];
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &sources);
    let bomb =
        (0..12).fold(Jar::with_main("Hello"), |jar, number| jar.entry(&format!("{number}.class"), vec![0; 60 << 20]));
    let cases = [
        ("no zip", b"<html>Not found</html>".to_vec()),
        ("cut off", hello[..hello.len() - 30].to_vec()),
        ("damaged", damaged),
        ("no Main-Class", Jar::default().fixture("Hello").bytes()),
        ("no line end", with_manifest("Main-Class: Hello")),
        ("BOM", with_manifest("\u{feff}Main-Class: Hello\n")),
        ("absent class", with_manifest("Main-Class: com.example.Gone\n")),
        (
            "absent parent",
            Jar::default()
                .attribute("Main-Class", "B")
                .entry("B.class", fs::read(classes.join("B.class")).unwrap())
                .bytes(),
        ),
        (
            "no entry point",
            Jar::default()
                .attribute("Main-Class", "B")
                .folder(&classes)
                .entry("Printf.class", fs::read(classes.join("C.class")).unwrap())
                .bytes(),
        ),
        (
            "too new",
            Jar::default()
                .attribute("Main-Class", "A")
                .folder(&classes)
                .entry("Printf.class", Jar::class_bytes_for_java("Printf", 99))
                .bytes(),
        ),
        ("nested", nested),
        ("large entry", Jar::with_main("Hello").entry("Big.class", vec![0; 65 << 20]).bytes()),
        ("expands", bomb.bytes()),
    ];
    let mut messages = String::new();
    for (name, bytes) in cases {
        sandbox.write("app.jar", bytes);
        let run = sandbox.try_pack(["app.jar", "--quiet"]);
        assert_eq!((run.status, sandbox.path("dist").exists()), (1, false), "{name}");
        messages += &format!("# {name}\n{}\n", run.stderr);
    }
    sandbox.assert_snapshot("refused_jars", &messages);
}

#[test]
fn class_path_is_followed_and_the_app_uses_its_own_copies() {
    let sandbox = Sandbox::new();
    let library = |text: &str| Jar::default().entry("which", text);
    let url = |path: std::path::PathBuf| {
        format!("file:///{}", path.to_str().unwrap().replace('\\', "/").trim_start_matches('/').replace(' ', "%20"))
    };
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
        format!(". libs/with%20space.jar missing.jar {} ../above.jar conf/ /no/such.jar", url(absolute.clone()));
    let jar = Jar::with_main("Probe").attribute("Class-Path", &class_path).save(sandbox.path("build/app.jar"));

    let expected =
        sandbox.command(Jdk::newest().tool("java")).arg("-jar").arg(&jar).args(["resources", "which"]).run().ok();
    assert_eq!(expected, "spaced\ncyclic\nabsolute\nabove\nfolder\n");
    sandbox
        .try_pack(args![jar, "--class-path", "more/*"])
        .fails(0, "names `missing.jar`, which does not exist (2 entries in all)");
    library("not ours").save(absolute);
    assert_eq!(
        sandbox.command(sandbox.path("dist/app/app")).args(["resources", "which"]).run().ok(),
        expected + "extra\n"
    );
    assert_eq!(
        fs::read(sandbox.path("dist/app/lib/libs/with space.jar")).unwrap(),
        fs::read(sandbox.path("build/libs/with space.jar")).unwrap()
    );
    assert!(!sandbox.path("dist/app/lib/secret.txt").exists());
}

#[test]
fn a_signed_jar_ships_unchanged_or_not_at_all() {
    let sandbox = Sandbox::new();
    let tool = |name: &str, args: &str| {
        sandbox
            .command(Jdk::newest().tool(name))
            .args(["-keystore", "keys", "-storepass", "secret"])
            .args(args.split(' '))
            .run()
            .ok()
    };
    tool("keytool", "-genkeypair -keyalg EC -alias key -dname CN=test");
    Jar::with_main("Hello").save(sandbox.path("signed.jar"));
    Jar::with_main("Hello").attribute("Class-Path", "../elsewhere.jar").save(sandbox.path("leaving.jar"));
    ["signed.jar key", "leaving.jar key"].iter().for_each(|args| drop(tool("jarsigner", args)));

    let packed = sandbox.pack(["signed.jar"]);
    assert_eq!(fs::read(packed.path.join("lib/signed.jar")).unwrap(), fs::read(sandbox.path("signed.jar")).unwrap());
    assert!(packed.has("jdk.crypto.ec"));
    assert_eq!(sandbox.command(packed.launcher).run().ok(), "Hello, world!\n");
    sandbox.try_pack(["leaving.jar"]).fails(1, "is signed, and its Class-Path leads out of the app");
}

#[test]
fn an_app_in_spring_boots_layout_gets_its_libraries_modules() {
    let sandbox = Sandbox::new();
    let loader = "package boot; import java.nio.file.*; public class JarLauncher { public static void main(String[] a) throws Exception {
        Path inner = Files.createTempFile(Paths.get(\"\"), \"lib\", \".jar\");
        Files.copy(JarLauncher.class.getResourceAsStream(\"/BOOT-INF/lib/naming.jar\"), inner, StandardCopyOption.REPLACE_EXISTING);
        java.lang.reflect.Method main = new java.net.URLClassLoader(new java.net.URL[] {inner.toUri().toURL()}).loadClass(\"Naming\").getMethod(\"main\", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) a); } }";
    let jar = Jar::default().attribute("Main-Class", "boot.JarLauncher").attribute("Start-Class", "com.shop.Shop");
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &[("JarLauncher.java", loader)]);
    jar.folder(&classes)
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
    let shop = Jar::default().attribute("Main-Class", "shop.Main").attribute("Implementation-Version", "3.0");
    let shop = shop.folder(&classes);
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
        assert_eq!(sandbox.command(packed.launcher).args(["resources", "which"]).run().ok(), "read\n");
    }

    sandbox.write("wow!/notes.txt", "text");
    sandbox.try_pack(["Yahoo!.jar", "--include", "wow!", "-o", "out!"]).fails(0, "below a folder named `out!`");
    jar.save(sandbox.path("wow!/plugin.jar"));
    sandbox.try_pack(["Yahoo!.jar", "--include", "wow!"]).fails(1, "the resources of lib/wow!/plugin.jar");
}
