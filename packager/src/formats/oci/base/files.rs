//! A base image's files, as the dynamic loader would see them once the layers are applied.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::binary::Binary;
use crate::formats::common::gzip;
use crate::formats::oci::image::Blob;
use crate::tree::{self, Content};

const LOADER_CACHE: &str = "etc/ld.so.cache";
/// A file with this before its name removes that file of the layers below.
const WHITEOUT: &str = ".wh.";
/// This follows [`WHITEOUT`] in the name of a file that removes all else in its folder.
const WHOLE_FOLDER: &str = ".wh..opq";
/// Linux follows no more links in one path.
const MOST_LINKS: usize = 40;
/// No library that a JVM needs is as large, and each is read into memory.
const LARGEST_LIBRARY: u64 = 64 << 20;
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// What lies at a path.
#[derive(Clone)]
pub enum Node {
    Folder,
    SymbolicLink(String),
    HardLink(String),
    Library(Binary),
    /// It holds the paths that the loader's cache lists.
    LoaderCache(Vec<String>),
    OtherFile,
}

struct LayerEntry {
    path: String,
    node: Node,
}

#[derive(Default)]
pub struct BaseFiles {
    /// The paths have no `/` at their start, and no link among their folders.
    nodes: BTreeMap<String, Node>,
}

impl BaseFiles {
    pub fn of(layers: &[Blob]) -> Result<Self> {
        let read = |layer: &Blob| {
            entries_of(&layer.content).with_context(|| format!("its layer sha256:{} cannot be read", layer.sha256))
        };
        let mut files = Self::default();
        for entries in layers.par_iter().map(read).collect::<Result<Vec<_>>>()? {
            // Whiteouts act only on the layers below, wherever they stand in their own.
            for entry in &entries {
                files.apply_if_whiteout(&entry.path);
            }
            for entry in entries {
                files.insert(entry);
            }
        }
        Ok(files)
    }

    /// Follows any links on the way.
    pub fn get(&self, path: &str) -> Option<&Node> {
        self.nodes.get(&self.real_path(path)?)
    }

    pub fn paths_in_loader_cache(&self) -> &[String] {
        match self.get(LOADER_CACHE) {
            Some(Node::LoaderCache(paths)) => paths,
            _ => &[],
        }
    }

    pub fn has_musl(&self) -> bool {
        self.nodes.keys().any(|path| tree::file_name(path).starts_with("ld-musl-"))
    }

    fn apply_if_whiteout(&mut self, path: &str) {
        let Some(name) = tree::file_name(path).strip_prefix(WHITEOUT) else { return };
        let folder = self.real_path(tree::parent(path)).unwrap_or_default();
        if name == WHOLE_FOLDER {
            self.remove_below(&folder);
        } else {
            let removed = tree::join(&folder, name);
            self.nodes.remove(&removed);
            self.remove_below(&removed);
        }
    }

    fn insert(&mut self, entry: LayerEntry) {
        let Some(folder) = self.real_path(tree::parent(&entry.path)) else { return };
        let path = tree::join(&folder, tree::file_name(&entry.path));
        let node = match entry.node {
            Node::HardLink(original) => self.get(&original).cloned().unwrap_or(Node::OtherFile),
            node => node,
        };
        if !matches!(node, Node::Folder) {
            self.remove_below(&path);
        }
        self.nodes.insert(path, node);
    }

    fn remove_below(&mut self, folder: &str) {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_prefix_on = self.nodes.range(prefix.clone()..).map(|(path, _)| path);
        let below: Vec<String> = from_prefix_on.take_while(|path| path.starts_with(&prefix)).cloned().collect();
        for path in below {
            self.nodes.remove(&path);
        }
    }

    /// Follows every link. Returns `None` if they form a loop.
    fn real_path(&self, path: &str) -> Option<String> {
        // The next part of the path is the last of this list.
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut real = String::new();
        let mut links_followed = 0;
        while let Some(name) = pending.pop() {
            if name.is_empty() || name == "." {
                continue;
            }
            if name == ".." {
                real = tree::parent(&real).to_owned();
                continue;
            }
            let next = tree::join(&real, name);
            let Some(Node::SymbolicLink(target)) = self.nodes.get(&next) else {
                real = next;
                continue;
            };
            links_followed += 1;
            if links_followed > MOST_LINKS {
                return None;
            }
            if target.starts_with('/') {
                real.clear();
            }
            pending.extend(target.rsplit('/'));
        }
        Some(real)
    }
}

fn entries_of(layer: &Content) -> Result<Vec<LayerEntry>> {
    let mut entries = Vec::new();
    for entry in tar::Archive::new(decompressed(layer)?).entries()? {
        let mut entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let path = tree::normalize(name.trim_start_matches('/')).unwrap_or_default();
        if path.is_empty() {
            continue;
        }
        let link_target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        // The name of the loader's cache passes this test too.
        let may_be_library = tree::file_name(&path).contains(".so") && entry.size() <= LARGEST_LIBRARY;
        let node = match entry.header().entry_type() {
            tar::EntryType::Directory => Node::Folder,
            tar::EntryType::Symlink => Node::SymbolicLink(link_target),
            tar::EntryType::Link => Node::HardLink(link_target),
            _ if may_be_library => {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes)?;
                node_of_file(&path, &bytes)
            }
            _ => Node::OtherFile,
        };
        entries.push(LayerEntry { path, node });
    }
    Ok(entries)
}

fn decompressed(layer: &Content) -> Result<Box<dyn Read + '_>> {
    let head = layer.head(ZSTD_MAGIC.len() as u64)?;
    let stored = BufReader::new(layer.reader()?);
    if head.starts_with(&gzip::MAGIC) {
        Ok(Box::new(flate2::bufread::MultiGzDecoder::new(stored)))
    } else if head.starts_with(&ZSTD_MAGIC) {
        Ok(Box::new(zstd::Decoder::with_buffer(stored)?))
    } else {
        Ok(Box::new(stored))
    }
}

fn node_of_file(path: &str, bytes: &[u8]) -> Node {
    if path != LOADER_CACHE {
        return Binary::parse(bytes).map_or(Node::OtherFile, Node::Library);
    }
    // In each version of the cache's format, the paths are among its NUL-terminated texts.
    let texts = bytes.split(|&byte| byte == 0).filter_map(|text| str::from_utf8(text).ok());
    Node::LoaderCache(texts.filter(|text| text.starts_with('/')).map(str::to_owned).collect())
}
