//! rpack refuses a base image that the app cannot start on. These bases have the real libraries of a Debian system.

use std::fs;

use super::layout::{Layer, write_layout};
use crate::support::{Jdk, Run, Sandbox, args, toolbox};

const FOLDER: &str = "usr/lib/x86_64-linux-gnu";
const LIBRARIES: [&str; 9] = [
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libgcc_s.so.1",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
    "libstdc++.so.6",
    "libz.so.1",
];

/// Returns a layer with just what a JVM needs, and the links of a merged `/usr`.
fn glibc_layer() -> Layer {
    let loader = "/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2";
    let mut layer = Layer::new().link("lib", "usr/lib").link("lib64/ld-linux-x86-64.so.2", loader);
    for name in LIBRARIES {
        layer = layer.file(&format!("./{FOLDER}/{name}"), &library(name));
    }
    layer
}

fn library(name: &str) -> Vec<u8> {
    fs::read(toolbox("root").join(FOLDER).join(name)).unwrap()
}

/// Returns a layer with the library, which seems to lack the symbol versions that begin with `versions`.
fn older(name: &str, versions: &str) -> Layer {
    let mut bytes = library(name);
    for start in memchr::memmem::find_iter(&library(name), versions) {
        bytes[start] = b'_';
    }
    Layer::new().file(&format!("{FOLDER}/{name}"), &bytes)
}

/// Debian's JDK takes libstdc++ and zlib from the system, and needs a recent glibc.
fn pack_on(layers: Vec<Layer>, env: &[&str]) -> Run {
    let sandbox = Sandbox::with_committed_launcher();
    write_layout(&sandbox, layers, env);
    let jdk = Jdk::linux(17).dir;
    let run = sandbox.try_pack(args![sandbox.hello(), "--jdk", jdk, "--format", "oci", "--base-image", "./base"]);
    assert_eq!(sandbox.names_in("dist").iter().any(|name| name.ends_with(".tar")), run.status == 0, "{run:#?}");
    run
}

/// Returns a layer that removes the library.
fn without(name: &str) -> Layer {
    Layer::new().file(&format!("{FOLDER}/.wh.{name}"), b"")
}

#[test]
#[ignore = "needs a Debian root: run scripts/test"]
fn a_base_that_the_jvm_cannot_start_on_is_refused() {
    let alpine = || Layer::new().file("lib/ld-musl-x86_64.so.1", b"musl");
    // Alpine's gcompat has glibc's names, for a library without its versions.
    let gcompat =
        alpine().file("lib/libc.so.6", &library("libz.so.1")).link("lib64/ld-linux-x86-64.so.2", "/lib/libc.so.6");
    let on_glibc = |layer| vec![glibc_layer(), layer];
    for (layers, message) in [
        (vec![alpine()], "it is built on musl"),
        (vec![gcompat], "it is built on musl"),
        (vec![], "it has no glibc"),
        (on_glibc(Layer::new().file("usr/.wh..wh..opq", b"")), "it has no glibc"),
        (on_glibc(Layer::new().link("lib", "lib")), "it lacks /lib64/ld-linux-x86-64.so.2"),
        (on_glibc(older("libc.so.6", "GLIBC_2.3")), "it has glibc 2.29, and the app needs 2.3"),
        (on_glibc(without("libstdc++.so.6")), "it lacks libstdc++.so.6"),
        (on_glibc(without("libz.so.1")), "it lacks libz.so.1"),
        (on_glibc(older("libstdc++.so.6", "CXXABI_1")), "its libstdc++.so.6 is too old"),
    ] {
        pack_on(layers, &[]).fails(1, message);
    }
}

#[test]
#[ignore = "needs a Debian root: run scripts/test"]
fn a_base_may_keep_its_libraries_wherever_the_loader_finds_them() {
    let moved = Layer::new()
        .file("lib/ld-musl-x86_64.so.1", b"musl beside glibc")
        .file("opt/a/libz.so.1.2", &library("libz.so.1"))
        .link("opt/a/libz.so.1", "../a/libz.so.1.2")
        .file("opt/b/libstdc++.so.6", &library("libstdc++.so.6"))
        .file("etc/ld.so.cache", b"glibc-ld.so.cache1.1\0/opt/b/libstdc++.so.6\0");
    let layers = vec![glibc_layer(), without("libz.so.1"), without("libstdc++.so.6"), moved];
    let run = pack_on(layers, &["LD_LIBRARY_PATH=/none:/opt/a"]);
    assert!(run.status == 0 && !run.stderr.contains("warning"), "{run:#?}");
}
