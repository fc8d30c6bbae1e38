//! Tests JDKs as their vendors lay them out. Each is a real runtime with the vendor's modules and file names added.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::copy::JdkCopy;
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in, fingerprints, mode_of};

const PROGRAM: &str = "#!/bin/sh\n";

struct VendorModule<'a> {
    name: &'a str,
    /// The module has one class, and this is its body.
    class_body: &'a str,
    files: &'a [&'a str],
}

fn module<'a>(name: &'a str, files: &'a [&'a str]) -> VendorModule<'a> {
    VendorModule { name, class_body: "", files }
}

/// Writes the modules to `jmods/`. A file's contents come from the sandbox's `given/`, if it is there.
fn write_jmods(sandbox: &Sandbox, modules: &[VendorModule<'_>]) {
    const JMOD_MAGIC: &[u8] = b"JM\x01\x00";
    let mut javac = sandbox.jdk_tool(Jdk::newest(), "javac");
    javac.args(["--limit-modules", "java.base", "--module-source-path", "src", "-d", "classes"]);
    for (index, VendorModule { name, class_body, .. }) in modules.iter().enumerate() {
        let class = format!("package p{index}; class C {{ {class_body} }}");
        javac.arg(sandbox.write(format!("src/{name}/module-info.java"), format!("module {name} {{}}")));
        javac.arg(sandbox.write(format!("src/{name}/p{index}/C.java"), class));
    }
    javac.run().ok();
    for VendorModule { name, files, .. } in modules {
        let classes = sandbox.path("classes").join(name);
        let mut jmod = Jar::default();
        for class in files_in(&classes) {
            jmod = jmod.entry(&format!("classes/{class}"), fs::read(classes.join(&class)).unwrap());
        }
        for file in *files {
            let fallback = if file.contains('.') { "data" } else { PROGRAM };
            jmod = jmod.entry(file, fs::read(sandbox.path("given").join(file)).unwrap_or(fallback.into()));
        }
        sandbox.write(format!("jmods/{name}.jmod"), [JMOD_MAGIC, &jmod.bytes()].concat());
    }
}

/// Returns a JDK of `java.base` and these modules, with no record of which brought what.
fn jdk_with(sandbox: &Sandbox, modules: &[VendorModule<'_>]) -> JdkCopy {
    write_jmods(sandbox, modules);
    let names: Vec<&str> = modules.iter().map(|module| module.name).collect();
    let mut linker = sandbox.rpack();
    linker.args(args![sandbox.hello(), "--ignore-user-options", "--jdk", sandbox.base_runtime(), "-o", "linked"]);
    linker.args(["--module-path", "jmods", "--add-modules", &names.join(",")]).run().ok();
    JdkCopy::of(&sandbox.path("linked/hello/jre"), sandbox, "jdk")
}

/// Packs with `modules` added, and returns the runtime. Nothing may be left out as unknown.
#[track_caller]
fn runtime_of(sandbox: &Sandbox, jdk: &Path, modules: &str) -> PathBuf {
    let output = sandbox.new_folder();
    let options = args![sandbox.hello(), "--ignore-user-options", "--jdk", jdk, "--add-modules", modules, "-o", output];
    let run = sandbox.try_pack(options);
    assert!(run.status == 0 && !run.stderr.contains("left out"), "{run:#?}");
    output.join("hello/jre")
}

/// Returns the runtime's files that `java.base` alone does not have.
#[track_caller]
fn extra_files(sandbox: &Sandbox, jdk: &Path, modules: &str) -> BTreeSet<String> {
    let files = files_in(&runtime_of(sandbox, jdk, modules));
    let base = files_in(&sandbox.path("base/hello/jre"));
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
    let modules = [
        module("javafx.base", &["lib/javafx.properties"]),
        module("javafx.graphics", &graphics),
        module("javafx.media", &media),
        module("jcef", &browser),
    ];
    let sandbox = Sandbox::new();
    let jdk = jdk_with(&sandbox, &modules);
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

    assert_eq!(extra_files(&sandbox, &jdk.dir, "java.base"), set_of(&[]));
    for VendorModule { name, files, .. } in modules {
        assert_eq!(extra_files(&sandbox, &jdk.dir, name), set_of(files), "{name}");
    }
    let runtime = runtime_of(&sandbox, &jdk.dir, "jcef");
    for file in browser {
        let mode = mode_of(&runtime.join(file));
        assert_eq!(mode, if helpers.contains(&file) { 0o755 } else { 0o644 }, "{file}");
    }
}

#[test]
fn an_unknown_vendors_files_are_found_in_the_jmods_of_a_folder_and_of_its_archive() {
    let files = ["bin/acme", "conf/acme/rules.xml", "lib/acme/table.bin", "lib/libacme.so"];
    let sandbox = Sandbox::new();
    let jdk = jdk_with(&sandbox, &[module("com.acme", &files)]);
    fs::rename(sandbox.path("jmods"), jdk.dir.join("jmods")).unwrap();
    assert_eq!(extra_files(&sandbox, &jdk.dir, "java.base"), set_of(&[]));
    assert_eq!(extra_files(&sandbox, &jdk.dir, "com.acme"), set_of(&files));

    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none()));
    archive.append_dir_all("acme-jdk", &jdk.dir).unwrap();
    let archive = sandbox.write("jdk.tar.gz", archive.into_inner().unwrap().finish().unwrap());
    let [from_folder, from_archive] = [&jdk.dir, &archive].map(|source| runtime_of(&sandbox, source, "com.acme"));
    assert_eq!(fingerprints(&from_archive), fingerprints(&from_folder));
}

