//! Finds, locks and cleans the cache folder, and keeps downloads in it.
//!
//! A run that uses the folder holds a shared lock until it ends, and `rpack cache clean` waits for the
//! exclusive one. An entry appears whole, by a rename, and never changes.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use rpack_contract::cache::{clean_app_caches, folders};
use rpack_contract::retry::while_held;
use walkdir::WalkDir;

use crate::error::Hint;
use crate::{host, ui};

static SHARED_LOCK: OnceLock<Option<fs_err::File>> = OnceLock::new();

/// What is cached. Each kind has a folder of its own.
#[derive(Clone, Copy)]
pub enum Kind {
    Jdks,
    ImageLayers,
    Runtimes,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Jdks, Self::ImageLayers, Self::Runtimes];

    fn folder_name(self) -> &'static str {
        match self {
            Self::Jdks => folders::JDKS,
            Self::ImageLayers => folders::IMAGES,
            Self::Runtimes => folders::RUNTIMES,
        }
    }
}

/// Where the folder is or would be.
pub fn location() -> Result<PathBuf> {
    folders::location().context("this user has no cache folder").hint("set HOME, or LOCALAPPDATA on Windows")
}

/// The sorted paths of all that is in this kind's folder. Call [`hold_if_inside`] before using one.
pub fn entries(kind: Kind) -> Vec<PathBuf> {
    let Ok(location) = location() else { return Vec::new() };
    let mut entries = folders::entries(&location.join(kind.folder_name()));
    entries.sort();
    entries
}

/// Returns the entry `name`, and makes it first unless `is_complete` accepts what is there. Of parallel
/// runs, one makes it while the others wait.
///
/// `make` is given an empty folder to work in, and returns the file or folder in it that is to be the entry.
pub fn get_or_make(
    kind: Kind,
    name: &str,
    is_complete: impl Fn(&Path) -> bool,
    make: impl FnOnce(&Path) -> Result<PathBuf>,
) -> Result<PathBuf> {
    let folder = held_folder(kind)?;
    let entry = folder.join(name);
    if is_complete(&entry) {
        return Ok(entry);
    }
    fs_err::create_dir_all(&folder)?;
    let entry_lock = fs_err::File::create(folder.join(format!(".{name}.lock")))?;
    entry_lock.lock()?;
    if is_complete(&entry) {
        return Ok(entry);
    }

    // A run that was killed may have left a draft, and the entry may have been damaged.
    let draft = folder.join(format!(".{name}.draft"));
    remove(&draft)?;
    remove(&entry)?;
    fs_err::create_dir(&draft)?;
    let result = make(&draft).and_then(|made| Ok(while_held(|| fs_err::rename(&made, &entry))?));
    let _ = remove(&draft);
    result.map(|()| entry)
}

/// Returns this kind's folder, which may not exist yet. It is not cleaned away during this run.
pub(super) fn held_folder(kind: Kind) -> Result<PathBuf> {
    let location = location()?;
    hold(&location);
    Ok(location.join(kind.folder_name()))
}

/// Keeps `path` from being cleaned away if it leads into the cache folder, as `JAVA_HOME` or `--jdk` may.
pub fn hold_if_inside(path: &Path) {
    if let Ok(location) = location()
        && let Ok(real_location) = dunce::canonicalize(&location)
        && dunce::canonicalize(path).is_ok_and(|path| path.starts_with(real_location))
    {
        hold(&location);
    }
}

/// Takes the shared lock for the rest of this run.
fn hold(location: &Path) {
    // A folder that cannot be made or locked, as on some network drives, may still be read.
    SHARED_LOCK.get_or_init(|| {
        fs_err::create_dir_all(location).ok()?;
        let lock = host::open_lock_for_folder(location).ok()?;
        lock.lock_shared().ok()?;
        Some(lock)
    });
}

/// Removes all that no running app needs, once no other rpack uses the folder. It returns the bytes freed.
pub fn clean() -> Result<u64> {
    let location = location()?;
    let _lock = lock_for_cleaning(&location);
    let size_before = size_of(&location);
    for kind in Kind::ALL {
        remove_at_once(&location.join(kind.folder_name()))?;
    }
    clean_app_caches(&location);
    Ok(size_before.saturating_sub(size_of(&location)))
}

fn lock_for_cleaning(location: &Path) -> Option<fs_err::File> {
    let lock = host::open_lock_for_folder(location).ok()?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        ui::note(format_args!("waiting for another rpack, which uses {}", location.display()));
        lock.lock().ok()?;
    }
    Some(lock)
}

fn size_of(folder: &Path) -> u64 {
    let all_metadata = WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    all_metadata.filter(|metadata| metadata.is_file()).map(|file| file.len()).sum()
}

/// The folder is renamed first, so that an interrupted run leaves no half of a JDK for a pack to find.
fn remove_at_once(folder: &Path) -> Result<()> {
    let renamed = folder.with_extension("removed");
    remove(&renamed)?;
    if folder.exists() {
        while_held(|| fs_err::rename(folder, &renamed))?;
        remove(&renamed)?;
    }
    Ok(())
}

/// Removes the file or folder at `path`, if there is one.
fn remove(path: &Path) -> Result<()> {
    if path.is_dir() {
        while_held(|| fs_err::remove_dir_all(path))?;
    } else if path.exists() {
        while_held(|| fs_err::remove_file(path))?;
    }
    Ok(())
}
