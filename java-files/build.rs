//! Takes the digest of this crate's sources that `SOURCE_DIGEST` holds.

use std::{fs, io};

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut sources = String::new();
    for entry in WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension() == Some("rs".as_ref()) {
            // Line ends are left out, so that a checkout on Windows gives the same digest.
            sources.extend(fs::read_to_string(path)?.lines());
        }
    }
    println!("cargo::rustc-env=JAVA_FILES_SOURCE_DIGEST={:016x}", xxh3_64(sources.as_bytes()));
    Ok(())
}
