//! What macOS does differently from Linux.

use std::env;
use std::path::{Path, PathBuf};

use super::common::EnvChanges;

pub fn user_cache_dir() -> Option<PathBuf> {
    Some(env::home_dir()?.join("Library/Caches"))
}

pub fn user_config_dir() -> Option<PathBuf> {
    Some(env::home_dir()?.join("Library/Application Support"))
}

pub fn user_data_dir() -> Option<PathBuf> {
    user_config_dir()
}

/// macOS has no control groups.
pub fn memory_limit() -> Option<u64> {
    None
}

/// macOS sets no limit, and swaps rather than ends a program.
pub fn spare_memory() -> Option<u64> {
    None
}

/// This system has no path that is the same for every copy of an app.
pub fn alias_for_app_home(_app_home: &Path, _for_children: bool) -> Option<PathBuf> {
    None
}

/// File names are UTF-8 in every locale.
pub fn unicode_locale() -> EnvChanges {
    Vec::new()
}
