//! The first, the recording and the warm launch each give exactly what `java -jar` gives.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::support::startup_cache::{LOG_CLASSES, shared_classes, wait_for_builders};
use crate::support::{Jar, Jdk, Packed, Runnable, Sandbox, args, contains, toolbox};

/// Compares a launch with no class archive, one with an archive that records again, and a warm one with
/// `java`, byte for byte. Returns the classes that the warm launch took from the archive.
#[track_caller]
fn assert_every_launch_is_as_java(
    sandbox: &Sandbox,
    app: &Packed,
    java: &mut Command,
    options: &str,
) -> BTreeSet<String> {
    let expected = java.output().unwrap();
    assert!(expected.status.success() && !expected.stdout.is_empty(), "{expected:#?}");
    let expected = comparable(&expected);
    let launch = |args: &[&str], options: &str| {
        let output = sandbox.command_with_cache(&app.launcher).env("APP_OPTS", options).args(args).output().unwrap();
        wait_for_builders(sandbox);
        output
    };
    for (name, args) in [("first", &[][..]), ("recording", &["other"]), ("warm", &[])] {
        let ours = comparable(&launch(args, options));
        let first_difference = ours.iter().zip(&expected).find(|(our_line, javas_line)| our_line != javas_line);
        assert!(ours == expected, "the {name} launch of {} differs: {first_difference:#?}", app.launcher.display());
    }
    let _ = fs::remove_file(sandbox.path("loaded.log"));
    launch(&[], &format!("{options} {LOG_CLASSES}"));
    shared_classes(&sandbox.path("loaded.log"))
}

/// Returns the lines of both streams, and the exit status.
fn comparable(output: &Output) -> Vec<String> {
    // A JVM with any class archive, the JDK's own included, says this when an agent extends the boot class path.
    const WARNING: &str = "Sharing is only supported for boot loader classes";
    let mut lines = Vec::new();
    for (stream, bytes) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if stream == "stdout" || !contains(line, WARNING) {
                lines.push(format!("{stream}: {}", line.escape_ascii()));
            }
        }
    }
    lines.push(output.status.to_string());
    lines
}

fn java_jar(sandbox: &Sandbox, jdk: &Jdk, options: &str, app: &Packed) -> Command {
    let mut command = sandbox.command(jdk.tool("java"));
    command.args(options.split_whitespace()).arg("-jar").arg(app.path.join("lib/app.jar"));
    command
}

/// Compiles classes, named as in `lib/First`, whose method `text` returns this text.
fn compile_returning(sandbox: &Sandbox, text: &str, names: &[&str]) -> PathBuf {
    let folder = sandbox.path(text);
    let mut javac = sandbox.jdk_tool(Jdk::newest(), "javac");
    javac.args(args!["--release", "8", "-d", folder]);
    for name in names {
        let (package, class) = name.split_once('/').unwrap();
        let method = format!(r#"public static String text() {{ return "{text}"; }}"#);
        let source = format!("package {package}; public class {class} {{ {method} }}");
        javac.arg(sandbox.write(folder.join(format!("{name}.java")), source));
    }
    javac.run().ok();
    folder
}

/// Writes `app.jar` for `fixtures/Loading.java`, with the jars that it reports on. The caller chooses the second
/// jar's name, and how the manifest spells it.
fn write_loading_app(sandbox: &Sandbox, second_jar: &str, entry_for_it: &str) {
    let names = ["lib/First", "lib/Second", "lib/Versioned", "patch/Target", "sealed/Inside", "plugin/Plugin"];
    let plain = compile_returning(sandbox, "plain", &names);
    let changed = compile_returning(sandbox, "changed", &["lib/Versioned", "patch/Target"]);
    let bytes = |folder: &Path, name: &str| fs::read(folder.join(format!("{name}.class"))).unwrap();
    let jar_of = |names: &[&str]| {
        let mut jar = Jar::default();
        for name in names {
            jar = jar.entry(&format!("{name}.class"), bytes(&plain, name));
        }
        jar
    };

    jar_of(&["lib/First", "lib/Versioned", "patch/Target"])
        .attribute("Implementation-Version", "1")
        .attribute("Multi-Release", "true")
        .entry("META-INF/versions/9/lib/Versioned.class", bytes(&changed, "lib/Versioned"))
        .save(sandbox.path("first.jar"));
    jar_of(&["lib/Second"]).attribute("Implementation-Version", "2").save(sandbox.path(second_jar));
    jar_of(&["sealed/Inside"]).attribute("Sealed", "true").save(sandbox.path("sealed.jar"));
    jar_of(&["plugin/Plugin"]).attribute("Implementation-Version", "3").save(sandbox.path("plugin.jar"));
    Jar::with_main("Loading")
        .attribute("Class-Path", &format!("first.jar {entry_for_it} sealed.jar"))
        .attribute("Add-Opens", "java.base/java.lang")
        .entry("patched.bin", bytes(&changed, "patch/Target"))
        .save(sandbox.path("app.jar"));
}

fn pack(sandbox: &Sandbox, jdk: &Jdk, output: &str) -> Packed {
    sandbox.pack(args!["app.jar", "--jdk", jdk.dir, "--include", "plugin.jar", "-o", output])
}

fn assert_loading_is_as_java<'a>(jdks: impl Iterator<Item = &'a Jdk>) {
    let sandbox = Sandbox::new();
    write_loading_app(&sandbox, "second.jar", "second.jar");
    for jdk in jdks {
        // Older JVMs archive no class from a path with a space.
        let folder = format!("java{}{}", if jdk.feature >= 25 { " " } else { "-" }, jdk.feature);
        let app = pack(&sandbox, jdk, &folder);
        let shared = assert_every_launch_is_as_java(&sandbox, &app, &mut java_jar(&sandbox, jdk, "", &app), "");
        assert_eq!(shared.contains("lib.Second"), jdk.feature >= 11, "on Java {}", jdk.feature);
    }
}

