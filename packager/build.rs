//! Gives the linker a digest of its own code. An image from an earlier pack is reused only if the same
//! code made it, so no change to the linker can be forgotten.
#![allow(clippy::disallowed_methods, reason = "fs-err is no dependency of the build")]

use std::path::{Path, PathBuf};
use std::{fs, io};

/// `rpack-java-files` has a digest of its own.
const SOURCES: [&str; 2] = ["src/jdk", "src/link"];
/// The first is a published crate's, the second the workspace's.
const LOCK_FILES: [&str; 2] = ["Cargo.lock", "../Cargo.lock"];
const COMPRESSOR: &str = "name = \"libdeflate-sys\"";

fn main() -> io::Result<()> {
    let mut text = env!("CARGO_PKG_VERSION").to_owned();
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        append_files(Path::new(folder), &mut text)?;
    }
    if let Some(lock_file) = LOCK_FILES.iter().find(|file| Path::new(file).is_file()) {
        println!("cargo::rerun-if-changed={lock_file}");
        text.extend(fs::read_to_string(lock_file)?.lines().skip_while(|line| *line != COMPRESSOR).take(2));
    }
    println!("cargo::rustc-env=RPACK_LINKER_DIGEST={:016x}", fnv_1a(&text));
    Ok(())
}

/// Line endings are left out, so that a checkout on Windows gives the same digest.
fn append_files(folder: &Path, text: &mut String) -> io::Result<()> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            append_files(&path, text)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            text.extend(fs::read_to_string(path)?.lines());
        }
    }
    Ok(())
}

/// The standard library's hasher may differ between Rust versions, and the digest ends up in apps.
fn fnv_1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
