//! Reads each jar or class folder once, in parallel, whatever the targets and their Java versions.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use rpack_java_files::jar::{MAX_ENTRY_BYTES, is_signature};

use super::mentions::{Mentions, Place, Words, is_jdk_name};
use crate::error::fail;
use crate::jar::Jar;
use crate::tree::{self, Tree};
use rpack_java_files::class_file::ClassFile;
use rpack_java_files::class_file::ModuleInfo;
use rpack_java_files::manifest::Manifest;

pub const MAX_NESTING: usize = 8;
/// The classes and inner jars of a jar may unpack to this, plus [`MAX_EXPANSION`] times its size.
pub const BASE_ALLOWANCE: u64 = 512 << 20;
pub const MAX_EXPANSION: u64 = 50;
const ENTRIES_PER_TASK: usize = 1500;

pub const JAR_EXTENSIONS: [&str; 3] = ["jar", "war", "ear"];
pub const NATIVE_EXTENSIONS: [&str; 4] = ["so", "dll", "dylib", "jnilib"];
const SERVICES: &str = "META-INF/services/";

/// What the module rules ask to have noted, beside the names of JDK classes.
pub struct Interests {
    pub words: Words,
    /// Entries whose mere presence matters.
    pub markers: Vec<&'static str>,
}

/// Of a jar with the jars inside it, or of several jars.
#[derive(Default, Clone)]
pub struct Findings {
    /// By the Java release from which the classes count: 0, or that of a multi-release folder.
    pub mentions: BTreeMap<u32, Mentions>,
    pub newest_class: Option<(u32, Place)>,
    pub markers: BTreeMap<&'static str, Place>,
    /// Packages like the JDK's in which the app has classes of its own.
    pub own_packages: BTreeSet<String>,
    pub native_libraries: Vec<Place>,
    /// Each `pom.properties`, as `group:artifact:version`.
    pub maven_artifacts: BTreeSet<String>,
    pub signed_jar: Option<Arc<str>>,
}

pub struct Scan {
    pub manifest: Manifest,
    pub module: Option<ModuleInfo>,
    pub is_signed: bool,
    pub findings: Findings,
}

pub struct Scanner {
    interests: Interests,
    done: HashMap<PathBuf, Arc<Scan>>,
}

impl Scanner {
    pub fn new(interests: Interests) -> Self {
        Self { interests, done: HashMap::new() }
    }

    /// Paths that were scanned before are not read again.
    pub fn scan_all(&mut self, paths: &[PathBuf]) -> Vec<Result<Arc<Scan>>> {
        let scan = |path: &PathBuf| match self.done.get(path) {
            Some(known) => Ok(known.clone()),
            None if path.is_dir() => scan_folder(path, &self.interests).map(Arc::new),
            None => scan_file(path, &self.interests).map(Arc::new),
        };
        let scans: Vec<_> = paths.par_iter().map(scan).collect();
        self.done.extend(
            paths.iter().zip(&scans).filter_map(|(path, scan)| Some((path.clone(), scan.as_ref().ok()?.clone()))),
        );
        scans
    }
}

fn scan_file(path: &Path, interests: &Interests) -> Result<Scan> {
    let jar = Jar::open(path)?;
    if jar.is_zip64_after_a_prefix() {
        fail!("Java cannot open {}: it is a Zip64 file with something in front of it", jar.name;
              "build it with no launch script, or correct its offsets with `zip -A`");
    }
    let allowance = AtomicU64::new(BASE_ALLOWANCE.saturating_add(jar.size().saturating_mul(MAX_EXPANSION)));
    let findings = scan_jar(&jar, interests, &allowance, 0)?;
    let descriptor =
        jar.names().position(is_module_descriptor).map(|index| jar.reader().read(index).map(ModuleInfo::parse));
    Ok(Scan {
        manifest: jar.manifest()?,
        module: descriptor.transpose()?.flatten(),
        is_signed: jar.is_signed(),
        findings,
    })
}

pub fn is_module_descriptor(name: &[u8]) -> bool {
    name.ends_with(b"module-info.class") && split_release(&String::from_utf8_lossy(name)).1 == "module-info.class"
}

fn scan_folder(folder: &Path, interests: &Interests) -> Result<Scan> {
    let name: Arc<str> = folder.display().to_string().into();
    let files = Tree::from_disk(folder, "", |_| false)?.files;
    let scan = |(path, file): (&String, &tree::File)| {
        let mut findings = Findings::default();
        if is_read(path) && file.content.size() <= MAX_ENTRY_BYTES {
            findings.add_contents(&name, path, &file.content.bytes()?, interests);
        }
        findings.add_name(&name, path, interests);
        anyhow::Ok(findings)
    };
    let findings = files.par_iter().map(scan).try_reduce(Findings::default, |a, b| Ok(a.merged(b)))?;
    let descriptor = files.get("module-info.class").map(|file| file.content.bytes()).transpose()?;
    Ok(Scan {
        manifest: Manifest::default(),
        module: descriptor.and_then(|bytes| ModuleInfo::parse(&bytes)),
        is_signed: false,
        findings,
    })
}

