//! The output folder. Everything is made in a hidden folder within it and moved into place at the
//! end, so that a failure or a kill leaves what was there before.

use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rpack_contract::retry::while_held;

use super::earlier_app::is_app;
use crate::error::{Hint, fail};
use crate::{formats, host, ui};

/// Runs into one folder take turns, so the name can be fixed, and the next run finds what a killed one left.
pub const STAGING: &str = ".rpack-staging";
/// An old app waits in this folder of the staging folder while the new one takes its place.
const REPLACED: &str = "replaced";

/// Dropping it removes the staging folder, and lets the next run in.
pub struct OutputFolder {
    /// The path is as the user gave it.
    pub path: PathBuf,
    /// The folders that this run made, innermost first.
    made_folders: Vec<PathBuf>,
    _lock: fs_err::File,
}

impl OutputFolder {
    /// Makes the folder if need be, and waits while another run writes to it.
    pub fn open(path: &Path) -> Result<Self> {
        let opened = Self::make_and_lock(path).with_context(|| format!("cannot write to {}", path.display()));
        opened.hint("choose another folder with -o")
    }

    fn make_and_lock(path: &Path) -> Result<Self> {
        loop {
            let made_folders = missing_folders(path);
            fs_err::create_dir_all(path)?;
            let lock = host::open_lock_for_folder(path)?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                ui::note(format_args!("waiting for another rpack that writes to {}", path.display()));
                lock.lock()?;
                // That run may have failed, and removed the folder again.
                continue;
            }
            let folder = Self { path: path.to_owned(), made_folders, _lock: lock };
            folder.clear_staging()?;
            fs_err::create_dir(folder.staging())?;
            return Ok(folder);
        }
    }

    pub fn staging(&self) -> PathBuf {
        self.path.join(STAGING)
    }

    /// Refuses a file at `name` that rpack did not make.
    pub fn check_replaceable(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if path.symlink_metadata().is_ok() && !formats::is_made_by_rpack(&path)? {
            fail!("{} exists, and rpack did not make it", path.display();
                  "move it away, or choose another folder with -o");
        }
        Ok(())
    }

    /// Moves `staged`, a file or a folder, to `name`, in place of what is there.
    pub fn publish(&self, staged: &Path, name: &str) -> Result<()> {
        let place = self.path.join(name);
        fs_err::create_dir_all(place.with_file_name(""))?;
        let moved = if place.is_dir() { self.replace_folder(staged, name) } else { rename(staged, &place) };
        let moved = moved.with_context(|| format!("cannot replace {}", place.display()));
        moved.hint("if the app is running, quit it first")
    }

    /// Where the file system cannot swap two folders in one step, the old one is moved aside first.
    fn replace_folder(&self, staged: &Path, name: &str) -> io::Result<()> {
        let place = self.path.join(name);
        if host::exchange(staged, &place) {
            return Ok(());
        }
        let aside = self.staging().join(REPLACED).join(name);
        fs_err::create_dir_all(aside.with_file_name(""))?;
        rename(&place, &aside)?;
        rename(staged, &place)
    }

    fn clear_staging(&self) -> Result<()> {
        self.put_back_replaced_apps()?;
        match while_held(|| fs_err::remove_dir_all(self.staging())) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// A run may have been killed after it moved an app aside, and before the new one took its place.
    fn put_back_replaced_apps(&self) -> Result<()> {
        let replaced = self.staging().join(REPLACED);
        // A bundle may lie one level down, in a folder that is named after its target.
        let mut parents = vec![replaced.clone()];
        parents.extend(readable_entries(&replaced));
        for parent in parents {
            for app in readable_entries(&parent) {
                let place = self.path.join(app.strip_prefix(&replaced)?);
                if is_app(&app) && !place.exists() {
                    rename(&app, &place)?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        if let Err(error) = self.clear_staging() {
            ui::warn(format_args!("{error:#}"));
        }
        for folder in &self.made_folders {
            // This fails, as it should, for a folder into which something was published.
            let _ = fs_err::remove_dir(folder);
        }
    }
}

/// Returns the paths of a folder's entries. There are none if it is missing, or is no folder.
pub fn readable_entries(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs_err::read_dir(folder) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}

/// Returns `path` and the folders above it as far as they do not exist, innermost first.
fn missing_folders(path: &Path) -> Vec<PathBuf> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    path.ancestors().take_while(is_missing).map(Path::to_owned).collect()
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    while_held(|| fs_err::rename(from, to))
}
