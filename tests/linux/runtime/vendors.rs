//! JDKs in the shapes that their vendors give them. Each is a real runtime with the vendor's modules and
//! file names added.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::copy::JdkCopy;
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in, fingerprints};

const PROGRAM: &str = "#!/bin/sh\n";

/// A module's name, the body of its one class, and the files that it brings.
type VendorModule<'a> = (&'a str, &'a str, &'a [&'a str]);

/// Writes the modules to `jmods/`.
fn write_jmods(sandbox: &Sandbox, modules: &[VendorModule<'_>]) {
    let mut javac = sandbox.command(Jdk::newest().tool("javac"));
    javac.args(["--limit-modules", "java.base", "--module-source-path", "src", "-d", "classes"]);
    for (index, (name, body, _)) in modules.iter().enumerate() {
        javac.arg(sandbox.write(format!("src/{name}/module-info.java"), format!("module {name} {{}}")));
        javac.arg(
            sandbox.write(format!("src/{name}/p{index}/C.java"), format!("package p{index}; class C {{ {body} }}")),
        );
    }
    javac.run().ok();
    for (name, _, files) in modules {
        let classes = sandbox.path("classes").join(name);
        let mut jmod = Jar::default();
        for class in files_in(&classes) {
            jmod = jmod.entry(&format!("classes/{class}"), fs::read(classes.join(&class)).unwrap());
        }
        for file in *files {
            let fallback = if file.contains('.') { "data" } else { PROGRAM };
            jmod = jmod.entry(file, fs::read(sandbox.path("given").join(file)).unwrap_or(fallback.into()));
        }
        sandbox.write(format!("jmods/{name}.jmod"), [&b"JM\x01\x00"[..], &jmod.bytes()].concat());
    }
}

/// `java.base` and these modules, with no record of which brought what.
fn runtime_with(sandbox: &Sandbox, modules: &[VendorModule<'_>]) -> JdkCopy {
    write_jmods(sandbox, modules);
    let names: Vec<&str> = modules.iter().map(|(name, ..)| *name).collect();
    let base = sandbox.pack([sandbox.hello(), "--ignore-user-options", "-o", "base"]).path.join("jre");
    let mut linker = sandbox.rpack();
    linker.args(args![sandbox.hello(), "--ignore-user-options", "--jdk", base, "-o", "linked"]);
    linker.args(["--module-path", "jmods", "--add-modules", &names.join(",")]).run().ok();
    JdkCopy::of(&sandbox.path("linked/hello/jre"), sandbox, "jdk")
}

/// Packs with `modules` added. Returns the runtime, and what rpack said.
fn pack(sandbox: &Sandbox, jdk: &Path, modules: &str) -> (PathBuf, String) {
    let output = tempfile::tempdir_in(sandbox.root()).unwrap().keep();
    let options = args![sandbox.hello(), "--ignore-user-options", "--jdk", jdk, "--add-modules", modules, "-o", output];
    let run = sandbox.try_pack(options);
    assert_eq!(run.status, 0, "{}", run.stderr);
    (output.join("hello/jre"), run.stderr)
}

/// The runtime's files that `java.base` alone does not have. Nothing may have been left out as unknown.
#[track_caller]
fn extra_files(sandbox: &Sandbox, jdk: &Path, modules: &str) -> BTreeSet<String> {
    let (runtime, said) = pack(sandbox, jdk, modules);
    assert!(!said.contains("left out"), "{said}");
    let base = files_in(&sandbox.path("base/hello/jre"));
    let files = files_in(&runtime);
    assert!(base.iter().all(|file| files.contains(file)), "{files:?}");
    files.into_iter().filter(|file| !base.contains(file)).collect()
}

fn set_of(files: &[&str]) -> BTreeSet<String> {
    files.iter().map(|file| (*file).to_owned()).collect()
}

#[test]
fn libericas_javafx_and_jetbrains_browser_ship_with_their_modules_and_graalvms_tools_never() {
    let graphics = [
        "lib/libdecora_sse.so",
        "lib/libglass.so",
        "lib/libglassgtk3.so",
        "lib/libjavafx_font.so",
        "lib/libjavafx_font_pango.so",
        "lib/libjavafx_iio.so",
        "lib/libprism_es2.so",
        "lib/libprism_sw.so",
    ];
    let media = ["lib/libavplugin-ffmpeg-58.so", "lib/libgstreamer-lite.so", "lib/libjfxmedia.so"];
    let helpers = ["lib/cef_server", "lib/chrome-sandbox", "lib/jcef_helper"];
    let browser = ["lib/libcef.so", "lib/libjcef.so", "lib/icudtl.dat", "lib/locales/de.pak", "lib/resources.pak"];
    let browser = [&browser[..], &helpers].concat();
    let modules: [VendorModule<'_>; 4] = [
        ("javafx.base", "", &["lib/javafx.properties"]),
        ("javafx.graphics", "", &graphics),
        ("javafx.media", "", &media),
        ("jcef", "", &browser),
    ];
    let sandbox = Sandbox::new();
    let jdk = runtime_with(&sandbox, &modules);
    for tool in [
        "bin/native-image",
        "lib/graalvm/svm-driver.jar",
        "lib/libnative-image-agent.so",
        "lib/static/linux-amd64/glibc/libjava.a",
        "lib/svm/bin/native-image",
        "lib/svm/builder/svm.jar",
    ] {
        jdk.write(tool, PROGRAM);
    }
    // As after unpacking a zip file, the helpers are not executable in the JDK.
    for helper in helpers {
        jdk.write(helper, PROGRAM);
    }

    assert_eq!(extra_files(&sandbox, &jdk.home, "java.base"), set_of(&[]));
    for (module, _, files) in modules {
        assert_eq!(extra_files(&sandbox, &jdk.home, module), set_of(files), "{module}");
    }
    let (runtime, _) = pack(&sandbox, &jdk.home, "jcef");
    for file in browser {
        let mode = fs::metadata(runtime.join(file)).unwrap().permissions().mode() & 0o777;
        assert_eq!(mode, if helpers.contains(&file) { 0o755 } else { 0o644 }, "{file}");
    }
}

#[test]
fn an_unknown_vendors_files_are_found_in_the_jmods_of_a_folder_and_of_its_archive() {
    let files = ["bin/acme", "conf/acme/rules.xml", "lib/acme/table.bin", "lib/libacme.so"];
    let sandbox = Sandbox::new();
    let jdk = runtime_with(&sandbox, &[("com.acme", "", &files)]);
    fs::rename(sandbox.path("jmods"), jdk.home.join("jmods")).unwrap();
    assert_eq!(extra_files(&sandbox, &jdk.home, "java.base"), set_of(&[]));
    assert_eq!(extra_files(&sandbox, &jdk.home, "com.acme"), set_of(&files));

    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none()));
    archive.append_dir_all("acme-jdk", &jdk.home).unwrap();
    let archive = sandbox.write("jdk.tar.gz", archive.into_inner().unwrap().finish().unwrap());
    let [from_folder, from_archive] = [&jdk.home, &archive].map(|source| pack(&sandbox, source, "com.acme").0);
    assert_eq!(fingerprints(&from_archive), fingerprints(&from_folder));
}

#[test]
fn an_unknown_vendors_files_are_found_in_the_lists_of_a_jdk_without_jmods() {
    let files = ["conf/acme.xml", "lib/libacme.so"];
    let list = "classes/jdk/tools/jlink/internal/runtimelink/fs_com.acme_files";
    let sandbox = Sandbox::new();
    sandbox.write(Path::new("given").join(list), "1|0|0a0b|conf/acme.xml\n6|0|0c0d|lib/libacme.so\n");
    let jdk = runtime_with(&sandbox, &[("com.acme", "", &files), ("jdk.jlink", "", &[list])]);
    assert_eq!(extra_files(&sandbox, &jdk.home, "java.base"), set_of(&[]));
    assert_eq!(extra_files(&sandbox, &jdk.home, "com.acme"), set_of(&files));
}

#[test]
fn without_records_a_module_gets_the_files_that_its_classes_name_and_what_those_link_to() {
    let sandbox = Sandbox::new();
    // A real library, which is made to need `libpart.so` in place of `libjava.so`.
    let given = JdkCopy::of(&Jdk::newest().home, &sandbox, "given");
    given.write("lib/libacme.so", given.read("lib/libnet.so"));
    given.patch("lib/libacme.so", "libjava.so", "libpart.so");

    let files = ["lib/acme.dat", "lib/libacme.so", "lib/libpart.so"];
    let class = r#"static { System.loadLibrary("acme"); } Object data = new java.io.File("lib", "acme.dat");"#;
    let jdk = runtime_with(&sandbox, &[("com.acme", class, &files)]);
    assert_eq!(extra_files(&sandbox, &jdk.home, "java.base"), set_of(&[]));
    assert_eq!(extra_files(&sandbox, &jdk.home, "com.acme"), set_of(&files));
}

#[test]
fn openj9_keeps_all_that_its_vm_needs() {
    let files = [
        "conf/security/nss.fips.cfg",
        "lib/J9TraceFormat.dat",
        "lib/OMRTraceFormat.dat",
        "lib/default/j9ddr.dat",
        "lib/default/libj9gc_full29.so",
        "lib/default/libj9jit29.so",
        "lib/default/libj9vm29.so",
        "lib/default/libjclse29.so",
        "lib/default/libjvm.so",
        "lib/default/libmanagement_ext.so",
        "lib/default/libomrsig.so",
        "lib/j9vm/libjsig.so",
        "lib/j9vm/libjvm.so",
        "lib/java.properties",
        "lib/java_de.properties",
        "lib/libcrypto-semeru.so",
        "lib/libjncrypto.so",
        "lib/options.default",
    ];
    let sandbox = Sandbox::new();
    let base = sandbox.pack([sandbox.hello(), "--ignore-user-options", "-o", "base"]).path.join("jre");
    let jdk = JdkCopy::of(&base, &sandbox, "jdk");
    for file in files.iter().chain(&["bin/jdmpview", "bin/jitserver", "lib/ddr/j9ddr.jar"]) {
        jdk.write(file, "data");
    }
    jdk.write("lib/j9vm/libjvm.so", jdk.read("lib/server/libjvm.so"));
    for default_vm in ["-server KNOWN\n", "-j9vm KNOWN\n-server IGNORE\n"] {
        jdk.write("lib/jvm.cfg", default_vm);
        assert_eq!(extra_files(&sandbox, &jdk.home, "java.base"), set_of(&files));
    }
}
