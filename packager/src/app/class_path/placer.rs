//! Walks the class path and the module path, and places what it meets in the app's tree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rpack_contract::app::layout::LIB_DIR;
use rpack_java_files::manifest::CLASS_PATH;
use serde::Serialize;

use super::places::{OwnLayout, Places};
use super::reference::Reference;
use crate::app::code::Code;
use crate::app::copies::Copies;
use crate::app::loose_files::{LooseFiles, Origin};
use crate::app::scan::Scanner;
use crate::error::{Hint, fail};
use crate::jar::Jar;
use crate::tree::{Content, Tree};
use crate::ui;

/// The jars and class folders that Java would be given on this machine.
pub struct SearchPaths<'a> {
    /// What lies in this distribution keeps its place there, and ships with it.
    pub own_layout: Option<OwnLayout<'a>>,
    pub class_path: Vec<PathBuf>,
    pub module_path: Vec<PathBuf>,
}

/// The app's code as it ships.
#[derive(Default)]
pub struct PlacedCode {
    /// This is in the order in which Java searches it.
    pub code: Vec<Code>,
    /// The places of what was given on the class path, without what only manifests name.
    pub class_path: Vec<String>,
    pub module_path: Vec<String>,
    /// A manifest names these places, but nothing ships there.
    pub empty_places: Vec<String>,
    /// The places of the libraries that are likely to change with each build of the app.
    pub changing_code: Vec<String>,
    pub outside_folders: Vec<OutsideFolder>,
    pub files: Tree,
    pub copies: Copies,
}

/// A folder that lies outside the app's own, and ships only because a `Class-Path` names it.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct OutsideFolder {
    pub source: String,
    /// Where it lies in the packed app, from the app home.
    pub path: String,
    /// How many of its files ship.
    pub files: usize,
}

/// Places and scans all code on the two paths, and all that the manifests on the class path lead to.
///
/// `unpacked` is the class path of a Spring Boot jar, which has its places already and stands for the one in `paths`.
pub fn place(
    paths: &SearchPaths<'_>,
    unpacked: Option<PlacedCode>,
    scanner: &mut Scanner,
    loose_files: &mut LooseFiles<'_>,
) -> Result<PlacedCode> {
    let mut placer = Placer {
        scanner,
        loose_files,
        own_layout: paths.own_layout,
        placed: PlacedCode::default(),
        places: Places::default(),
        searched: HashSet::new(),
        rewrites: Vec::new(),
        missing: Vec::new(),
    };
    match unpacked {
        Some(unpacked) => placer.placed = unpacked,
        None => placer.placed.class_path = placer.add_path(&paths.class_path, PathKind::ClassPath)?,
    }
    placer.warn_of_missing();
    placer.placed.module_path = placer.add_path(&paths.module_path, PathKind::ModulePath)?;
    placer.finish()
}

#[derive(Clone, Copy)]
enum PathKind {
    ClassPath,
    ModulePath,
}

impl PathKind {
    fn folder(self) -> String {
        match self {
            Self::ClassPath => LIB_DIR.to_owned(),
            Self::ModulePath => format!("{LIB_DIR}/modules"),
        }
    }
}

struct Placer<'a, 'b> {
    scanner: &'a mut Scanner,
    loose_files: &'a mut LooseFiles<'b>,
    own_layout: Option<OwnLayout<'a>>,
    placed: PlacedCode,
    places: Places,
    /// The places of the code that Java's search has come to by now.
    searched: HashSet<String>,
    rewrites: Vec<Rewrite>,
    /// There is a message for each URL that leads nowhere.
    missing: Vec<String>,
}

/// A jar that ships with another `Class-Path`.
struct Rewrite {
    source: PathBuf,
    place: String,
    class_path: String,
}

/// What becomes of one URL in a `Class-Path`.
enum Outcome {
    /// The URL stays as it is, and nothing ships for it.
    Keep,
    /// The URL is taken out, since in the packed app it could lead to something else.
    Remove,
    /// What the URL leads to ships, and the manifest must name it as `url`.
    Ship { url: String, dependency: Dependency },
}

/// A jar or class folder that a manifest names. It has its place, but has not been scanned.
struct Dependency {
    source: PathBuf,
    real_path: PathBuf,
    place: String,
}

