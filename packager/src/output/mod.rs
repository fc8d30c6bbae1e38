//! The output folder. Everything is made in a hidden folder within it and moved into place at the
//! end, so that a failure or a kill leaves what was there before.

pub mod app_folder;
pub mod checksums;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rpack_contract::retry::while_held;

use crate::error::{Hint, fail};
use crate::{formats, host, ui};

/// Runs into one folder take turns, so the name can be fixed, and the next run finds what a killed one left.
const STAGING: &str = ".rpack-staging";
const REPLACED: &str = "replaced";

pub struct OutputFolder {
    /// As the user gave it.
    pub path: PathBuf,
    /// The folders that this run made, innermost first.
    made: Vec<PathBuf>,
    _lock: fs_err::File,
}

impl OutputFolder {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || loop {
            let made: Vec<_> = path
                .ancestors()
                .take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists())
                .map(Path::to_owned)
                .collect();
            fs_err::create_dir_all(path)?;
            let lock = host::open_lock_for_folder(path)?;
            if matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
                ui::note(format_args!("waiting for another rpack that writes to {}", path.display()));
                lock.lock()?;
                // That run may have failed, and removed the folder again.
                continue;
            }
            let folder = Self { path: path.to_owned(), made, _lock: lock };
            folder.clear_staging()?;
            fs_err::create_dir(folder.staging())?;
            return anyhow::Ok(folder);
        };
        open().with_context(|| format!("cannot write to {}", path.display())).hint("choose another folder with -o")
    }

    pub fn staging(&self) -> PathBuf {
        self.path.join(STAGING)
    }

    /// First puts back any app that a killed run had moved aside and not yet replaced.
    fn clear_staging(&self) -> Result<()> {
        let replaced = self.staging().join(REPLACED);
        let parents = [PathBuf::new()]
            .into_iter()
            .chain(fs_err::read_dir(&replaced).into_iter().flatten().flatten().map(|entry| entry.file_name().into()));
        for parent in parents {
            for entry in fs_err::read_dir(replaced.join(&parent)).into_iter().flatten().flatten() {
                let place = self.path.join(&parent).join(entry.file_name());
                if app_folder::is_app(&entry.path()) && !place.exists() {
                    rename(&entry.path(), &place)?;
                }
            }
        }
        match while_held(|| fs_err::remove_dir_all(self.staging())) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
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
        let replace = || {
            if !place.is_dir() {
                return rename(staged, &place);
            } else if host::exchange(staged, &place) {
                return Ok(());
            }
            let aside = self.staging().join(REPLACED).join(name);
            fs_err::create_dir_all(aside.with_file_name(""))?;
            rename(&place, &aside)?;
            rename(staged, &place)
        };
        replace()
            .with_context(|| format!("cannot replace {}", place.display()))
            .hint("if the app is running, quit it first")
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        if let Err(error) = self.clear_staging() {
            ui::warn(format_args!("{error:#}"));
        }
        // Only an empty folder can be removed so.
        self.made.iter().for_each(|folder| drop(fs_err::remove_dir(folder)));
    }
}

fn rename(from: &Path, to: &Path) -> std::io::Result<()> {
    while_held(|| fs_err::rename(from, to))
}

/// What earlier runs left in the output folder. An included folder may hold that folder, or even be it,
/// and none of this may be packed again.
pub struct EarlierOutput {
    /// A real path, or `None` while there is no such folder.
    folder: Option<PathBuf>,
    writes_checksums: bool,
}

impl EarlierOutput {
    pub fn in_folder(folder: &Path, writes_checksums: bool) -> Self {
        Self { folder: dunce::canonicalize(folder).ok(), writes_checksums }
    }

    /// `path` is a real path.
    pub fn contains(&self, path: &Path) -> bool {
        let Some(folder) = self.folder.as_deref() else { return false };
        if path == folder {
            return true;
        }
        if path.parent() != Some(folder) {
            return false;
        }
        if path.is_dir() {
            return path.ends_with(STAGING) || app_folder::is_from_packing(path);
        }
        (self.writes_checksums && path.ends_with(checksums::NAME)) || formats::is_made_by_rpack(path).unwrap_or(false)
    }
}
