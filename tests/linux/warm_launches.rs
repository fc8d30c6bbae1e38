//! The first, the recording and the warm launch each give exactly what `java -jar` gives.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::support::cache::{shared_classes, wait_for_builders};
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, toolbox};

/// Compares a launch with no archive, one with an archive that records again, and a warm one with
/// `java`, byte for byte. Returns the classes that the warm launch took from the archive.
#[track_caller]
fn assert_every_launch_is_as_java(sandbox: &Sandbox, launcher: &Path, java: &mut Command, options: &str) -> String {
    let expected = java.output().unwrap();
    assert!(expected.status.success() && !expected.stdout.is_empty(), "{expected:#?}");
    let launch = |args: &[&str], log: &str| {
        let mut command = sandbox.command(launcher);
        command.env_remove("RPACK_STARTUP_CACHE").env("APP_OPTS", format!("{options} {log}"));
        let output = command.args(args).output().unwrap();
        wait_for_builders(sandbox);
        output
    };
    for (name, args) in [("first", &[][..]), ("recording", &["other"]), ("warm", &[])] {
        let output = launch(args, "");
        let (ours, javas) = (comparable(&output), comparable(&expected));
        let first_difference = ours.iter().zip(&javas).find(|(ours, javas)| ours != javas);
        assert!(ours == javas, "the {name} launch of {} differs: {first_difference:#?}", launcher.display());
    }
    let _ = fs::remove_file(sandbox.path("loaded.log"));
    launch(&[], "-Xlog:class+load:file=loaded.log");
    shared_classes(&sandbox.path("loaded.log"))
}

/// A JVM with any archive, the JDK's own included, warns on stderr when an agent extends the boot class path.
fn comparable(output: &Output) -> Vec<String> {
    let mut lines = Vec::new();
    for (stream, bytes) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
        lines.extend(
            bytes.split_inclusive(|&byte| byte == b'\n').map(|line| format!("{stream}: {}", line.escape_ascii())),
        );
    }
    lines.retain(|line| {
        !(line.starts_with("stderr") && line.contains("Sharing is only supported for boot loader classes"))
    });
    lines.push(output.status.to_string());
    lines
}

fn java_jar(sandbox: &Sandbox, jdk: &Jdk, options: &str, app: &Path) -> Command {
    let mut command = sandbox.command(jdk.tool("java"));
    command.args(options.split_whitespace()).arg("-jar").arg(app.join("lib/app.jar"));
    command
}

