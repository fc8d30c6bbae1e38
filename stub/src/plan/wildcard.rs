//! Expands `dir/*` in a class path, which the VM leaves to its launcher.

use std::path::{Path, PathBuf};
use std::{env, fs};

use bstr::ByteSlice;

pub fn expand(class_path: &[u8]) -> Vec<PathBuf> {
    let mut expanded = Vec::new();
    for entry in env::split_paths(&*class_path.to_os_str_lossy()) {
        let jars = jars_matching(&entry);
        if jars.is_empty() {
            expanded.push(entry);
        } else {
            expanded.extend(jars);
        }
    }
    expanded
}

/// The result is empty if `entry` is no pattern. A file whose very name is `*` is none.
fn jars_matching(entry: &Path) -> Vec<PathBuf> {
    if !entry.ends_with("*") || entry.exists() {
        return Vec::new();
    }
    let Ok(files) = fs::read_dir(entry.with_file_name(".")) else { return Vec::new() };
    let paths = files.flatten().map(|file| entry.with_file_name(file.file_name()));
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "jar" || extension == "JAR")).collect()
}
