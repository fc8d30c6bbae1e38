//! rpack's own part of the user's cache folder. A run that uses it holds a shared lock until it ends,
//! and `rpack cache clean` waits for the exclusive one.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::error::Hint;
use crate::{host, ui};

static SHARED_LOCK: OnceLock<Option<fs_err::File>> = OnceLock::new();

/// Where the folder is or would be. To use what is in it, call [`folder`].
pub fn location() -> Result<PathBuf> {
    rpack_contract::cache::folders::location().context("this user has no cache folder").hint("set HOME, or LOCALAPPDATA on Windows")
}

/// The folder, from which nothing is cleaned away for the rest of this run.
pub fn folder() -> Result<PathBuf> {
    let folder = location()?;
    // A folder that cannot be made or locked, as on some network drives, may still be read.
    SHARED_LOCK.get_or_init(|| {
        fs_err::create_dir_all(&folder).ok()?;
        let lock = host::folder_lock(&folder).ok()?;
        lock.lock_shared().ok()?;
        Some(lock)
    });
    Ok(folder)
}

/// Takes the shared lock if `path` leads into the folder, as `JAVA_HOME` or `--jdk` may.
pub fn hold_if_inside(path: &Path) {
    let Ok(location) = location() else { return };
    if let (Ok(path), Ok(location)) = (dunce::canonicalize(path), dunce::canonicalize(location))
        && path.starts_with(location)
    {
        let _ = folder();
    }
}

/// Waits until no other run uses the folder, and keeps them out until the result is dropped.
pub fn lock_for_cleaning(folder: &Path) -> Option<fs_err::File> {
    let lock = host::folder_lock(folder).ok()?;
    if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
        ui::note(format_args!("waiting for another rpack, which uses {}", folder.display()));
        lock.lock().ok()?;
    }
    Some(lock)
}
