//! The locks that guard a *slot*: the folder in which one launcher keeps its start-up cache.
//!
//! A launch that records its classes there holds a shared lock on a *claim* file, and so does the
//! process that builds an archive from the recording.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::folders::entries_with_extension;

pub const CLAIM_EXTENSION: &str = "claim";

/// Opens the file that a process must lock before it builds in the slot or removes it.
pub fn open_lock_file(slot: &Path) -> io::Result<File> {
    File::create(slot.join("lock"))
}

pub fn claims(slot: &Path) -> Vec<PathBuf> {
    entries_with_extension(slot, CLAIM_EXTENSION)
}

/// Whether nobody holds the claim, which shows that its builder never ran or was killed.
pub fn is_abandoned(claim: &Path) -> bool {
    let Ok(file) = File::options().write(true).open(claim) else { return false };
    file.try_lock().is_ok()
}

/// A JVM that cannot open its recording may refuse to start, so a slot that one is about to use stays.
pub fn remove_if_idle(slot: &Path) {
    let Ok(lock_file) = open_lock_file(slot) else { return };
    if lock_file.try_lock().is_ok() && claims(slot).iter().all(|claim| is_abandoned(claim)) {
        let _ = fs::remove_dir_all(slot);
    }
}
