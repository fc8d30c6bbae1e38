//! Works out what the folder `/packages` says: which modules have each package.

use std::collections::BTreeMap;

use super::header::FormatVersion;
use super::{paths, preview};

/// The flags that format 1.1 writes before the name of a package's module.
const IN_PREVIEW: u32 = 0x1;
const IN_NORMAL: u32 = 0x2;
const HAS_FILES: u32 = 0x4;

/// All packages, by their names with dots.
#[derive(Default)]
pub struct Packages<'a> {
    pub by_name: BTreeMap<String, Package<'a>>,
}

#[derive(Default)]
pub struct Package<'a> {
    by_module: BTreeMap<&'a str, Occurrence>,
}

/// How a package occurs in one module.
#[derive(Default, Clone, Copy)]
pub struct Occurrence {
    in_preview: bool,
    in_normal: bool,
    /// This is false for a package that only leads to others, as `java` does.
    has_files: bool,
}

impl<'a> Packages<'a> {
    /// Adds a folder that has files. Outside `META-INF` it counts as a package, and so do the folders above it.
    pub fn add_folder(&mut self, version: FormatVersion, module: &'a str, folder: &str) {
        let normal_folder = match version {
            FormatVersion::V1_0 => None,
            FormatVersion::V1_1 => preview::normal_path(folder),
        };
        let is_preview = normal_folder.is_some();
        let folder = normal_folder.unwrap_or(folder);
        if folder.starts_with("META-INF") {
            return;
        }
        for path in paths::with_ancestors(folder) {
            let package = self.by_name.entry(path.replace('/', ".")).or_default();
            let occurrence = package.by_module.entry(module).or_default();
            occurrence.in_preview |= is_preview;
            occurrence.in_normal |= !is_preview;
            occurrence.has_files |= path == folder;
        }
    }
}

impl<'a> Package<'a> {
    /// Returns the flags for the package's location.
    pub fn preview_flags(&self) -> usize {
        let mut flags = preview::NO_FLAGS;
        if self.by_module.values().any(|occurrence| occurrence.in_preview) {
            flags |= preview::HAS_PREVIEW_VERSION;
        }
        if self.by_module.values().all(|occurrence| !occurrence.in_normal) {
            flags |= preview::IS_PREVIEW_ONLY;
        }
        flags
    }

    /// Modules with a preview version come first, since a reader that looks for those stops at the first module
    /// that has none.
    pub fn into_modules(self) -> Vec<(&'a str, Occurrence)> {
        let mut modules: Vec<_> = self.by_module.into_iter().collect();
        modules.sort_by_key(|(_, occurrence)| !occurrence.in_preview);
        modules
    }
}

impl Occurrence {
    /// Returns the number that is written before the module's name.
    pub fn flags(self, version: FormatVersion) -> u32 {
        if version == FormatVersion::V1_0 {
            let is_empty = !self.has_files;
            return is_empty.into();
        }
        let mut flags = 0;
        if self.in_preview {
            flags |= IN_PREVIEW;
        }
        if self.in_normal {
            flags |= IN_NORMAL;
        }
        if self.has_files {
            flags |= HAS_FILES;
        }
        flags
    }
}
