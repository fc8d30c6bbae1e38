//! The native libraries in an app's jars and beside them.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::wine::{Wine, pack_for_windows};
use crate::support::{Jar, Jdk, Run, Runnable, Sandbox, args, project};

const MAIN_CLASSES: &str = r#"
    import org.eclipse.swt.widgets.Display;
    class Plain { public static void main(String[] args) {} }
    class Loads { public static void main(String[] args) { System.loadLibrary("acme"); } }
    class Tries {
        public static void main(String[] args) {
            try { System.loadLibrary("acme"); } catch (UnsatisfiedLinkError error) {}
        }
    }
    class Swt { public static void main(String[] args) { new Display(); } }
    class Engine { Engine() { new org.lwjgl.glfw.GLFW(); } }
    class Game { public static void main(String[] args) { new Engine(); } }
    class Swing { public static void main(String[] args) { new javax.swing.JFrame(); } }
    class Both { public static void main(String[] args) { Swt.main(args); Swing.main(args); } }"#;

/// Compiles the main classes, with a stand-in for each toolkit.
fn compile_app(sandbox: &Sandbox) -> PathBuf {
    let sources = [
        ("Mains.java", MAIN_CLASSES),
        ("Display.java", "package org.eclipse.swt.widgets; public class Display { Object a = java.awt.Frame.class; }"),
        ("GLFW.java", "package org.lwjgl.glfw; public class GLFW {}"),
    ];
    sandbox.compile(Jdk::newest(), &["--release", "11"], &sources)
}

/// A launcher has the headers of a library for its target.
fn binary_for(target: &str) -> Vec<u8> {
    fs::read(project("packager/launchers").join(target)).unwrap()
}

/// Builds a library with no code, which links to those named. They are looked for in the sandbox's own folder.
fn build_library(sandbox: &Sandbox, name: &str, needed: &[&str]) -> Vec<u8> {
    let mut gcc = sandbox.command("gcc");
    gcc.args(["-shared", "-o", name, "-xc", "/dev/null", "-L.", "-Wl,--no-as-needed"]);
    gcc.args(needed.iter().map(|library| format!("-l:{library}"))).run().ok();
    sandbox.read_bytes(name)
}

fn inspect(sandbox: &Sandbox, main_class: &str, more_jars: &[&str]) -> Run {
    let mut rpack = sandbox.rpack();
    rpack.args(["inspect", "app.jar", "--main-class", main_class]);
    for jar in more_jars {
        rpack.args(["--class-path", jar]);
    }
    rpack.run()
}

#[test]
fn code_for_other_platforms_is_an_error_only_where_the_app_needs_it() {
    let sandbox = Sandbox::new();
    Jar::of_classes("Plain", &compile_app(&sandbox)).save(sandbox.path("app.jar"));
    let save = |name: &str, jar: Jar| jar.save(sandbox.path(name));
    // The content decides, whatever the name says.
    let foreign = Jar::default().entry("linux-x64/libacme.so", binary_for("linux-arm64"));
    save("outer.jar", Jar::default().entry("lib/acme.jar", foreign.bytes()));
    save("acme.jar", Jar::default().entry("libacme-linux-x64.so.1", binary_for("linux-x64")));
    save("swt.jar", Jar::default().entry("swt-win32-4971r15.dll", binary_for("windows-x64")));

    let found = "outer.jar!/lib/acme.jar has libacme.so only for linux-arm64";
    inspect(&sandbox, "Loads", &["outer.jar"]).fails(1, found);
    inspect(&sandbox, "Tries", &["outer.jar"]).succeeds_saying(found);
    inspect(&sandbox, "Plain", &["outer.jar"]).succeeds_saying("under [target.linux-x64] in rpack.toml");
    inspect(&sandbox, "Swt", &["swt.jar"]).fails(1, "SWT has no native libraries for linux-x64");
    inspect(&sandbox, "Both", &["swt.jar"]).succeeds_saying("swt.jar has swt-win32-4971r15.dll only for windows-x64");

    let harmless = Jar::default()
        .entry("a/libtransport_kqueue_x86_64.jnilib", binary_for("macos-x64"))
        .entry("b/acme.dll", binary_for("windows-x64"))
        .entry("b/helper.dll", binary_for("windows-x64"))
        .entry("c/text.dll", "no library");
    save("harmless.jar", harmless);
    let quiet = inspect(&sandbox, "Loads", &["outer.jar", "acme.jar", "harmless.jar"]);
    assert!(quiet.status == 0 && !quiet.stderr.contains("warning"), "{quiet:#?}");
}