#[test]
fn an_unknown_vendors_files_are_found_in_the_lists_of_a_jdk_without_jmods() {
    let files = ["conf/acme.xml", "lib/libacme.so"];
    let list = "classes/jdk/tools/jlink/internal/runtimelink/fs_com.acme_files";
    let sandbox = Sandbox::new();
    sandbox.write(Path::new("given").join(list), "1|0|0a0b|conf/acme.xml\n6|0|0c0d|lib/libacme.so\n");
    let jdk = jdk_with(&sandbox, &[module("com.acme", &files), module("jdk.jlink", &[list])]);
    assert_eq!(extra_files(&sandbox, &jdk.dir, "java.base"), set_of(&[]));
    assert_eq!(extra_files(&sandbox, &jdk.dir, "com.acme"), set_of(&files));
}

#[test]
fn without_records_a_module_gets_the_files_that_its_classes_name_and_what_those_link_to() {
    let sandbox = Sandbox::new();
    // This is a real library, which is made to need `libpart.so` in place of `libjava.so`.
    let given = JdkCopy::of(&Jdk::newest().dir, &sandbox, "given");
    given.write("lib/libacme.so", given.read("lib/libnet.so"));
    given.patch("lib/libacme.so", "libjava.so", "libpart.so");

    let files = ["lib/acme.dat", "lib/libacme.so", "lib/libpart.so"];
    let class_body = r#"static { System.loadLibrary("acme"); } Object data = new java.io.File("lib", "acme.dat");"#;
    let jdk = jdk_with(&sandbox, &[VendorModule { name: "com.acme", class_body, files: &files }]);
    assert_eq!(extra_files(&sandbox, &jdk.dir, "java.base"), set_of(&[]));
    assert_eq!(extra_files(&sandbox, &jdk.dir, "com.acme"), set_of(&files));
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
    let base = sandbox.base_runtime();
    let jdk = JdkCopy::of(&base, &sandbox, "jdk");
    for file in files.iter().chain(&["bin/jdmpview", "bin/jitserver", "lib/ddr/j9ddr.jar"]) {
        jdk.write(file, "data");
    }
    jdk.write("lib/j9vm/libjvm.so", jdk.read("lib/server/libjvm.so"));
    for default_vm in ["-server KNOWN\n", "-j9vm KNOWN\n-server IGNORE\n"] {
        jdk.write("lib/jvm.cfg", default_vm);
        assert_eq!(extra_files(&sandbox, &jdk.dir, "java.base"), set_of(&files));
    }
}