fn scan_jar(jar: &Jar, interests: &Interests, allowance: &AtomicU64, depth: usize) -> Result<Findings> {
    if depth > MAX_NESTING {
        fail!("{} is nested deeper than the limit of {MAX_NESTING} jars", jar.name;
              "no real app is built so: check where the jar came from");
    }
    let mut by_name = Findings::default();
    let (mut to_read, mut inner_jars, mut bytes) = (Vec::new(), Vec::new(), 0u64);
    for (index, name) in jar.names().enumerate() {
        let name = String::from_utf8_lossy(name);
        by_name.add_name(&jar.name, &name, interests);
        if is_read(&name) {
            to_read.push(index);
        } else if tree::has_extension(&name, &JAR_EXTENSIONS) {
            inner_jars.push(index);
        } else {
            continue;
        }
        let entry = jar.entry(index)?;
        bytes = bytes.saturating_add(entry.size().max(entry.compressed_size()));
    }
    if allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)).is_err() {
        fail!("{} unpacks to more than the limit of {} MiB plus {MAX_EXPANSION} times the jar's size",
              jar.name, BASE_ALLOWANCE >> 20;
              "no real app expands that much: check where the jar came from");
    }

    let from_entries = to_read.par_chunks(ENTRIES_PER_TASK).map(|indexes| {
        let (mut reader, mut findings) = (jar.reader(), Findings::default());
        for &index in indexes {
            let entry = jar.entry(index)?;
            findings.add_contents(
                &jar.name,
                &String::from_utf8_lossy(entry.name_raw()),
                reader.read(index)?,
                interests,
            );
        }
        Ok(findings)
    });
    let from_inner_jars = inner_jars.par_iter().map(|&index| match jar.inner(index)? {
        Some(inner) => scan_jar(&inner, interests, allowance, depth + 1),
        None => Ok(Findings::default()),
    });
    Ok(by_name.merged(from_entries.chain(from_inner_jars).try_reduce(Findings::default, |a, b| Ok(a.merged(b)))?))
}

fn is_read(name: &str) -> bool {
    name.ends_with(".class")
        || service_of(name).is_some()
        || (name.starts_with("META-INF/maven/") && name.ends_with("/pom.properties"))
}

fn service_of(name: &str) -> Option<&str> {
    without_archive_folder(name).strip_prefix(SERVICES).filter(|service| !service.is_empty() && !service.contains('/'))
}

/// Spring Boot and web archives keep the app's own classes in a folder.
fn without_archive_folder(name: &str) -> &str {
    name.strip_prefix("BOOT-INF/classes/").or_else(|| name.strip_prefix("WEB-INF/classes/")).unwrap_or(name)
}

fn split_release(name: &str) -> (u32, &str) {
    let versioned = name.strip_prefix("META-INF/versions/").and_then(|rest| rest.split_once('/'));
    versioned.and_then(|(release, rest)| Some((release.parse().ok()?, rest))).unwrap_or((0, name))
}

impl Findings {
    fn add_name(&mut self, jar: &Arc<str>, name: &str, interests: &Interests) {
        let place = || Place { jar: jar.clone(), entry: name.into() };
        let plain = without_archive_folder(name);
        if let Some(marker) = interests.markers.iter().find(|&&marker| marker == plain) {
            self.markers.entry(marker).or_insert_with(place);
        }
        if name.ends_with(".class") {
            if is_jdk_name(plain.as_bytes()) && !self.own_packages.contains(tree::parent(plain)) {
                self.own_packages.insert(tree::parent(plain).to_owned());
            }
        } else if tree::has_extension(name, &NATIVE_EXTENSIONS) {
            self.native_libraries.push(place());
        } else if is_signature(name.as_bytes()) {
            self.signed_jar = Some(jar.clone());
        }
    }

    fn add_contents(&mut self, jar: &Arc<str>, name: &str, bytes: &[u8], interests: &Interests) {
        let made = OnceCell::new();
        let place = || made.get_or_init(|| Place { jar: jar.clone(), entry: name.into() }).clone();
        let (release, plain) = split_release(name);
        if let Some(service) = service_of(name) {
            let mentions = self.mentions.entry(0).or_default();
            let providers =
                bytes.split(|byte| b"\r\n".contains(byte)).flat_map(|line| line.split(|&byte| byte == b'#').next());
            for class in providers.map(<[u8]>::trim_ascii).chain([service.as_bytes()]) {
                mentions.add_dotted(class, &place);
            }
        } else if !name.ends_with(".class") {
            let text = String::from_utf8_lossy(bytes);
            let property =
                |key: &str| text.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.trim()));
            let coordinates: Option<Vec<&str>> =
                ["groupId", "artifactId", "version"].into_iter().map(property).collect();
            self.maven_artifacts.extend(coordinates.map(|parts| parts.join(":")));
        } else if plain != "module-info.class"
            && let Some(class) = ClassFile::parse(bytes)
        {
            self.mentions.entry(release).or_default().add_class(bytes, &class, &interests.words, &place);
            if release == 0 && self.newest_class.as_ref().is_none_or(|(java, _)| class.java > *java) {
                self.newest_class = Some((class.java, place()));
            }
        }
    }

    /// Of two places the earlier stays, so the result does not depend on how work was shared out.
    pub fn merged(mut self, later: Self) -> Self {
        for (release, mentions) in later.mentions {
            match self.mentions.get_mut(&release) {
                Some(present) => present.merge(mentions),
                None => drop(self.mentions.insert(release, mentions)),
            }
        }
        let java = |class: &Option<(u32, Place)>| class.as_ref().map(|(java, _)| *java);
        if java(&later.newest_class) > java(&self.newest_class) {
            self.newest_class = later.newest_class;
        }
        for (marker, place) in later.markers {
            self.markers.entry(marker).or_insert(place);
        }
        self.own_packages.extend(later.own_packages);
        self.native_libraries.extend(later.native_libraries);
        self.maven_artifacts.extend(later.maven_artifacts);
        self.signed_jar = self.signed_jar.or(later.signed_jar);
        self
    }

    /// What the classes that this Java release would load name.
    pub fn mentions_for(&self, java: u32) -> Mentions {
        self.mentions.range(..=java).fold(Mentions::default(), |mut all, (_, more)| {
            all.merge(more.clone());
            all
        })
    }
}
