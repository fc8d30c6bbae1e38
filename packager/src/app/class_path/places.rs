//! Hands out the places in `lib/`, so that no two jars get the same one.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{names, tree};

/// A distribution, whose files all ship below the place `folder`.
#[derive(Clone, Copy)]
pub struct OwnLayout<'a> {
    pub root: &'a Path,
    pub folder: &'a str,
}

impl OwnLayout<'_> {
    /// Returns `None` for a source that lies outside the distribution.
    pub fn place_of(&self, source: &Path) -> Option<String> {
        let path = tree::portable(source.strip_prefix(self.root).ok()?).ok()?;
        Some(tree::join(self.folder, &tree::normalize(&path)?))
    }
}

#[derive(Default)]
pub struct Places {
    /// These are in lower case, for the file systems that ignore case.
    reserved: HashSet<String>,
    /// The first place that each jar or class folder got, by its real path.
    assigned: HashMap<PathBuf, String>,
}

impl Places {
    /// Returns the first place that the jar or class folder with this real path got.
    pub fn of(&self, real_path: &Path) -> Option<&str> {
        self.assigned.get(real_path).map(String::as_str)
    }

    /// Notes the place of the jar or class folder with this real path, unless it has one.
    pub fn assign(&mut self, real_path: &Path, place: &str) {
        self.assigned.entry(real_path.to_owned()).or_insert_with(|| place.to_owned());
    }

    /// Reserves the place if it is free, and returns whether it was.
    pub fn try_reserve(&mut self, place: &str) -> bool {
        self.reserved.insert(place.to_lowercase())
    }

    /// Reserves a place for `source` in `folder`, and returns it.
    pub fn reserve_in(&mut self, folder: &str, source: &Path) -> Result<String> {
        let name = tree::portable(Path::new(source.file_name().unwrap_or("classes".as_ref())))?;
        // On Windows, `;` would split the class path.
        let name = names::readable_by_java(&name).replace(';', "_");
        // Java may derive a module's name from the jar's. So a jar whose name is taken keeps it, and gets a folder.
        let mut place = format!("{folder}/{name}");
        let mut number = 1;
        while !self.try_reserve(&place) {
            number += 1;
            place = format!("{folder}/{number}/{name}");
        }
        Ok(place)
    }
}