#[test]
fn classes_packages_and_options_are_as_under_java() {
    assert_loading_is_as_java(Jdk::since(8));
}

#[test]
#[ignore = "needs Java 20 to 24: run scripts/test"]
fn the_releases_between_long_term_ones_are_no_different() {
    assert_loading_is_as_java([20, 22, 23, 24].map(Jdk::linux).iter());
}

/// The app has no agent and opens no module, since either would stop the JVM from loading classes early.
/// Its recording launch uses the plain class, which so gets into the archive.
#[test]
fn no_class_is_loaded_before_its_first_use() {
    let sandbox = Sandbox::new();
    let target = |text: &str| format!("class Target {{ static String text() {{ return \"{text}\"; }} }}");
    let main = r#"
        public class Main {
            public static void main(String[] args) throws Exception {
                byte[] patched = Main.class.getResourceAsStream("patched.bin").readAllBytes();
                if (args.length == 0) java.lang.invoke.MethodHandles.lookup().defineClass(patched);
                System.out.println(Target.text().equals(args.length == 0 ? "patched" : "plain"));
            }
        }"#;
    let compile = |sources: &[(&str, &str)]| sandbox.compile(Jdk::newest(), &["--release", "11"], sources);
    let patched = fs::read(compile(&[("Target.java", &target("patched"))]).join("Target.class")).unwrap();
    Jar::of_classes("Main", &compile(&[("Main.java", main), ("Target.java", &target("plain"))]))
        .entry("patched.bin", patched)
        .save(sandbox.path("app.jar"));
    for jdk in Jdk::since(11) {
        let packed = sandbox.pack(args!["app.jar", "--jdk", jdk.dir]);
        let mut java = java_jar(&sandbox, jdk, "", &packed);
        assert_eq!(java.run().ok(), "true\n");
        assert!(assert_every_launch_is_as_java(&sandbox, &packed, &mut java, "").contains("Main"));
    }
}

#[test]
fn a_code_source_is_spelled_the_same_on_every_launch() {
    let in_odd_folder = Sandbox::new();
    let with_odd_entry = Sandbox::new();
    write_loading_app(&in_odd_folder, "second part.jar", "second%20part.jar");
    write_loading_app(&with_odd_entry, "a+b.jar", "a%2Bb.jar");
    for jdk in Jdk::since(17) {
        for (sandbox, folder) in [(&in_odd_folder, "é [a;b=c]"), (&with_odd_entry, "dist")] {
            let app = pack(sandbox, jdk, folder);
            let shared = assert_every_launch_is_as_java(sandbox, &app, &mut java_jar(sandbox, jdk, "", &app), "");
            assert!(shared.contains("java.util.jar.JarFile"), "the JDK's classes are still archived");
        }
    }
}