impl Placer<'_, '_> {
    /// Adds what was given on one path, and returns its places. What is in the app already is left out.
    fn add_path(&mut self, sources: &[PathBuf], kind: PathKind) -> Result<Vec<String>> {
        // Java resolves the links of what it is given, but not of what manifests name.
        let real_paths = sources.iter().map(|source| self.real_path(source)).collect::<Result<Vec<_>>>()?;
        let present: Vec<PathBuf> = real_paths.iter().flatten().cloned().collect();
        let mut scans = self.scanner.scan_all(&present).into_iter();
        let mut added = Vec::new();
        for (source, real) in sources.iter().zip(&real_paths) {
            let own_place = self.own_place(source);
            let Some(real) = real else {
                // A start script may name a folder that the app's user is to make.
                self.placed.empty_places.extend(own_place.clone());
                added.extend(own_place);
                continue;
            };
            let Some(scan) = scans.next() else { break };
            let place = match own_place {
                Some(place) => {
                    self.places.try_reserve(&place);
                    added.push(place.clone());
                    if self.searched.contains(&place) {
                        continue;
                    }
                    place
                }
                None if self.places.of(real).is_some() => continue,
                None => {
                    // A path such as `..` has no name of its own.
                    let named_after = if source.file_name().is_some() { source } else { real };
                    let place = self.places.reserve_in(&kind.folder(), named_after)?;
                    added.push(place.clone());
                    place
                }
            };
            self.places.assign(real, &place);
            self.searched.insert(place.clone());

            let code = Code { source: real.clone(), copy: None, path: place, scan: scan? };
            match kind {
                _ if real.is_dir() => self.add_folder(code, Origin::User)?,
                PathKind::ClassPath => self.add_jar_with_dependencies(code, &present[0])?,
                // Java ignores the `Class-Path` of a module.
                PathKind::ModulePath => self.add_unchanged_jar(code)?,
            }
        }
        Ok(added)
    }

    fn own_place(&self, source: &Path) -> Option<String> {
        self.own_layout?.place_of(source)
    }

    /// Returns `None` for a path in a distribution at which there is nothing.
    fn real_path(&self, source: &Path) -> Result<Option<PathBuf>> {
        if self.own_place(source).is_some() && !source.exists() {
            return Ok(None);
        }
        let real = dunce::canonicalize(source).with_context(|| format!("cannot read {}", source.display()));
        real.map(Some).hint("check the path, or build the app first")
    }

    /// Whether this code ships as part of a distribution.
    fn ships_already(&self, code: &Code) -> bool {
        self.own_place(&code.source).as_ref() == Some(&code.path)
    }

