//! Finds the modules that need each of a JDK's files. The table of known files is asked first. For what
//! is left, so are the JDK's own records and the modules' classes. Last, a library is needed wherever
//! one that links to it is. A file that none of these claims is no part of the JDK.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::known_files::{self, BASE, Kind, library_name};
use crate::jdk::{Jdk, Module, binary, records};
use crate::modules::Selection;
use crate::tree::{self, Content};
use rpack_java_files::class_file::tag::UTF8;

/// The folders that a runtime has. A JDK's others hold headers, jmods, manuals and demos.
const RUNTIME_FOLDERS: [&str; 4] = ["bin", "conf", "legal", "lib"];
const PLATFORM_MODULES: [&str; 3] = ["java.", "jdk.", "javafx."];
const LOADING_METHODS: [&str; 3] = ["loadLibrary", "libraryLookup", "mapLibraryName"];

/// All paths are from the runtime's home.
#[derive(Default)]
pub struct JdkFiles {
    pub owned: BTreeMap<String, Owned>,
    /// Key stores, password files and backups.
    pub private: BTreeSet<String>,
    pub unknown: BTreeMap<String, Content>,
}

pub struct Owned {
    pub content: Content,
    /// The file ships with any one of these.
    pub modules: BTreeSet<String>,
}

impl JdkFiles {
    pub fn of(jdk: &Jdk, selection: &Selection) -> Result<Self> {
        let mut files = Self::by_table(jdk)?;
        if !files.unknown.is_empty() && jdk.feature() > 8 {
            for (path, module) in records::files_of_modules(jdk) {
                files.claim(&path, &module);
            }
            files.claim_by_classes(jdk, selection)?;
        }
        files.claim_by_links()?;
        Ok(files)
    }

    fn by_table(jdk: &Jdk) -> Result<Self> {
        let mut files = Self::default();
        let is_entered = |entry: &walkdir::DirEntry| {
            let is_top_folder = entry.depth() == 1 && entry.file_type().is_dir();
            !is_top_folder || RUNTIME_FOLDERS.iter().any(|folder| entry.file_name() == *folder)
        };
        // Errors are passed over, since distributions leave links to packages that are not installed.
        for entry in WalkDir::new(&jdk.home.path).follow_links(true).into_iter().filter_entry(is_entered).flatten() {
            if !entry.file_type().is_file() {
                continue;
            }
            let parts = entry.path().strip_prefix(&jdk.home.path)?.iter();
            let path = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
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
                    files.owned.insert(path, Owned { content, modules: [module.to_owned()].into() });
                }
            }
        }
        Ok(files)
    }

    /// Makes an unknown file the module's.
    fn claim(&mut self, path: &str, module: &str) {
        if let Some(content) = self.unknown.remove(path) {
            self.owned.insert(path.to_owned(), Owned { content, modules: [module.to_owned()].into() });
        }
    }

    /// A runtime that jlink made has no records, but a module's classes name the files that they load.
    fn claim_by_classes(&mut self, jdk: &Jdk, selection: &Selection) -> Result<()> {
        let unknown: Vec<String> = self.unknown.keys().cloned().collect();
        let named_by = |(name, module): (&String, &Module)| {
            let is_platform = PLATFORM_MODULES.iter().any(|start| name.starts_with(start));
            let mut candidates: Vec<&String> = unknown.iter().collect();
            if is_platform {
                // The platform's classes also name files that only an administrator makes, such as krb5.conf.
                candidates.retain(|path| selection.contains_key(name) && library_name(tree::file_name(path)).is_some());
            }
            Ok((name.clone(), named_in_classes(jdk, module, candidates)?))
        };
        let claims: Vec<_> = jdk.modules.par_iter().map(named_by).collect::<Result<_>>()?;
        for (module, paths) in claims {
            for path in paths {
                self.claim(path, &module);
                self.owned.entry(path.clone()).and_modify(|owned| owned.modules.extend([module.clone()]));
            }
        }
        Ok(())
    }

    fn claim_by_links(&mut self) -> Result<()> {
        // Of two files with one name, the known one that lies nearer to the top is meant.
        let mut paths: Vec<&String> = self.owned.keys().chain(self.unknown.keys()).collect();
        paths.sort_by_key(|path| (self.unknown.contains_key(*path), path.matches('/').count()));
        let by_name: BTreeMap<String, String> =
            paths.into_iter().rev().map(|path| (tree::file_name(path).to_lowercase(), path.clone())).collect();

        let is_binary = |path: &&String| library_name(tree::file_name(path)).is_some() || path.starts_with("bin/");
        let mut pending: Vec<String> = self.owned.keys().filter(is_binary).cloned().collect();
        while let Some(path) = pending.pop() {
            let modules = self.owned[&path].modules.clone();
            for library in self.owned[&path].content.inspect(binary::linked_libraries)? {
                let Some(needed) = by_name.get(&tree::file_name(&library).to_lowercase()) else { continue };
                if let Some(content) = self.unknown.remove(needed) {
                    self.owned.insert(needed.clone(), Owned { content, modules: BTreeSet::new() });
                }
                // What java.base has is in every runtime already.
                if let Some(owned) = self.owned.get_mut(needed)
                    && !owned.modules.contains(BASE)
                    && !owned.modules.is_superset(&modules)
                {
                    owned.modules.extend(modules.iter().cloned());
                    pending.push(needed.clone());
                }
            }
        }
        Ok(())
    }
}

impl Owned {
    /// The first of its modules that the runtime has. Java 8 has no selection, and ships whole.
    pub fn module_in(&self, selection: &Selection) -> Option<&str> {
        if selection.is_empty() {
            return Some(BASE);
        }
        self.modules.iter().map(String::as_str).find(|module| selection.contains_key(*module))
    }
}

/// Those of `paths` that a class of the module names.
fn named_in_classes<'a>(jdk: &Jdk, module: &Module, mut paths: Vec<&'a String>) -> Result<Vec<&'a String>> {
    let mut named = Vec::new();
    for resource in module.resources.iter().filter(|resource| resource.path.ends_with(".class")) {
        if paths.is_empty() {
            break;
        }
        let class = jdk.read(resource)?;
        let has = |text: &[u8]| memmem::find(&class, text).is_some();
        let has_constant = |text: &str| has(&[&[UTF8, 0, text.len() as u8], text.as_bytes()].concat());
        named.extend(paths.extract_if(.., |path| {
            let file = tree::file_name(path);
            match library_name(file) {
                Some(library) => has_constant(library) && LOADING_METHODS.iter().any(|method| has(method.as_bytes())),
                None => has_constant(file) || has(path.as_bytes()),
            }
        }));
    }
    jdk.release(module.resources.iter());
    Ok(named)
}
