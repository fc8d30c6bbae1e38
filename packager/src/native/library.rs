//! Reads the app's native libraries. Of most it reads only the head, since jars hold builds for many platforms.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rpack_java_files::jar::MAX_ENTRY_BYTES;

use super::elf::Elf;
use super::names;
use super::platform::{self, HEAD_LENGTH, Platform};
use crate::app::App;
use crate::app::scan::is_library_name;
use crate::jar::Jar;
use crate::target::{Os, Target};
use crate::tree::{self, Content};

/// A library that unpacks to more than this many bytes, plus [`MAX_EXPANSION`] times its packed size, is no real one.
const BASE_ALLOWANCE: u64 = 4 << 20;
const MAX_EXPANSION: u64 = 50;
const GLIBC: &str = "libc.so.6";

pub struct Library {
    /// The name of the jar that holds it. This is `None` for a library that is a file of the app.
    pub jar: Option<Arc<str>>,
    /// Its entry in that jar, or else its place.
    pub path: String,
    /// The name that it shares with the other builds of the same code.
    pub family: String,
    /// There is at least one.
    pub platforms: Vec<Platform>,
    /// Whether programs for other processors than its header names can load it too.
    pub serves_any_processor: bool,
    /// This is read only from a library for the target.
    pub elf: Option<Elf>,
}

impl Library {
    fn new(jar: Option<Arc<str>>, path: &str, head: &[u8]) -> Option<Self> {
        let platforms = Platform::all_of(head);
        if platforms.is_empty() {
            return None;
        }
        let serves_any_processor = platform::serves_any_processor(head);
        Some(Self {
            jar,
            path: path.to_owned(),
            family: names::family(path),
            platforms,
            serves_any_processor,
            elf: None,
        })
    }

    pub fn file_name(&self) -> &str {
        tree::file_name(&self.path)
    }

    pub fn is_for(&self, target: Target) -> bool {
        self.platforms.contains(&Platform::of_target(target))
    }

    pub fn is_for_os(&self, os: Os) -> bool {
        self.platforms.iter().any(|platform| platform.os == Some(os))
    }

    /// Whether both are in the same folder of the same jar, or of the app.
    pub fn lies_beside(&self, other: &Self) -> bool {
        self.jar == other.jar && tree::parent(&self.path) == tree::parent(&other.path)
    }

    fn has_links_to_read(&self, target: Target) -> bool {
        target.os() == Os::Linux && self.is_for(target)
    }

    fn note_links(&mut self, elf: Option<Elf>) {
        let is_another_c_library = |name: &String| name.starts_with("libc.") && name != GLIBC;
        if elf.as_ref().is_some_and(|elf| elf.needed.iter().any(is_another_c_library)) {
            self.platforms = vec![Platform { os: None, arch: None }];
        } else {
            self.elf = elf;
        }
    }
}

/// Returns the libraries in the jars, and then those beside them.
pub fn read_all(app: &App, target: Target) -> Result<Vec<Library>> {
    // A jar that ships twice is read once.
    let jars: BTreeMap<&str, &Jar> = app.findings.jars_with_libraries.iter().map(|jar| (&*jar.name, &**jar)).collect();
    let mut libraries: Vec<Library> = jars.into_par_iter().flat_map(|(_, jar)| read_jar(jar, target)).collect();
    for (place, file) in &app.files.files {
        if is_library_name(place) {
            libraries.extend(read_file(place, &file.content, target)?);
        }
    }
    Ok(libraries)
}

fn read_file(place: &str, content: &Content, target: Target) -> Result<Option<Library>> {
    let Some(mut library) = Library::new(None, place, &content.head(HEAD_LENGTH)?) else { return Ok(None) };
    if library.has_links_to_read(target) {
        library.note_links(Elf::of(content)?);
    }
    Ok(Some(library))
}

pub fn read_jar(jar: &Jar, target: Target) -> Vec<Library> {
    let mut entries = Vec::new();
    for (index, name) in jar.names().enumerate() {
        let name = String::from_utf8_lossy(name);
        if is_library_name(&name) {
            entries.push((index, name));
        }
    }
    entries.par_iter().filter_map(|(index, name)| read_entry(jar, *index, name, target)).collect()
}

/// An entry that cannot be unpacked is no library. Java would not mind it until the app asked for it.
fn read_entry(jar: &Jar, index: usize, name: &str, target: Target) -> Option<Library> {
    let mut reader = jar.reader();
    let head = reader.read_up_to(index, HEAD_LENGTH).ok()?;
    let mut library = Library::new(Some(jar.name.clone()), name, &head)?;

    let entry = jar.entry(index).ok()?;
    let allowance = BASE_ALLOWANCE.saturating_add(entry.compressed_size().saturating_mul(MAX_EXPANSION));
    if library.has_links_to_read(target) && entry.size() <= allowance.min(MAX_ENTRY_BYTES) {
        library.note_links(Elf::parse(reader.read(index).ok()?));
    }
    Some(library)
}