#[test]
fn options_that_choose_among_a_jars_classes_hold_once_warm() {
    let sandbox = Sandbox::new();
    let jdk = Jdk::newest();
    write_loading_app(&sandbox, "second.jar", "second.jar");
    let app = pack(&sandbox, jdk, "dist");
    for options in ["", "-Djdk.util.jar.enableMultiRelease=false", "-Djdk.util.jar.version=8"] {
        assert_every_launch_is_as_java(&sandbox, &app, &mut java_jar(&sandbox, jdk, options, &app), options);
    }
}

#[test]
fn a_modular_app_is_as_under_java() {
    let sandbox = Sandbox::new();
    let main = r#"
        package app;
        public class Main {
            public static void main(String[] args) {
                System.out.println(Main.class.getProtectionDomain().getCodeSource().getLocation());
                System.out.println(Main.class.getModule().getDescriptor() + " " + args.getClass());
                System.out.println(Main.class.getResource("Main.class"));
            }
        }"#;
    let sources = [("module-info.java", "module my.app {}"), ("app/Main.java", main)];
    Jar::default()
        .folder(&sandbox.compile(Jdk::newest(), &["--release", "11"], &sources))
        .save(sandbox.path("app.jar"));
    for jdk in Jdk::since(11) {
        let packed = sandbox.pack(args!["app.jar", "--module", "my.app/app.Main", "--jdk", jdk.dir, "-o", "a b"]);
        let mut java = sandbox.command(jdk.tool("java"));
        java.arg("-p").arg(packed.path.join("lib/modules/app.jar")).args(["-m", "my.app/app.Main"]);
        let shared = assert_every_launch_is_as_java(&sandbox, &packed, &mut java, "");
        assert!(shared.contains("java.util.jar.JarFile"));
    }
}

#[test]
#[ignore = "needs javassist, Mockito and OpenTelemetry's agent: run scripts/test"]
fn real_libraries_that_patch_classes_work_on_every_launch() {
    let sandbox = Sandbox::new();
    let libraries =
        ["javassist", "mockito", "byte-buddy", "byte-buddy-agent", "objenesis"].map(|name| format!("{name}.jar"));
    for library in &libraries {
        fs::copy(toolbox(&format!("apps/{library}")), sandbox.path(library)).unwrap();
    }
    let source = "public class Main {
        public static class Greeter { public String greet() { return \"plain\"; } }
        public static final class Clock { public String time() { return \"real\"; } }
        public static void main(String[] args) throws Exception {
            javassist.CtClass greeter = javassist.ClassPool.getDefault().get(\"Main$Greeter\");
            greeter.getDeclaredMethod(\"greet\").setBody(\"return \\\"patched\\\";\");
            greeter.toClass(Main.class);
            String real = new Clock().time();
            Clock clock = org.mockito.Mockito.mock(Clock.class);
            org.mockito.Mockito.when(clock.time()).thenReturn(\"mocked\");
            System.out.println(new Greeter().greet() + \" \" + real + \" \" + clock.time());
        } }";
    let classes =
        sandbox.compile(Jdk::newest(), &["--release", "11", "-cp", &libraries.join(":")], &[("Main.java", source)]);
    let jar = Jar::default().attribute("Main-Class", "Main").attribute("Class-Path", &libraries.join(" "));
    jar.folder(&classes).save(sandbox.path("app.jar"));
    sandbox.write("agent.properties", "otel.javaagent.logging=none\notel.sdk.disabled=true\n");
    let with_agent = format!(
        "-javaagent:{} -Dotel.javaagent.configuration-file=agent.properties",
        toolbox("apps/opentelemetry-javaagent.jar").display()
    );
    for jdk in Jdk::oldest_and_newest_since(11) {
        let packed = sandbox.pack(args!["app.jar", "--jdk", jdk.dir]);
        // Without this, the JVM warns of Mockito's agent, and names a temporary file.
        let quiet = "-XX:+EnableDynamicAgentLoading";
        let mut java = java_jar(&sandbox, jdk, quiet, &packed);
        assert_eq!(java.run().ok(), "patched real mocked\n");
        let shared = assert_every_launch_is_as_java(&sandbox, &packed, &mut java, quiet);
        assert!(shared.contains("javassist.ClassPool"));

        for _ in ["recording", "warm"] {
            let mut ours = sandbox.command_with_cache(&packed.launcher);
            ours.env("JAVA_TOOL_OPTIONS", &with_agent);
            assert_eq!(ours.run().ok(), "patched real mocked\n");
            wait_for_builders(&sandbox);
        }
    }
}
