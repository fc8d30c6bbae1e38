//! Gives the linker a digest of its own code. A jimage from an earlier pack is reused only if the same
//! code made it, so no change to the linker can be forgotten.
#![allow(clippy::disallowed_methods, reason = "fs-err is no dependency of the build")]

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

/// The rest of the code that makes a jimage is in `rpack-java-files`, which has a digest of its own.
const SOURCE_FOLDERS: [&str; 2] = ["src/jdk", "src/link"];
/// The first lock file is that of a published crate, and the second that of the workspace.
const LOCK_FILES: [&str; 2] = ["Cargo.lock", "../Cargo.lock"];
/// In a lock file, the line after this one has the compressor's version.
const COMPRESSOR_LINE: &str = "name = \"libdeflate-sys\"";

fn main() -> io::Result<()> {
    let mut text = env!("CARGO_PKG_VERSION").to_owned();
    for folder in SOURCE_FOLDERS {
        append_sources(folder, &mut text)?;
    }
    append_compressor_version(&mut text)?;
    println!("cargo::rustc-env=RPACK_LINKER_DIGEST={:016x}", xxh3_64(text.as_bytes()));
    Ok(())
}

/// Line ends are left out, so that a checkout on Windows gives the same digest.
fn append_sources(folder: &str, text: &mut String) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension() == Some("rs".as_ref()) {
            text.extend(fs::read_to_string(path)?.lines());
        }
    }
    Ok(())
}

fn append_compressor_version(text: &mut String) -> io::Result<()> {
    let Some(lock_file) = LOCK_FILES.iter().find(|file| Path::new(file).is_file()) else { return Ok(()) };
    println!("cargo::rerun-if-changed={lock_file}");
    let lock = fs::read_to_string(lock_file)?;
    text.extend(lock.lines().skip_while(|line| *line != COMPRESSOR_LINE).nth(1));
    Ok(())
}
