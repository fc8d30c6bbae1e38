//! `dir/*` in a class path. The VM never expands it.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

pub fn expand(class_path: &[u8]) -> Vec<PathBuf> {
    let elements = std::env::split_paths(&*class_path.to_os_str_lossy()).collect::<Vec<_>>();
    elements.into_iter().flat_map(|element| jars_for(&element).unwrap_or_else(|| vec![element])).collect()
}

fn jars_for(element: &Path) -> Option<Vec<PathBuf>> {
    if !element.ends_with("*") || element.exists() {
        return None;
    }
    let entries = fs::read_dir(element.with_file_name(".")).ok()?;
    let jars: Vec<PathBuf> = entries
        .filter_map(|entry| Some(element.with_file_name(entry.ok()?.file_name())))
        .filter(|path| path.extension().is_some_and(|extension| extension == "jar" || extension == "JAR"))
        .collect();
    (!jars.is_empty()).then_some(jars)
}
