//! Reads a JDK's own records of the files that each module brought.
//!
//! The records are its jmods, or the lists that a JDK without jmods keeps in its jimage (JEP 493). A JRE has neither.

use std::io::{BufReader, Read, Seek};
use std::path::Path;

use rpack_java_files::jmod::{Jmod, Section};

use super::contents::Jdk;
use super::jmod;

/// A module's list is the resource of `jdk.jlink` that has the module's name between these two.
const LIST_PREFIX: &str = "jdk/tools/jlink/internal/runtimelink/fs_";
const LIST_SUFFIX: &str = "_files";
/// A line of such a list is `kind|is a link|digest or target|path`.
const FIELDS_PER_LINE: usize = 4;

/// An unpacked archive keeps no jmods. For each it has a file with this extension, which holds its [`listing`].
pub const LISTING_EXTENSION: &str = "entries";

pub struct RecordedFile {
    /// The path from the top of the JDK.
    pub path: String,
    pub module: String,
}

/// A record that cannot be read claims no file.
pub fn files_of_modules(jdk: &Jdk) -> Vec<RecordedFile> {
    let mut files = from_lists(jdk);
    files.extend(from_jmods(jdk));
    files
}

fn from_lists(jdk: &Jdk) -> Vec<RecordedFile> {
    let mut files = Vec::new();
    let Some(jlink) = jdk.modules.get("jdk.jlink") else { return files };
    for resource in &jlink.resources {
        let Some(module) = module_of_list(&resource.path) else { continue };
        let Ok(list) = jdk.read(resource) else { continue };
        for line in String::from_utf8_lossy(&list).lines() {
            let fields: Vec<&str> = line.splitn(FIELDS_PER_LINE, '|').collect();
            if let [_kind, _is_link, _digest, path] = fields[..] {
                files.push(RecordedFile { path: path.to_owned(), module: module.to_owned() });
            }
        }
    }
    files
}

fn module_of_list(resource_path: &str) -> Option<&str> {
    resource_path.strip_prefix(LIST_PREFIX)?.strip_suffix(LIST_SUFFIX)
}

fn from_jmods(jdk: &Jdk) -> Vec<RecordedFile> {
    let folder = jdk.java_home.path.join("jmods");
    let mut files = Vec::new();
    for module in jdk.modules.keys() {
        for entry in listing_of_module(&folder, module).lines() {
            if let Some(path) = jmod::installed_path(entry, module, jdk.java_home.target) {
                files.push(RecordedFile { path, module: module.clone() });
            }
        }
    }
    files
}

fn listing_of_module(folder: &Path, module: &str) -> String {
    match fs_err::File::open(folder.join(format!("{module}.jmod"))) {
        Ok(jmod) => listing(jmod),
        Err(_) => fs_err::read_to_string(folder.join(format!("{module}.{LISTING_EXTENSION}"))).unwrap_or_default(),
    }
}

/// Returns the names of a jmod's entries other than classes, one on each line.
pub fn listing(jmod: impl Read + Seek) -> String {
    let mut listing = String::new();
    let Ok(jmod) = Jmod::parse(BufReader::new(jmod)) else { return listing };
    for name in jmod.names().map(String::from_utf8_lossy) {
        if !matches!(Section::split(&name), Some((Section::Classes, _))) {
            listing += &name;
            listing.push('\n');
        }
    }
    listing
}
