//! Follows `Class-Path` through every jar, in Java's order, and gives each jar its place in `lib/`.
//!
//! A jar keeps the place that a manifest names wherever that lies within `lib/`, so that the
//! manifest, and with it the jar, can ship unchanged.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rayon::prelude::*;
use serde::Serialize;

use super::loose_files::{LooseFiles, Origin};
use super::scan::{Scan, Scanner};
use crate::error::{Hint, fail};
use crate::jar::Jar;
use crate::names;
use crate::tree::{self, Content, Tree};
use crate::ui;
use rpack_java_files::manifest::Manifest;

const URL_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A jar or a class folder of the app.
pub struct Code {
    pub source: PathBuf,
    /// From the app's home.
    pub path: String,
    pub scan: Arc<Scan>,
}

/// A folder that lies outside the app's own, and ships only because a `Class-Path` names it.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct OutsideFolder {
    pub source: String,
    /// From the app's home.
    pub path: String,
    pub files: usize,
}

pub struct ClassPath<'a> {
    scanner: &'a mut Scanner,
    pub loose_files: LooseFiles<'a>,
    pub outside_folders: Vec<OutsideFolder>,
    /// In the order in which Java searches them.
    pub code: Vec<Code>,
    /// Places that a manifest names and that stay empty.
    pub gaps: Vec<String>,
    pub files: Tree,
    /// Jars, by their index in `code`, whose manifest gets another `Class-Path`.
    rewrites: Vec<(usize, String)>,
    /// By real path.
    places: HashMap<PathBuf, String>,
    /// In lower case, for the file systems that ignore it.
    taken: HashSet<String>,
    visited: HashSet<String>,
    missing: Vec<String>,
}

impl<'a> ClassPath<'a> {
    pub fn new(scanner: &'a mut Scanner, loose_files: LooseFiles<'a>) -> Self {
        Self {
            scanner,
            loose_files,
            outside_folders: Vec::new(),
            code: Vec::new(),
            gaps: Vec::new(),
            files: Tree::default(),
            rewrites: Vec::new(),
            places: HashMap::new(),
            taken: HashSet::new(),
            visited: HashSet::new(),
            missing: Vec::new(),
        }
    }

    /// Adds these in `folder`, and returns their places. Those that are in the app already are left out.
    pub fn add(&mut self, sources: &[PathBuf], folder: &str, follow_manifests: bool) -> Result<Vec<String>> {
        let real =
            |source: &PathBuf| dunce::canonicalize(source).with_context(|| format!("cannot read {}", source.display()));
        let real_paths: Vec<PathBuf> =
            sources.iter().map(real).collect::<Result<_>>().hint("check the path, or build the app first")?;
        let mut added = Vec::new();
        for ((source, real), scan) in sources.iter().zip(&real_paths).zip(self.scanner.scan_all(&real_paths)) {
            if self.places.contains_key(real) {
                continue;
            }
            let path = self.free_place(folder, if source.file_name().is_some() { source } else { real })?;
            self.places.insert(real.clone(), path.clone());
            added.push(path.clone());
            // Java resolves the links of what it is given, but not of what manifests name.
            let mut pending = vec![Code { source: real.clone(), path, scan: scan? }];
            while let Some(code) = pending.pop() {
                if !self.visited.insert(code.path.clone()) {
                    continue;
                }
                if code.source.is_dir() {
                    let is_given = code.source == *real;
                    self.add_folder(code, is_given, &real_paths[0])?;
                } else {
                    pending.extend(self.visit(code, follow_manifests)?.into_iter().rev());
                }
            }
        }
        if let Some(first) = self.missing.first() {
            let others = if self.missing.len() > 1 {
                format!(" ({} entries in all)", self.missing.len())
            } else {
                String::new()
            };
            ui::warn(format_args!("{first}{others}. Java skips such entries, and so does rpack."));
            self.missing.clear();
        }
        Ok(added)
    }

    /// Adds the jars that need a new manifest to `files`.
    pub fn rewrite_manifests(&mut self) -> Result<()> {
        let code = &self.code;
        let rewrite = |(jar_index, class_path): &(usize, String)| {
            let jar = Jar::open(&code[*jar_index].source)?;
            let index = jar.manifest_index().unwrap_or_default();
            let manifest = Manifest::replace(jar.reader().read(index)?, "Class-Path", class_path);
            Ok((&code[*jar_index].path, jar.with_entries(&[(index, manifest)].into())?))
        };
        for (path, bytes) in self.rewrites.par_iter().with_max_len(1).map(rewrite).collect::<Result<Vec<_>>>()? {
            self.files.put(path, bytes);
        }
        Ok(())
    }

    fn free_place(&mut self, folder: &str, source: &Path) -> Result<String> {
        let name = tree::portable(Path::new(source.file_name().unwrap_or("classes".as_ref())))?;
        let name = names::readable_by_java(&name).replace(';', "_");
        // A jar keeps its name, from which Java may derive its module's.
        let mut places =
            [format!("{folder}/{name}")].into_iter().chain((2..).map(|number| format!("{folder}/{number}/{name}")));
        Ok(places.find(|place| self.taken.insert(place.to_lowercase())).unwrap_or_default())
    }

