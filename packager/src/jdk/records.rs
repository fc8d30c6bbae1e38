//! A JDK's own records of the files that each module brought: its jmods, or the lists that a JDK without
//! jmods keeps in its image (JEP 493). A JRE has neither.

use std::io::{BufReader, Read, Seek};
use std::path::Path;

use super::{Jdk, jmod};

const LISTS: &str = "jdk/tools/jlink/internal/runtimelink/fs_";
/// An unpacked archive keeps no jmods, but a file with this extension and their entries' names.
pub const LISTING_EXTENSION: &str = "entries";

/// Each path from the runtime's home, with its module. A record that cannot be read claims nothing.
pub fn files_of_modules(jdk: &Jdk) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for resource in jdk.modules.get("jdk.jlink").iter().flat_map(|jlink| &jlink.resources) {
        let Some(module) = resource.path.strip_prefix(LISTS).and_then(|rest| rest.strip_suffix("_files")) else {
            continue;
        };
        // A line is `kind|is a link|digest or target|path`.
        for line in String::from_utf8_lossy(&jdk.read(resource).unwrap_or_default()).lines() {
            files.extend(line.splitn(4, '|').nth(3).map(|path| (path.to_owned(), module.to_owned())));
        }
    }
    for module in jdk.modules.keys() {
        for entry in jmod_entries(&jdk.home.path.join("jmods"), module).lines() {
            files.extend(jmod::installed_path(entry, module, jdk.home.target).map(|path| (path, module.clone())));
        }
    }
    files
}

fn jmod_entries(folder: &Path, module: &str) -> String {
    match fs_err::File::open(folder.join(format!("{module}.jmod"))) {
        Ok(jmod) => listing(jmod),
        Err(_) => fs_err::read_to_string(folder.join(format!("{module}.{LISTING_EXTENSION}"))).unwrap_or_default(),
    }
}

/// The names of a jmod's entries other than classes, one on each line.
pub fn listing(jmod: impl Read + Seek) -> String {
    let Ok(archive) = zip::ZipArchive::new(BufReader::new(jmod)) else { return String::new() };
    let names = archive.file_names_raw().filter(|name| !name.starts_with(b"classes/"));
    names.map(|name| String::from_utf8_lossy(name) + "\n").collect()
}