/// Writes `app.jar` for `fixtures/Loading.java`, with the jars that it reports on.
fn write_loading_app(sandbox: &Sandbox, second_jar: &str, entry_for_it: &str) {
    let class = |name: &str, text: &str| {
        let (package, class) = name.split_once('/').unwrap();
        let source = format!(
            "package {package}; public class {class} {{ public static String text() {{ return \"{text}\"; }} }}"
        );
        (format!("{name}.java"), source)
    };
    let compile = |names: &[&str], text: &str| {
        let sources: Vec<_> = names.iter().map(|name| class(name, text)).collect();
        let sources: Vec<_> = sources.iter().map(|(name, source)| (name.as_str(), source.as_str())).collect();
        sandbox.compile(Jdk::newest(), &["--release", "8"], &sources)
    };
    let names = ["lib/First", "lib/Second", "lib/Versioned", "patch/Target", "sealed/Inside", "plugin/Plugin"];
    let (plain, changed) = (compile(&names, "plain"), compile(&["lib/Versioned", "patch/Target"], "changed"));
    let bytes = |folder: &PathBuf, name: &str| fs::read(folder.join(format!("{name}.class"))).unwrap();
    let jar_of = |names: &[&str]| {
        names.iter().fold(Jar::default(), |jar, name| jar.entry(&format!("{name}.class"), bytes(&plain, name)))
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

fn pack(sandbox: &Sandbox, jdk: &Jdk, output: &str) -> (PathBuf, PathBuf) {
    let packed = sandbox.pack(args!["app.jar", "--jdk", jdk.home, "--include", "plugin.jar", "-o", output]);
    (packed.launcher, packed.path)
}

fn assert_loading_is_as_java<'a>(jdks: impl Iterator<Item = &'a Jdk>) {
    let sandbox = Sandbox::new();
    write_loading_app(&sandbox, "second.jar", "second.jar");
    for jdk in jdks {
        // Older JVMs archive no class from a path with a space.
        let folder = format!("java{}{}", if jdk.feature >= 25 { " " } else { "-" }, jdk.feature);
        let (launcher, app) = pack(&sandbox, jdk, &folder);
        let shared = assert_every_launch_is_as_java(&sandbox, &launcher, &mut java_jar(&sandbox, jdk, "", &app), "");
        assert_eq!(shared.contains("\nlib.Second\n"), jdk.feature >= 11, "on Java {}", jdk.feature);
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
    let main = "public class Main { public static void main(String[] args) throws Exception {
        byte[] patched = Main.class.getResourceAsStream(\"patched.bin\").readAllBytes();
        if (args.length == 0) java.lang.invoke.MethodHandles.lookup().defineClass(patched);
        System.out.println(Target.text().equals(args.length == 0 ? \"patched\" : \"plain\")); } }";
    let compile = |sources: &[(&str, &str)]| sandbox.compile(Jdk::newest(), &["--release", "11"], sources);
    let patched = fs::read(compile(&[("Target.java", &target("patched"))]).join("Target.class")).unwrap();
    Jar::default()
        .attribute("Main-Class", "Main")
        .folder(&compile(&[("Main.java", main), ("Target.java", &target("plain"))]))
        .entry("patched.bin", patched)
        .save(sandbox.path("app.jar"));
    for jdk in Jdk::since(11) {
        let packed = sandbox.pack(args!["app.jar", "--jdk", jdk.home]);
        let mut java = java_jar(&sandbox, jdk, "", &packed.path);
        assert_eq!(java.run().ok(), "true\n");
        assert!(assert_every_launch_is_as_java(&sandbox, &packed.launcher, &mut java, "").contains("\nMain\n"));
    }
}

#[test]
fn a_code_source_is_spelled_the_same_on_every_launch() {
    let (in_odd_folder, with_odd_entry) = (Sandbox::new(), Sandbox::new());
    write_loading_app(&in_odd_folder, "second part.jar", "second%20part.jar");
    write_loading_app(&with_odd_entry, "a+b.jar", "a%2Bb.jar");
    for jdk in Jdk::since(17) {
        for (sandbox, folder) in [(&in_odd_folder, "é [a;b=c]"), (&with_odd_entry, "dist")] {
            let (launcher, app) = pack(sandbox, jdk, folder);
            let shared = assert_every_launch_is_as_java(sandbox, &launcher, &mut java_jar(sandbox, jdk, "", &app), "");
            assert!(shared.contains("\njava.util.jar.JarFile\n"), "the JDK's classes are still archived");
        }
    }
}

#[test]
fn options_that_choose_among_a_jars_classes_hold_once_warm() {
    let (sandbox, jdk) = (Sandbox::new(), Jdk::newest());
    write_loading_app(&sandbox, "second.jar", "second.jar");
    let (launcher, app) = pack(&sandbox, jdk, "dist");
    for options in ["", "-Djdk.util.jar.enableMultiRelease=false", "-Djdk.util.jar.version=8"] {
        assert_every_launch_is_as_java(&sandbox, &launcher, &mut java_jar(&sandbox, jdk, options, &app), options);
    }
}

#[test]
fn a_modular_app_is_as_under_java() {
    let sandbox = Sandbox::new();
    let main = "package app; public class Main { public static void main(String[] a) {
        System.out.println(Main.class.getProtectionDomain().getCodeSource().getLocation() + \" \" + a.getClass()
            + Main.class.getModule().getDescriptor() + Main.class.getResource(\"Main.class\")); } }";
    let sources = [("module-info.java", "module my.app {}"), ("app/Main.java", main)];
    Jar::default()
        .folder(&sandbox.compile(Jdk::newest(), &["--release", "11"], &sources))
        .save(sandbox.path("app.jar"));
    for jdk in Jdk::since(11) {
        let packed = sandbox.pack(args!["app.jar", "--module", "my.app/app.Main", "--jdk", jdk.home, "-o", "a b"]);
        let mut java = sandbox.command(jdk.tool("java"));
        java.arg("-p").arg(packed.path.join("lib/modules/app.jar")).args(["-m", "my.app/app.Main"]);
        let shared = assert_every_launch_is_as_java(&sandbox, &packed.launcher, &mut java, "");
        assert!(shared.contains("\njava.util.jar.JarFile\n"));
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
    for jdk in [Jdk::since(11).next().unwrap(), Jdk::newest()] {
        let packed = sandbox.pack(args!["app.jar", "--jdk", jdk.home]);
        // Without this, the JVM warns of Mockito's agent, and names a temporary file.
        let quiet = "-XX:+EnableDynamicAgentLoading";
        let mut java = java_jar(&sandbox, jdk, quiet, &packed.path);
        assert_eq!(java.run().ok(), "patched real mocked\n");
        let shared = assert_every_launch_is_as_java(&sandbox, &packed.launcher, &mut java, quiet);
        assert!(shared.contains("\njavassist.ClassPool\n"));

        // With an agent there is no cache, so one launch shows it all.
        let mut ours = sandbox.command(&packed.launcher);
        ours.env_remove("RPACK_STARTUP_CACHE").env("JAVA_TOOL_OPTIONS", &with_agent);
        assert_eq!(ours.run().ok(), "patched real mocked\n");
    }
}
