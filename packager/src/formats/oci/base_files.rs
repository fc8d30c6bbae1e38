//! A base image's files, as the dynamic loader would see them once the layers are applied.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufReader, Read};

use anyhow::{Context, Result};
use object::LittleEndian;
use object::elf::{FileHeader64, VER_FLG_WEAK};
use object::read::elf::FileHeader;
use rayon::prelude::*;

use super::Blob;
use crate::link::elf::Elf;
use crate::target::Arch;
use crate::tree::{self, Content};

const LOADER_CACHE: &str = "etc/ld.so.cache";
/// A file with this before its name removes that file of the layers below.
const WHITEOUT: &str = ".wh.";
/// What follows [`WHITEOUT`] in the name of a file that removes all else in its folder.
const WHOLE_FOLDER: &str = ".wh..opq";
/// The limit of Linux.
const MOST_LINKS: usize = 40;
/// No library that a JVM needs is as large, and each is read into memory.
const LARGEST_LIBRARY: u64 = 64 << 20;

/// A program or a library, with its symbol versions, such as `GLIBC_2.34`.
#[derive(Clone)]
pub struct Binary {
    pub arch: Option<Arch>,
    pub needed: Vec<String>,
    /// Each with the library that must define it.
    pub needed_versions: Vec<(String, String)>,
    pub defined_versions: BTreeSet<String>,
}

impl Binary {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let Elf { arch, needed, .. } = Elf::parse(bytes)?;
        let mut binary = Self { arch, needed, needed_versions: Vec::new(), defined_versions: BTreeSet::new() };
        let endian = LittleEndian;
        let sections = FileHeader64::<LittleEndian>::parse(bytes).ok()?.sections(endian, bytes).ok()?;
        let text = |raw: &[u8]| String::from_utf8_lossy(raw).into_owned();
        if let Some((libraries, strings)) = sections.gnu_verneed(endian, bytes).ok()? {
            let strings = sections.strings(endian, bytes, strings).ok()?;
            for (library, versions) in libraries.flatten() {
                let library = text(library.file(endian, strings).ok()?);
                for version in
                    versions.flatten().filter(|version| !version.vna_flags.get(endian).contains(VER_FLG_WEAK))
                {
                    binary.needed_versions.push((text(version.name(endian, strings).ok()?), library.clone()));
                }
            }
        }
        if let Some((definitions, strings)) = sections.gnu_verdef(endian, bytes).ok()? {
            let strings = sections.strings(endian, bytes, strings).ok()?;
            for (_, names) in definitions.flatten() {
                binary.defined_versions.insert(text(names.flatten().next()?.name(endian, strings).ok()?));
            }
        }
        Some(binary)
    }
}

#[derive(Clone)]
pub enum Node {
    Folder,
    Link(String),
    HardLink(String),
    Library(Binary),
    /// The paths that the loader's cache lists.
    LoaderCache(Vec<String>),
    Other,
}

/// Paths have no `/` at their start.
#[derive(Default)]
pub struct BaseFiles(BTreeMap<String, Node>);

impl BaseFiles {
    pub fn of(layers: &[Blob]) -> Result<Self> {
        let read = |layer: &Blob| {
            entries_of(&layer.content).with_context(|| format!("its layer sha256:{} cannot be read", layer.sha256))
        };
        let mut files = Self::default();
        for entries in layers.par_iter().map(read).collect::<Result<Vec<_>>>()? {
            files.apply(entries);
        }
        Ok(files)
    }

    fn apply(&mut self, entries: Vec<(String, Node)>) {
        // Whiteouts act only on the layers below, wherever they stand in their own.
        for (path, _) in &entries {
            let Some(name) = tree::file_name(path).strip_prefix(WHITEOUT) else { continue };
            let folder = self.real_path(tree::parent(path)).unwrap_or_default();
            if name == WHOLE_FOLDER {
                self.remove_below(&folder);
            } else {
                self.0.remove(&tree::join(&folder, name));
                self.remove_below(&tree::join(&folder, name));
            }
        }
        for (path, mut node) in entries {
            let Some(folder) = self.real_path(tree::parent(&path)) else { continue };
            let path = tree::join(&folder, tree::file_name(&path));
            if let Node::HardLink(original) = &node {
                node = self.get(original).cloned().unwrap_or(Node::Other);
            }
            if !matches!(node, Node::Folder) {
                self.remove_below(&path);
            }
            self.0.insert(path, node);
        }
    }

    fn remove_below(&mut self, folder: &str) {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_start = self.0.range(start.clone()..).map(|(path, _)| path);
        let below: Vec<String> = from_start.take_while(|path| path.starts_with(&start)).cloned().collect();
        for path in below {
            self.0.remove(&path);
        }
    }

    /// Follows every link. Gives `None` if they form a loop.
    fn real_path(&self, path: &str) -> Option<String> {
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut real = String::new();
        let mut links = 0;
        while let Some(name) = pending.pop() {
            match name {
                "" | "." => continue,
                ".." => {
                    real = tree::parent(&real).to_owned();
                    continue;
                }
                _ => {}
            }
            let next = tree::join(&real, name);
            let Some(Node::Link(target)) = self.0.get(&next) else {
                real = next;
                continue;
            };
            links += 1;
            if links > MOST_LINKS {
                return None;
            }
            if target.starts_with('/') {
                real.clear();
            }
            pending.extend(target.rsplit('/'));
        }
        Some(real)
    }

    pub fn get(&self, path: &str) -> Option<&Node> {
        self.0.get(&self.real_path(path)?)
    }

    pub fn loader_cache(&self) -> &[String] {
        if let Some(Node::LoaderCache(paths)) = self.get(LOADER_CACHE) { paths } else { &[] }
    }

    pub fn has_musl(&self) -> bool {
        self.0.keys().any(|path| tree::file_name(path).starts_with("ld-musl-"))
    }
}

fn entries_of(layer: &Content) -> Result<Vec<(String, Node)>> {
    let stored = BufReader::with_capacity(1 << 16, layer.reader()?);
    let unpacked: Box<dyn Read> = match layer.head(4)?[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
        [0x28, 0xb5, 0x2f, 0xfd] => Box::new(zstd::Decoder::with_buffer(stored)?),
        _ => Box::new(stored),
    };
    let mut entries = Vec::new();
    for entry in tar::Archive::new(unpacked).entries()? {
        let mut entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let Some(path) = tree::normalize(name.trim_start_matches('/')).filter(|path| !path.is_empty()) else {
            continue;
        };
        let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        let node = match entry.header().entry_type() {
            tar::EntryType::Directory => Node::Folder,
            tar::EntryType::Symlink => Node::Link(target),
            tar::EntryType::Link => Node::HardLink(target),
            _ if tree::file_name(&path).contains(".so") && entry.size() <= LARGEST_LIBRARY => {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes)?;
                node_of(&path, &bytes)
            }
            _ => Node::Other,
        };
        entries.push((path, node));
    }
    Ok(entries)
}

fn node_of(path: &str, bytes: &[u8]) -> Node {
    if path != LOADER_CACHE {
        return Binary::parse(bytes).map_or(Node::Other, Node::Library);
    }
    // In each version of its format, the paths are among its NUL-terminated texts.
    let texts = bytes.split(|&byte| byte == 0).filter_map(|text| str::from_utf8(text).ok());
    Node::LoaderCache(texts.filter(|text| text.starts_with('/')).map(str::to_owned).collect())
}