    /// The folder of `first`, which is the main jar if there is one, counts as the app's own.
    fn add_folder(&mut self, code: Code, is_given: bool, first: &Path) -> Result<()> {
        let real = dunce::canonicalize(&code.source)?;
        let origin = if is_given {
            Origin::Option
        } else if real.starts_with(first.with_file_name("")) {
            Origin::ManifestWithin(first)
        } else {
            Origin::ManifestOutside
        };
        let files = self.loose_files.read(&real, &code.path, origin)?;
        if matches!(origin, Origin::ManifestOutside) {
            let source = real.display().to_string();
            self.outside_folders.push(OutsideFolder { source, path: code.path.clone(), files: files.files.len() });
        }
        self.files.graft("", files)?;
        self.code.push(code);
        Ok(())
    }

    /// Ships the jar `code`, and returns what its manifest names.
    fn visit(&mut self, code: Code, follow_manifest: bool) -> Result<Vec<Code>> {
        let class_path = code.scan.manifest.get("Class-Path").filter(|_| follow_manifest).unwrap_or_default();
        let (mut named, mut entries) = (Vec::new(), Vec::new());
        for entry in class_path.split_ascii_whitespace() {
            entries.extend(self.place_entry(&code, entry, &mut named)?);
        }

        if entries.iter().eq(class_path.split_ascii_whitespace()) {
            self.files.put(&code.path, Content::from_disk(&code.source)?);
        } else if code.scan.is_signed {
            fail!("{} is signed, and its Class-Path leads out of the app: {class_path}", code.source.display();
                  "rewriting the manifest would break the signature; \
                   sign a jar whose Class-Path is relative and stays below its folder");
        } else {
            self.rewrites.push((self.code.len(), entries.join(" ")));
        }
        self.code.push(code);

        let real_paths = named.iter().map(|(source, _)| dunce::canonicalize(source)).collect::<Result<Vec<_>, _>>()?;
        let scans = self.scanner.scan_all(&real_paths);
        named.into_iter().zip(scans).map(|((source, path), scan)| Ok(Code { source, path, scan: scan? })).collect()
    }

    /// Returns the entry as the shipped manifest must have it, or nothing if it must go.
    fn place_entry(&mut self, jar: &Code, entry: &str, named: &mut Vec<(PathBuf, String)>) -> Result<Option<String>> {
        let Some(url_path) = local_path(entry) else { return Ok(Some(entry.to_owned())) };
        let folder = tree::parent(&jar.path);
        let is_relative = !Path::new(&url_path).has_root();
        let own_place = tree::normalize(&format!("{folder}/{url_path}"))
            .filter(|place| is_relative && (place == "lib" || place.starts_with("lib/")));
        let source = without_dots(&jar.source.with_file_name("").join(&url_path));
        // Java takes an entry for a folder only if it is written as one.
        let is_folder = matches!(tree::file_name(&url_path), "" | "." | "..");
        let real = dunce::canonicalize(&source).ok().filter(|real| real.is_dir() == is_folder);

        let holds_the_jar = is_folder && jar.source.starts_with(&source);
        let Some(real) = real.filter(|_| !holds_the_jar) else {
            if holds_the_jar {
                ui::note(format_args!(
                    "the Class-Path of {} names `{entry}`, the jar's own folder, which is not copied; \
                                       --include ships files from it",
                    jar.source.display()
                ));
            } else {
                self.missing
                    .push(format!("the Class-Path of {} names `{entry}`, which does not exist", jar.source.display()));
            }
            let stays_empty = own_place
                .filter(|place| holds_the_jar || self.taken.insert(place.to_lowercase()) || self.gaps.contains(place));
            self.gaps.extend(stays_empty.clone().filter(|_| !holds_the_jar));
            return Ok(stays_empty.map(|_| entry.to_owned()));
        };

        let claimed = own_place.clone().filter(|place| place != "lib" && self.taken.insert(place.to_lowercase()));
        let place = match (claimed, self.places.get(&real)) {
            // A second name for a jar that Java has already searched.
            (Some(claimed), Some(first)) if self.visited.contains(first) => {
                self.gaps.push(claimed);
                return Ok(Some(entry.to_owned()));
            }
            (Some(claimed), _) => claimed,
            (None, Some(first)) => first.clone(),
            (None, None) => self.free_place("lib", &source)?,
        };
        self.places.entry(real).or_insert_with(|| place.clone());
        named.push((source, place.clone()));
        if own_place.as_ref() == Some(&place) {
            return Ok(Some(entry.to_owned()));
        }
        let relative =
            "../".repeat(folder.matches('/').count()) + &place["lib/".len()..] + if is_folder { "/" } else { "" };
        Ok(Some(utf8_percent_encode(&relative, URL_PATH).to_string()))
    }
}

/// An entry is a URL. Java ignores all but relative ones and `file:`.
fn local_path(entry: &str) -> Option<String> {
    let path = match entry.split_once(':').filter(|(scheme, _)| !scheme.contains('/')) {
        None => entry,
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => {
            rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest)
        }
        Some(_) => return None,
    };
    let has_drive = cfg!(windows) && path.starts_with('/') && path.get(2..3) == Some(":");
    Some(percent_decode_str(&path[usize::from(has_drive)..]).decode_utf8_lossy().into_owned())
}

/// As in a URL, `..` drops the part before it even if that is a link.
fn without_dots(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(result.pop()),
            part => result.push(part),
        }
    }
    result
}
