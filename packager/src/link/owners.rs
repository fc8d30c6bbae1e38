//! Finds the modules that need each of a JDK's files.
//!
//! The table of known files is asked first. For what is left, so are the JDK's own records and the modules' classes.
//! Last, a library is needed wherever one that links to it is. A file that none of these claims is no part of the JDK.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;
use rpack_contract::app::layout::original_name;
use rpack_java_files::class_file::tag;
use walkdir::{DirEntry, WalkDir};

use super::known_files::{self, BASE, Kind, library_name};
use crate::jdk::{Jdk, Module, binary, records};
use crate::modules::Selection;
use crate::tree::{self, Content};

/// The folders that a runtime has. A JDK's others hold headers, jmods, manuals and demos.
const RUNTIME_FOLDERS: [&str; 4] = ["bin", "conf", "legal", "lib"];
/// The names of the platform's own modules begin with these. All others are a vendor's.
const PLATFORM_PREFIXES: [&str; 3] = ["java.", "jdk.", "javafx."];
/// A class that loads a native library calls one of these methods.
const LOADING_METHODS: [&str; 3] = ["loadLibrary", "libraryLookup", "mapLibraryName"];

/// The files of a JDK, by their paths from its top.
#[derive(Default)]
pub struct JdkFiles {
    pub owned: BTreeMap<String, OwnedFile>,
    /// Key stores, password files and backups, which never ship.
    pub private: BTreeSet<String>,
    pub unknown: BTreeMap<String, Content>,
}

pub struct OwnedFile {
    pub content: Content,
    /// The file ships with any one of these modules.
    modules: BTreeSet<String>,
}

impl OwnedFile {
    /// Returns the first of its modules that the runtime has. Java 8 has no selection, and ships whole.
    pub fn module_in(&self, selection: &Selection) -> Option<&str> {
        if selection.is_empty() {
            return Some(BASE);
        }
        self.modules.iter().map(String::as_str).find(|module| selection.contains_key(*module))
    }
}

impl JdkFiles {
    pub fn of(jdk: &Jdk, selection: &Selection) -> Result<Self> {
        let mut files = Self::by_table(jdk)?;
        files.restore_original_commands(jdk);
        if !files.unknown.is_empty() && jdk.has_modules() {
            files.claim_by_records(jdk);
            files.claim_by_classes(jdk, selection)?;
        }
        files.claim_by_links()?;
        Ok(files)
    }

    fn by_table(jdk: &Jdk) -> Result<Self> {
        let mut files = Self::default();
        let walk = WalkDir::new(&jdk.java_home.path).follow_links(true).into_iter().filter_entry(may_be_in_a_runtime);
        // Errors are passed over, since distributions leave links to packages that are not installed.
        for entry in walk.flatten().filter(|entry| entry.file_type().is_file()) {
            let relative = entry.path().strip_prefix(&jdk.java_home.path)?;
            let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
            let path = parts.join("/");
            match known_files::kind(jdk, &path) {
                Kind::Unused => {}
                Kind::Private => {
                    files.private.insert(path);
                }
                Kind::Unknown => {
                    files.unknown.insert(path, Content::from_disk(entry.path())?);
                }
                Kind::Of(module) => {
                    let content = Content::from_disk(entry.path())?;
                    files.owned.insert(path, OwnedFile { content, modules: [module.to_owned()].into() });
                }
            }
        }
        Ok(files)
    }

    /// The runtime of a packed app may have a launcher in the place of a command, which is no use without the original.
    fn restore_original_commands(&mut self, jdk: &Jdk) {
        let path_of = |name: &str| format!("bin/{}", jdk.java_home.target.os().executable(name));
        for command in ["java", "javaw"] {
            if let Some(file) = self.owned.get_mut(&path_of(command))
                && let Some(original) = self.unknown.remove(&path_of(&original_name(command)))
            {
                file.content = original;
            }
        }
    }

    /// Returns the modules that own a file, for the caller to add to. An unknown file becomes an owned one.
    fn claim(&mut self, path: &str) -> Option<&mut BTreeSet<String>> {
        if let Some(content) = self.unknown.remove(path) {
            self.owned.insert(path.to_owned(), OwnedFile { content, modules: BTreeSet::new() });
        }
        self.owned.get_mut(path).map(|file| &mut file.modules)
    }

    fn claim_by_records(&mut self, jdk: &Jdk) {
        for file in records::files_of_modules(jdk) {
            if self.unknown.contains_key(&file.path)
                && let Some(owners) = self.claim(&file.path)
            {
                owners.insert(file.module);
            }
        }
    }

