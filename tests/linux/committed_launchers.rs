//! Checks the committed launchers by their bytes, and runs the one for ARM Linux under qemu.

use std::fs;

use object::Endianness;
use object::read::macho::{LoadCommandVariant, MachOFile64};

use crate::support::{Jdk, Sandbox, args, contains, project};

const TARGETS: [&str; 5] = ["linux-x64", "linux-arm64", "windows-x64", "macos-arm64", "macos-x64"];

fn committed(name: &str) -> Vec<u8> {
    fs::read(project("packager/launchers").join(name)).unwrap()
}

/// Returns the 17 of `GLIBC_2.17`, for the newest such version that the program names.
fn newest_glibc(program: &[u8]) -> Option<u32> {
    let text = String::from_utf8_lossy(program);
    let minor_version = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap();
    text.split("GLIBC_2.").skip(1).map(minor_version).max()
}

#[test]
#[ignore = "needs qemu and an ARM runtime: run scripts/test"]
fn an_arm_app_runs() {
    let sandbox = Sandbox::new();
    let launcher = sandbox.pack(args![sandbox.probe(), "--jdk", Jdk::named("linux-arm64", 25).dir]).launcher;
    assert_eq!(launcher, sandbox.path("dist/probe-linux-arm64/probe"));
    let printed = sandbox.run("qemu-aarch64", args!["-L", "/usr/aarch64-linux-gnu", launcher, "property", "os.arch"]);
    assert_eq!(printed, "aarch64\n");
}

#[test]
fn launchers_are_small_and_need_no_more_than_glibc_2_17() {
    for target in TARGETS {
        let bytes = committed(target);
        assert!(bytes.len() < 700_000, "{target}");
        assert_eq!(newest_glibc(&bytes).is_some_and(|minor| minor <= 17), target.starts_with("linux"), "{target}");
    }
}

/// Panic messages name source files. `scripts/cross.sh` gives their folders the same names on every machine.
#[test]
fn no_folder_of_the_build_machine_is_in_them() {
    for name in TARGETS.into_iter().chain(["msi-actions.dll"]) {
        let bytes = committed(name);
        assert!(contains(&bytes, "/rust/lib/rustlib/"), "{name}");
        for part in ["/registry/src/", "/conda/", "/venv/", "/target/cross"] {
            assert!(!contains(&bytes, part), "{name} has {part}");
        }
    }
}

#[test]
fn the_mac_launchers_start_on_macos_11() {
    for target in ["macos-arm64", "macos-x64"] {
        let bytes = committed(target);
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
