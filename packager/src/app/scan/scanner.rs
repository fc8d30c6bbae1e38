//! Reads each jar or class folder once, in parallel, whatever the targets and their Java versions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use rayon::prelude::*;
use rpack_contract::digest::Digest;
use rpack_java_files::class_file::{ModuleInfo, module_info};
use rpack_java_files::jar::MAX_ENTRY_BYTES;
use rpack_java_files::manifest::Manifest;

use super::entry_kind::EntryKind;
use super::findings::Findings;
use super::interests::Interests;
use crate::cache::runtimes::{self, Key};
use crate::error::fail;
use crate::jar::Jar;
use crate::tree::{self, Tree};

/// Jars may be inside each other up to this depth.
pub const MAX_NESTING: usize = 8;
/// The classes and inner jars of a jar may unpack to this many bytes, plus [`MAX_EXPANSION`] times its size.
const BASE_ALLOWANCE: u64 = 512 << 20;
const MAX_EXPANSION: u64 = 50;
/// The entries of a large jar are shared among threads in runs of this many.
const ENTRIES_PER_TASK: usize = 1500;
/// A jar with fewer entries to read is scanned about as soon as it is found in the cache.
const FEWEST_CACHED_ENTRIES: usize = 100;

/// What one jar or class folder holds.
pub struct Scan {
    pub manifest: Manifest,
    pub module: Option<ModuleInfo>,
    pub is_signed: bool,
    pub findings: Findings,
}

pub struct Scanner {
    interests: Interests,
    /// The scans that succeeded, by the path that was scanned.
    done: HashMap<PathBuf, Arc<Scan>>,
    /// A jar that has been opened before its scan, with its path.
    opened: Option<(PathBuf, Arc<Jar>)>,
}

impl Scanner {
    pub fn new(interests: Interests) -> Self {
        Self { interests, done: HashMap::new(), opened: None }
    }

    /// Opens a jar that may be scanned next, so that its directory is read only once.
    pub fn open_ahead(&mut self, path: &Path) -> Result<Arc<Jar>> {
        let jar = self.open(path)?;
        self.opened = Some((path.to_owned(), jar.clone()));
        Ok(jar)
    }

    fn open(&self, path: &Path) -> Result<Arc<Jar>> {
        match &self.opened {
            Some((opened_path, jar)) if opened_path == path => Ok(jar.clone()),
            _ => Ok(Arc::new(Jar::open(path)?)),
        }
    }

    /// Returns a scanner for the jar, or for the jars that are taken out of it.
    pub fn for_parts_of(&self, jar: &Jar) -> JarScanner<'_> {
        let allowance = BASE_ALLOWANCE.saturating_add(jar.size().saturating_mul(MAX_EXPANSION));
        JarScanner { interests: &self.interests, bytes_left: AtomicU64::new(allowance) }
    }

    /// Returns one result for each path. Paths that were scanned before are not read again.
    pub fn scan_all(&mut self, paths: &[PathBuf]) -> Vec<Result<Arc<Scan>>> {
        let scans: Vec<_> = paths.par_iter().map(|path| self.scan(path)).collect();
        for (path, scan) in paths.iter().zip(&scans) {
            if let Ok(scan) = scan {
                self.done.insert(path.clone(), scan.clone());
            }
        }
        scans
    }

    fn scan(&self, path: &Path) -> Result<Arc<Scan>> {
        if let Some(known) = self.done.get(path) {
            return Ok(known.clone());
        }
        if path.is_dir() {
            return Ok(Arc::new(scan_folder(path, &self.interests)?));
        }
        let jar = self.open(path)?;
        Ok(Arc::new(self.for_parts_of(&jar).scan_whole(&jar)?))
    }
}

fn scan_folder(folder: &Path, interests: &Interests) -> Result<Scan> {
    let folder_name: Arc<str> = folder.display().to_string().into();
    let files = Tree::from_disk(folder, "", |_| false)?.files;
    let scan_one = |(path, file): (&String, &tree::File)| {
        let mut findings = Findings::default();
        if EntryKind::of(path).is_read() && file.content.size() <= MAX_ENTRY_BYTES {
            findings.add_content(&folder_name, path, &file.content.bytes()?, interests);
        }
        findings.add_name(&folder_name, path, interests);
        Ok(findings)
    };
    let findings = merge_all(files.par_iter().map(scan_one))?;
    let module = match files.get(module_info::FILE_NAME) {
        Some(descriptor) => ModuleInfo::parse(&descriptor.content.bytes()?),
        None => None,
    };
    Ok(Scan { manifest: Manifest::default(), module, is_signed: false, findings })
}

/// Scans one jar and the jars inside it.
pub struct JarScanner<'a> {
    interests: &'a Interests,
    /// How much more all of these jars together may unpack. It keeps a zip bomb from filling the disk.
    bytes_left: AtomicU64,
}

