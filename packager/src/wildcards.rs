//! Finds files by a pattern with `*` and `?`.

use std::path::{Path, PathBuf};

/// The sorted paths below `folder` that match `pattern` in any letter case. Hidden files do not match.
pub fn find(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions { case_sensitive: false, require_literal_leading_dot: true, ..Default::default() };
    match glob::glob_with(&pattern.to_string_lossy(), options) {
        Ok(paths) => paths.flatten().collect(),
        Err(_) => Vec::new(),
    }
}
