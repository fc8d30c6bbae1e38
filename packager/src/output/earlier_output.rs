//! Tells what earlier runs have left in the output folder and in the cache folder. An included folder may hold
//! those, or even be the first, and none of this may be packed again.

use std::path::{Path, PathBuf};

use super::earlier_app::is_app;
use super::folder::{STAGING, readable_entries};
use super::{checksums, saved_edits};
use crate::{cache, formats};

pub struct EarlierOutput {
    /// The output folder's real path, or `None` while there is no such folder.
    folder: Option<PathBuf>,
    /// CI services often have the cache within the project, since they keep no other folder between runs.
    cache_folder: Option<PathBuf>,
    writes_checksums: bool,
}

impl EarlierOutput {
    pub fn in_folder(folder: &Path, writes_checksums: bool) -> Self {
        Self { folder: dunce::canonicalize(folder).ok(), cache_folder: cache::location().ok(), writes_checksums }
    }

    /// `path` must be a real path, with no links in it.
    pub fn contains(&self, path: &Path) -> bool {
        if self.is_cache_folder(path) {
            return true;
        }
        let Some(folder) = self.folder.as_deref() else { return false };
        if path == folder {
            return true;
        }
        if path.parent() != Some(folder) {
            return false;
        }
        if path.is_dir() {
            return path.ends_with(STAGING) || is_app_or_its_edits(path) || is_folder_of_a_target(path);
        }
        if self.writes_checksums && path.ends_with(checksums::NAME) {
            return true;
        }
        formats::is_made_by_rpack(path).unwrap_or(false)
    }

    /// The real path is looked up only now, since this run may have made the folder.
    fn is_cache_folder(&self, path: &Path) -> bool {
        let Some(cache_folder) = &self.cache_folder else { return false };
        path.file_name() == cache_folder.file_name() && dunce::canonicalize(cache_folder).is_ok_and(|real| real == path)
    }
}

fn is_app_or_its_edits(folder: &Path) -> bool {
    is_app(folder) || saved_edits::is_folder_of_edits(folder)
}

/// A bundle for a named target lies in a folder of its own, which holds nothing else but its saved edits.
fn is_folder_of_a_target(folder: &Path) -> bool {
    let entries = readable_entries(folder);
    !entries.is_empty() && entries.iter().all(|entry| is_app_or_its_edits(entry))
}