    /// A JDK that jlink made has no records, but a module's classes name the files that they load.
    fn claim_by_classes(&mut self, jdk: &Jdk, selection: &Selection) -> Result<()> {
        let unknown: Vec<String> = self.unknown.keys().cloned().collect();
        let search = |module| named_in_classes(jdk, module, candidates_for(module, selection, &unknown));
        let named: Vec<Vec<&str>> = jdk.modules.par_iter().map(|(_, module)| search(module)).collect::<Result<_>>()?;
        for (module, paths) in jdk.modules.keys().zip(named) {
            for path in paths {
                if let Some(owners) = self.claim(path) {
                    owners.insert(module.clone());
                }
            }
        }
        Ok(())
    }

    /// Gives each library to the modules of the binaries that link to it.
    fn claim_by_links(&mut self) -> Result<()> {
        let paths_by_name = self.paths_by_lower_case_name();
        let mut pending: Vec<String> = self.owned.keys().filter(|path| is_binary(path)).cloned().collect();
        while let Some(path) = pending.pop() {
            let modules = self.owned[&path].modules.clone();
            for library in self.owned[&path].content.inspect(binary::linked_libraries)? {
                let Some(library_path) = paths_by_name.get(&tree::file_name(&library).to_lowercase()) else { continue };
                let Some(owners) = self.claim(library_path) else { continue };
                // What java.base has is in every runtime already.
                if !owners.contains(BASE) && !owners.is_superset(&modules) {
                    owners.extend(modules.iter().cloned());
                    pending.push(library_path.clone());
                }
            }
        }
        Ok(())
    }

    /// Of two files with one name, an owned one is preferred, and then the one that lies nearer to the top.
    fn paths_by_lower_case_name(&self) -> BTreeMap<String, String> {
        let mut paths: Vec<&String> = self.owned.keys().chain(self.unknown.keys()).collect();
        paths.sort_by_key(|path| (self.unknown.contains_key(*path), path.matches('/').count()));
        let mut by_name = BTreeMap::new();
        for path in paths {
            by_name.entry(tree::file_name(path).to_lowercase()).or_insert_with(|| path.clone());
        }
        by_name
    }
}

fn may_be_in_a_runtime(entry: &DirEntry) -> bool {
    let is_top_folder = entry.depth() == 1 && entry.file_type().is_dir();
    !is_top_folder || RUNTIME_FOLDERS.iter().any(|folder| entry.file_name() == *folder)
}

fn is_library(path: &str) -> bool {
    library_name(tree::file_name(path)).is_some()
}

fn is_binary(path: &str) -> bool {
    is_library(path) || path.starts_with("bin/")
}

/// Returns those of the unknown files that this module's classes are searched for.
fn candidates_for<'a>(module: &Module, selection: &Selection, unknown: &'a [String]) -> Vec<&'a str> {
    let name = &module.info.name;
    let unknown = unknown.iter().map(String::as_str);
    if !PLATFORM_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        unknown.collect()
    } else if selection.contains_key(name) {
        // The platform's classes also name files that only an administrator makes, such as krb5.conf.
        unknown.filter(|path| is_library(path)).collect()
    } else {
        Vec::new()
    }
}

/// Returns those of `paths` that a class of the module names.
fn named_in_classes<'a>(jdk: &Jdk, module: &Module, mut paths: Vec<&'a str>) -> Result<Vec<&'a str>> {
    let mut named = Vec::new();
    for resource in module.resources.iter().filter(|resource| resource.path.ends_with(".class")) {
        if paths.is_empty() {
            break;
        }
        let class = jdk.read(resource)?;
        named.extend(paths.extract_if(.., |path| names_file(&class, path)));
    }
    jdk.free_memory(module.resources.iter());
    Ok(named)
}

fn names_file(class: &[u8], path: &str) -> bool {
    let contains = |text: &str| memmem::find(class, text.as_bytes()).is_some();
    let file = tree::file_name(path);
    match library_name(file) {
        Some(library) => has_text_constant(class, library) && LOADING_METHODS.into_iter().any(contains),
        None => has_text_constant(class, file) || contains(path),
    }
}

/// Searches for the bytes of the constant, so that the class need not be parsed.
fn has_text_constant(class: &[u8], text: &str) -> bool {
    let length = (text.len() as u16).to_be_bytes();
    let constant = [&[tag::UTF8][..], &length, text.as_bytes()].concat();
    memmem::find(class, &constant).is_some()
}
