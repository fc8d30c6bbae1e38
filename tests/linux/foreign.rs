//! ARM Linux under qemu, and the headers of the prebuilt launchers.

use std::fs;
use std::path::Path;

use object::Endianness;
use object::read::macho::{LoadCommandVariant, MachOFile64};

use crate::support::{Jdk, Runnable, Sandbox, args};

#[test]
#[ignore = "needs qemu and an ARM runtime: run scripts/test"]
fn an_arm_app_runs() {
    let sandbox = Sandbox::new();
    let outputs = sandbox.pack_all(args![sandbox.probe(), "--jdk", Jdk::named("linux-arm64", 25).home]);
    assert_eq!(outputs[0].launcher, sandbox.path("dist/probe-linux-arm64/probe"));
    let run = sandbox
        .command("qemu-aarch64")
        .args(["-L", "/usr/aarch64-linux-gnu"])
        .arg(&outputs[0].launcher)
        .args(["property", "os.arch"])
        .run();
    assert_eq!(run.ok(), "aarch64\n");
}

#[test]
fn launchers_are_small_and_need_no_more_than_glibc_2_17() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("packager/launchers");
    for target in ["linux-x64", "linux-arm64", "windows-x64", "macos-arm64", "macos-x64"] {
        let bytes = fs::read(folder.join(target)).unwrap();
        assert!(bytes.len() < 600_000, "{target}");
        let versions = memchr::memmem::find_iter(&bytes, b"GLIBC_2.")
            .map(|start| bytes[start + 8..].split(|byte| !byte.is_ascii_digit()).next().unwrap());
        let newest = versions.map(|minor| str::from_utf8(minor).unwrap().parse::<u32>().unwrap()).max();
        assert_eq!(newest.is_some_and(|minor| minor <= 17), target.starts_with("linux"), "{target}");
    }
}

#[test]
fn the_mac_launchers_start_on_macos_11() {
    for target in ["macos-arm64", "macos-x64"] {
        let bytes = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("packager/launchers").join(target)).unwrap();
        let file = MachOFile64::<Endianness>::parse(&*bytes).unwrap();
        let mut oldest_systems = Vec::new();
        for command in file.macho_load_commands().unwrap() {
            if let LoadCommandVariant::BuildVersion(build, ..) = command.unwrap().variant().unwrap() {
                oldest_systems.push(format!("{:?}", build.minos.get(file.endian())));
            }
        }
        assert_eq!(oldest_systems, ["11.0.0"], "{target}");
    }
}