impl JarScanner<'_> {
    /// Scans a jar that Java itself is to open.
    pub fn scan_whole(&self, jar: &Arc<Jar>) -> Result<Scan> {
        if jar.is_zip64_after_a_prefix() {
            fail!("Java cannot open {}: it is a Zip64 file with something in front of it", jar.name;
                  "build it with no launch script, or correct its offsets with `zip -A`");
        }
        let findings = self.scan(jar, 0)?;
        Ok(Scan { manifest: jar.manifest()?, module: jar.module_info()?, is_signed: jar.is_signed(), findings })
    }

    /// `depth` is the number of jars that this one is inside.
    fn scan(&self, jar: &Arc<Jar>, depth: usize) -> Result<Findings> {
        if depth > MAX_NESTING {
            fail!("{} is nested deeper than the limit of {MAX_NESTING} jars", jar.name;
                  "no real app is built so: check where the jar came from");
        }
        let mut from_names = Findings::default();
        let mut to_read = Vec::new();
        let mut inner_jars = Vec::new();
        for (index, name) in jar.names().enumerate() {
            let name = String::from_utf8_lossy(name);
            from_names.add_name(&jar.name, &name, self.interests);
            match EntryKind::of(&name) {
                EntryKind::Jar => inner_jars.push(index),
                kind if kind.is_read() => to_read.push(index),
                _ => {}
            }
        }
        if !from_names.native_libraries.is_empty() {
            from_names.jars_with_libraries.push(jar.clone());
        }
        self.reserve(jar, to_read.iter().chain(&inner_jars))?;

        let from_entries = self.read_telling_entries(jar, &to_read)?;
        let from_inner_jars = inner_jars.par_iter().map(|&index| match jar.inner(index)? {
            Some(inner) => self.scan(&Arc::new(inner), depth + 1),
            None => Ok(Findings::default()),
        });
        Ok(from_names.merged(from_entries).merged(merge_all(from_inner_jars)?))
    }

    /// Takes the size of these entries from the allowance, or fails if too little is left.
    fn reserve<'i>(&self, jar: &Jar, indexes: impl Iterator<Item = &'i usize>) -> Result<()> {
        let mut bytes: u64 = 0;
        for &index in indexes {
            let entry = jar.entry(index)?;
            bytes = bytes.saturating_add(entry.size().max(entry.compressed_size()));
        }
        if self.bytes_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)).is_err() {
            fail!("{} unpacks to more than the limit of {} MiB plus {MAX_EXPANSION} times the jar's size",
                  jar.name, BASE_ALLOWANCE >> 20;
                  "no real app expands that much: check where the jar came from");
        }
        Ok(())
    }

    /// Few of a jar's classes name anything that those before them have not. The cache keeps the indexes of those
    /// few, so a later scan of the same jar reads no others, and finds the same.
    fn read_telling_entries(&self, jar: &Jar, indexes: &[usize]) -> Result<Findings> {
        if indexes.len() < FEWEST_CACHED_ENTRIES {
            return Ok(self.read_entries(jar, indexes)?.0);
        }
        let mut from_all = None;
        let telling = runtimes::bytes(&Key::new(Digest::default().add("scan").add(jar.digest()?)), || {
            let (findings, telling) = self.read_entries(jar, indexes)?;
            from_all = Some(findings);
            Ok(serde_json::to_vec(&telling)?)
        })?;
        match from_all {
            Some(findings) => Ok(findings),
            None => Ok(self.read_entries(jar, &serde_json::from_slice::<Vec<usize>>(&telling)?)?.0),
        }
    }

    /// Also returns the indexes of the entries that added to the findings, or gave cause for a warning.
    fn read_entries(&self, jar: &Jar, indexes: &[usize]) -> Result<(Findings, Vec<usize>)> {
        let read_run = |indexes: &[usize]| {
            let mut reader = jar.reader();
            let mut findings = Findings::default();
            let mut telling = Vec::new();
            for &index in indexes {
                let entry = jar.entry(index)?;
                let name = String::from_utf8_lossy(entry.name_raw());
                let is_news = findings.add_content(&jar.name, &name, reader.read(index)?, self.interests);
                if is_news || reader.has_warned {
                    telling.push(index);
                }
            }
            Ok((findings, telling))
        };
        indexes.par_chunks(ENTRIES_PER_TASK).map(read_run).try_reduce(Default::default, |earlier, later| {
            Ok((earlier.0.merged(later.0), [earlier.1, later.1].concat()))
        })
    }
}

fn merge_all(findings: impl ParallelIterator<Item = Result<Findings>>) -> Result<Findings> {
    findings.try_reduce(Findings::default, |earlier, later| Ok(earlier.merged(later)))
}