#[test]
#[ignore = "needs gcc, dpkg and rpm: run scripts/test"]
fn packages_depend_on_what_the_libraries_link_to() {
    let sandbox = Sandbox::new();
    for name in ["libgtk-3.so.0", "libgtk-4.so.1", "libGL.so.1", "libjawt.so", "libshipped.so", "libc.musl.so.1"] {
        build_library(&sandbox, name, &[]);
    }
    // This library needs a version of glibc that no system has.
    sandbox.write("future.map", "GLIBC_2.99 { future; };");
    sandbox.run_shell(
        "echo 'int future;' | gcc -shared -xc - -o libm.so.6 -Wl,--version-script=future.map && \
         echo 'extern int future; int *used = &future;' | gcc -shared -xc - -o libnew.so -L. -l:libm.so.6",
    );
    let mut jar = Jar::of_classes("Swt", &compile_app(&sandbox)).entry("libnew.so", sandbox.read_bytes("libnew.so"));
    let libraries: [(&str, &[&str]); 5] = [
        ("libswt-gtk.so", &["libjawt.so", "libshipped.so"]),
        ("libswt-pi3-gtk.so", &["libgtk-3.so.0"]),
        ("libswt-pi4-gtk.so", &["libgtk-4.so.1"]),
        ("libswt-glx-gtk.so", &["libGL.so.1"]),
        ("libswt-glx-gtk-musl.so", &["libc.musl.so.1"]),
    ];
    for (name, needed) in libraries {
        jar = jar.entry(name, build_library(&sandbox, name, needed));
    }
    jar.save(sandbox.path("app.jar"));

    let options = ["app.jar", "--include", "libshipped.so", "--exclude-modules", "java.desktop"];
    let report = sandbox.try_pack(args![options, "--format", "deb,rpm", "--json"]).ok();
    let outputs = &serde_json::from_str::<Value>(&report).unwrap()["outputs"];
    assert_eq!(outputs[0]["system_libraries"], json!({"required": ["libgtk-3.so.0"], "optional": ["libGL.so.1"]}));
    let deb = |field: &str| sandbox.run("dpkg-deb", ["-f", outputs[0]["path"].as_str().unwrap(), field]);
    assert!(deb("Depends").contains("libgtk-3-0t64 | libgtk-3-0") && !deb("Depends").contains("2.99"));
    assert_eq!(deb("Recommends"), "libgl1\n");
    let rpm = |query: &str| sandbox.run("rpm", ["-qp", query, outputs[1]["path"].as_str().unwrap()]);
    assert!(rpm("--requires").contains("libgtk-3.so.0()(64bit)"));
    assert_eq!(rpm("--recommends"), "libGL.so.1()(64bit)\n");

    let summary = sandbox.try_pack(args![options, "--main-class", "Plain"]).ok();
    assert!(summary.contains("native code may use the system's libgtk-3.so.0, libGL.so.1\n"), "{summary}");
}

#[test]
#[ignore = "needs gcc: run scripts/test"]
fn libraries_outside_jars_find_each_other_after_a_move() {
    let sandbox = Sandbox::new();
    sandbox.write("far.c", "int far(void) { return 0x10008; }");
    sandbox.write("near.c", "int far(void); int near(void) { return far(); }");
    sandbox.write("top.c", "int near(void); int JNI_OnLoad(void) { return near(); }");
    sandbox.run_shell(
        "mkdir -p built/deep && cc='gcc -shared -fPIC -Lbuilt -Lbuilt/deep' && $cc far.c -o built/deep/libfar.so.1 && \
         $cc near.c -o built/libnear.so -l:libfar.so.1 -Wl,-rpath,$PWD/built/deep && \
         $cc top.c -o built/libtop.so -lnear && $cc top.c -o built/libfine.so -lnear -Wl,-rpath,'$ORIGIN'",
    );
    let packed = sandbox.pack([sandbox.probe(), "--include", "built=lib"]);
    for unchanged in ["libfine.so", "deep/libfar.so.1"] {
        let shipped = sandbox.read_bytes(packed.path.join("lib").join(unchanged));
        assert!(shipped == sandbox.read_bytes(format!("built/{unchanged}")), "{unchanged}");
    }
    fs::remove_dir_all(sandbox.path("built")).unwrap();
    fs::rename(&packed.path, sandbox.path("moved")).unwrap();
    assert_eq!(sandbox.run(sandbox.path("moved/probe"), ["library", "top"]), "loaded\n");
}

#[test]
#[ignore = "needs gcc and Wine: run scripts/test"]
fn a_dll_finds_the_one_beside_it_under_wine() {
    let sandbox = Sandbox::new();
    sandbox.write("near.c", "int near(void) { return 0x10008; }");
    sandbox.write("top.c", "int near(void); int top(void) { return near(); }");
    sandbox.run_shell(
        "mkdir built && gcc -c -fno-pic -fno-ident -fno-asynchronous-unwind-tables near.c top.c && \
         link='ld -m i386pep --shared -e 0' && $link near.o -o built/near.dll && \
         $link top.o built/near.dll -o built/top.dll",
    );
    let wine = Wine::start();
    let packed = pack_for_windows(&sandbox, [sandbox.probe(), "--include", "built=lib"]).remove(0);
    assert_eq!(wine.command(&sandbox, &packed.launcher).args(["library", "top"]).run().stdout, "loaded\n");
    assert!(!packed.path.join("top.dll").exists());
}

#[test]
#[ignore = "needs a JDK for macOS: run scripts/test"]
fn only_swt_and_glfw_apps_start_on_the_first_thread_of_a_mac() {
    let sandbox = Sandbox::new();
    let jar = Jar::of_classes("Swt", &compile_app(&sandbox))
        .entry("libswt-cocoa-4971r15.jnilib", binary_for("macos-arm64"))
        .entry("libglfw.dylib", binary_for("macos-arm64"))
        .save(sandbox.path("app.jar"));
    let mut rpack = sandbox.rpack();
    rpack.args(args![jar, "--jdk", Jdk::named("macos-arm64", 25).dir, "--exclude-modules", "java.desktop"]);
    for class in ["Game", "Swing", "Plain", "Both"] {
        rpack.args(["--add-launcher", &format!("{class}={class}")]);
    }
    rpack.run().succeeds_saying("Both uses SWT and another window toolkit");
    let has_option = |index: u32| {
        let settings = sandbox.read(format!("dist/app-macos-arm64/lib/rpack/launcher-{index}.cfg"));
        settings.contains("jvm-option=-XstartOnFirstThread\n")
    };
    assert_eq!([0, 1, 2, 3, 4].map(has_option), [true, true, false, false, false]);
}