    /// Java searches what a manifest names right after that jar, so this goes depth first.
    ///
    /// `main_jar` is the start of the class path. The folder that it is in counts as the app's own.
    fn add_jar_with_dependencies(&mut self, jar: Code, main_jar: &Path) -> Result<()> {
        let mut pending = self.add_jar(jar)?;
        pending.reverse();
        while let Some(code) = pending.pop() {
            if !self.searched.insert(code.path.clone()) {
                continue;
            }
            if !code.source.is_dir() {
                pending.extend(self.add_jar(code)?.into_iter().rev());
            } else if dunce::canonicalize(&code.source)?.starts_with(main_jar.with_file_name("")) {
                self.add_folder(code, Origin::ManifestInside { main_jar })?;
            } else {
                self.add_folder(code, Origin::ManifestOutside)?;
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: Code, origin: Origin<'_>) -> Result<()> {
        if self.ships_already(&folder) {
            self.placed.code.push(folder);
            return Ok(());
        }
        let real = dunce::canonicalize(&folder.source)?;
        let tree = self.loose_files.read(&real, &folder.path, origin)?;
        if matches!(origin, Origin::ManifestOutside) {
            self.placed.outside_folders.push(OutsideFolder {
                source: real.display().to_string(),
                path: folder.path.clone(),
                files: tree.files.len(),
            });
        }
        self.placed.files.graft("", tree)?;
        self.placed.code.push(folder);
        Ok(())
    }

    /// Adds a jar of the class path, and returns the code that its manifest names.
    fn add_jar(&mut self, jar: Code) -> Result<Vec<Code>> {
        let class_path = jar.scan.manifest.get(CLASS_PATH).unwrap_or_default();
        let mut shipped_urls = Vec::new();
        let mut dependencies = Vec::new();
        for url in class_path.split_ascii_whitespace() {
            match self.follow(&jar, url)? {
                Outcome::Keep => shipped_urls.push(url.to_owned()),
                Outcome::Remove => {}
                Outcome::Ship { url, dependency } => {
                    shipped_urls.push(url);
                    dependencies.push(dependency);
                }
            }
        }

        if shipped_urls.iter().eq(class_path.split_ascii_whitespace()) {
            self.add_unchanged_jar(jar)?;
        } else if jar.scan.is_signed {
            fail!("{} is signed, and its Class-Path leads out of the app: {class_path}", jar.source.display();
                  "rewriting the manifest would break the signature; \
                   sign a jar whose Class-Path is relative and stays below its folder");
        } else {
            let class_path = shipped_urls.join(" ");
            self.rewrites.push(Rewrite { source: jar.source.clone(), place: jar.path.clone(), class_path });
            self.placed.code.push(jar);
        }
        self.scan(dependencies)
    }

    fn add_unchanged_jar(&mut self, jar: Code) -> Result<()> {
        if !self.ships_already(&jar) {
            self.placed.files.put(&jar.path, Content::from_disk(&jar.source)?);
        }
        self.placed.code.push(jar);
        Ok(())
    }

    fn scan(&mut self, dependencies: Vec<Dependency>) -> Result<Vec<Code>> {
        let real_paths: Vec<PathBuf> = dependencies.iter().map(|dependency| dependency.real_path.clone()).collect();
        let mut code = Vec::new();
        for (dependency, scan) in dependencies.into_iter().zip(self.scanner.scan_all(&real_paths)) {
            code.push(Code { source: dependency.source, copy: None, path: dependency.place, scan: scan? });
        }
        Ok(code)
    }

    /// Decides what becomes of one URL in the `Class-Path` of `jar`.
    fn follow(&mut self, jar: &Code, url: &str) -> Result<Outcome> {
        let code_folder = self.own_layout.map_or(LIB_DIR, |layout| layout.folder);
        let Some(reference) = Reference::resolve(jar, url, code_folder) else { return Ok(Outcome::Keep) };
        let jar_name = jar.source.display();
        let is_in_own_layout = reference.place.is_some() && self.own_place(&reference.source) == reference.place;
        if reference.is_folder_of(jar) && !is_in_own_layout {
            ui::note(format_args!(
                "the Class-Path of {jar_name} names `{url}`, the jar's own folder, which is not copied; \
                 --include ships files from it"
            ));
            return Ok(if reference.place.is_some() { Outcome::Keep } else { Outcome::Remove });
        }
        let Some(real_path) = reference.real_path() else {
            // A distribution's libraries name many optional jars, and lack them under its own script too.
            if !is_in_own_layout {
                self.missing.push(format!("the Class-Path of {jar_name} names `{url}`, which does not exist"));
            }
            return Ok(self.leave_empty(reference));
        };
        if is_in_own_layout && let Some(place) = reference.place {
            self.places.try_reserve(&place);
            let dependency = Dependency { source: reference.source, real_path, place };
            return Ok(Outcome::Ship { url: url.to_owned(), dependency });
        }
        self.place_dependency(jar, url, reference, real_path)
    }

    /// A URL that leads nowhere may stay only if it leads nowhere in the packed app too.
    fn leave_empty(&mut self, reference: Reference) -> Outcome {
        let Some(place) = reference.place else { return Outcome::Remove };
        if !self.placed.empty_places.contains(&place) && !self.places.try_reserve(&place) {
            return Outcome::Remove;
        }
        self.placed.empty_places.push(place);
        Outcome::Keep
    }

    /// A dependency gets the place that its URL names if that is free, else the place that it has, else a new one.
    fn place_dependency(&mut self, jar: &Code, url: &str, reference: Reference, real_path: PathBuf) -> Result<Outcome> {
        let earlier_place = self.places.of(&real_path).map(str::to_owned);
        let place = if let Some(named) = &reference.place
            && named != LIB_DIR
            && self.places.try_reserve(named)
        {
            // This is a second name for code that Java has already searched, so no second copy need ship.
            if earlier_place.is_some_and(|place| self.searched.contains(&place)) {
                self.placed.empty_places.push(named.clone());
                return Ok(Outcome::Keep);
            }
            named.clone()
        } else if let Some(place) = earlier_place {
            place
        } else {
            self.places.reserve_in(LIB_DIR, &reference.source)?
        };
        self.places.assign(&real_path, &place);

        let url = if reference.place.as_ref() == Some(&place) { url.to_owned() } else { reference.url_to(jar, &place) };
        Ok(Outcome::Ship { url, dependency: Dependency { source: reference.source, real_path, place } })
    }

    fn warn_of_missing(&self) {
        let Some(first) = self.missing.first() else { return };
        let total = match self.missing.len() {
            1 => String::new(),
            count => format!(" ({count} entries in all)"),
        };
        ui::warn(format_args!("{first}{total}. Java skips such entries, and so does rpack."));
    }

    /// Writes the jars that need a new manifest, all at once and in parallel.
    fn finish(mut self) -> Result<PlacedCode> {
        let jars = self.rewrites.par_iter().with_max_len(1).map(Rewrite::jar_bytes).collect::<Result<Vec<_>>>()?;
        for (rewrite, bytes) in self.rewrites.into_iter().zip(jars) {
            self.placed.files.put(rewrite.place, bytes);
        }
        Ok(self.placed)
    }
}

impl Rewrite {
    fn jar_bytes(&self) -> Result<Vec<u8>> {
        let jar = Jar::open(&self.source)?;
        jar.edited(jar.manifest_edit(&[(CLASS_PATH, &self.class_path)])?)
    }
}
