//! Base images that the app cannot start on, made from the real libraries of a Debian system.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Jdk, Run, Sandbox, args, sha256, toolbox};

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

pub struct Layer(tar::Builder<Vec<u8>>);

impl Layer {
    pub fn new() -> Self {
        Self(tar::Builder::new(Vec::new()))
    }

    /// Just what a JVM needs, with the links of a merged `/usr`.
    fn with_glibc() -> Self {
        let loader = "/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2";
        let layer = Self::new().link("lib", "usr/lib").link("lib64/ld-linux-x86-64.so.2", loader);
        LIBRARIES.iter().fold(layer, |layer, name| layer.file(&format!("./{FOLDER}/{name}"), &library(name)))
    }

    pub fn file(mut self, path: &str, bytes: &[u8]) -> Self {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o755);
        self.0.append_data(&mut header, path, bytes).unwrap();
        self
    }

    fn link(mut self, path: &str, target: &str) -> Self {
        let mut header = tar::Header::new_gnu();
        header.set_size(0);
        header.set_entry_type(tar::EntryType::Symlink);
        self.0.append_link(&mut header, path, target).unwrap();
        self
    }
}

fn library(name: &str) -> Vec<u8> {
    fs::read(toolbox("root").join(FOLDER).join(name)).unwrap()
}

/// A layer with the library as it was before the symbol versions that begin so.
fn older(name: &str, versions: &str) -> Layer {
    let mut bytes = library(name);
    for start in memchr::memmem::find_iter(&library(name), versions) {
        bytes[start] = b'_';
    }
    Layer::new().file(&format!("{FOLDER}/{name}"), &bytes)
}

/// Writes the OCI layout `base`, with the tag `1`.
pub fn write_layout(sandbox: &Sandbox, layers: Vec<Layer>, env: &[&str]) {
    let blob = |kind: &str, bytes: &[u8]| {
        let digest = sha256(bytes);
        sandbox.write(format!("base/blobs/sha256/{digest}"), bytes);
        let media_type = format!("application/vnd.oci.image.{kind}");
        json!({ "mediaType": media_type, "digest": format!("sha256:{digest}"), "size": bytes.len() })
    };
    let layers: Vec<Value> =
        layers.into_iter().map(|layer| blob("layer.v1.tar", &layer.0.into_inner().unwrap())).collect();
    let digests: Vec<&Value> = layers.iter().map(|layer| &layer["digest"]).collect();
    let config = json!({
        "os": "linux", "architecture": "amd64", "config": { "Env": env },
        "rootfs": { "type": "layers", "diff_ids": digests },
    });
    let config = blob("config.v1+json", config.to_string().as_bytes());
    let manifest = json!({ "schemaVersion": 2, "config": config, "layers": layers });
    let mut manifest = blob("manifest.v1+json", manifest.to_string().as_bytes());
    manifest["annotations"] = json!({ "org.opencontainers.image.ref.name": "1" });
    sandbox.write("base/index.json", json!({ "schemaVersion": 2, "manifests": [manifest] }).to_string());
    sandbox.write("base/oci-layout", r#"{"imageLayoutVersion": "1.0.0"}"#);
}

/// Debian's JDK takes libstdc++ and zlib from the system, and needs a recent glibc.
fn pack_on(layers: Vec<Layer>, env: &[&str]) -> Run {
    let sandbox = Sandbox::with_committed_launcher();
    write_layout(&sandbox, layers, env);
    let jdk = Jdk::linux(17).home;
    let run = sandbox.try_pack(args![sandbox.hello(), "--jdk", jdk, "--format", "oci", "--base-image", "./base"]);
    assert_eq!(sandbox.names_in("dist").iter().any(|name| name.ends_with(".tar")), run.status == 0, "{run:#?}");
    run
}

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
    let on_glibc = |layer| vec![Layer::with_glibc(), layer];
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
    let layers = vec![Layer::with_glibc(), without("libz.so.1"), without("libstdc++.so.6"), moved];
    let run = pack_on(layers, &["LD_LIBRARY_PATH=/none:/opt/a"]);
    assert!(run.status == 0 && !run.stderr.contains("warning"), "{run:#?}");
}
