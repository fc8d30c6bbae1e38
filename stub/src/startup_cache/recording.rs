//! The list of classes that one launch loads, from the launch until a builder has used it.
//!
//! Beside each list lies a claim file. The launcher and its builder each hold a shared lock on it,
//! so a claim that nobody holds shows that the builder never ran or was killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process;
use std::time::SystemTime;

use bstr::BString;

use rpack_contract::cache::slots::{self, CLAIM_EXTENSION};
use rpack_contract::class_archive::class_list::ClassList;
pub use rpack_contract::class_archive::recording::{LOG_EXTENSION, add_recorded, record_into};

use super::slot::Slot;
use crate::os;

pub const LIST_EXTENSION: &str = "recording";
/// A JVM that cannot write its log says so on stderr. An archive needs this much room anyway.
const LEAST_ROOM: u64 = 32 << 20;

/// Its files are named `<inputs>-<usage>-<launch>`.
pub struct Recording {
    claim: PathBuf,
}

impl Recording {
    /// `inputs` are the stamps of the app's files, and `usage` is the kind of command line. The
    /// recording is claimed while the returned file is open.
    pub fn create(slot: &Slot, inputs: &str, usage: &str) -> io::Result<(Self, File)> {
        if os::room_for_files(&slot.folder).is_some_and(|room| room < LEAST_ROOM) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        // In a PID namespace every launch has the same process id.
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let name = format!("{inputs}-{usage}-{}_{time:x}.{CLAIM_EXTENSION}", process::id());
        let recording = Self::at(slot.folder.join(name));
        let create = || {
            File::create_new(&recording.claim)?;
            let claim = recording.claim()?;
            // A byte shows that no quota is used up.
            fs::write(recording.list_path(), "\n")?;
            Ok(claim)
        };
        match create() {
            Ok(claim) => Ok((recording, claim)),
            Err(error) => {
                recording.remove();
                Err(error)
            }
        }
    }

    pub fn at(claim: PathBuf) -> Self {
        Self { claim }
    }

    pub fn all_in(slot: &Slot) -> Vec<Self> {
        slot.files(CLAIM_EXTENSION).into_iter().map(Self::at).collect()
    }

    pub fn claim_path(&self) -> &Path {
        &self.claim
    }

    fn list_path(&self) -> PathBuf {
        self.claim.with_extension(LIST_EXTENSION)
    }

    pub fn claim(&self) -> io::Result<File> {
        let file = File::open(&self.claim)?;
        file.lock_shared()?;
        Ok(file)
    }

    pub fn is_abandoned(&self) -> bool {
        slots::is_abandoned(&self.claim)
    }

    /// The kind of command line that was recorded, if the app's files then had these stamps.
    pub fn usage_with(&self, inputs: &str) -> Option<&str> {
        let mut parts = self.claim.file_stem()?.to_str()?.split('-');
        if parts.next()? != inputs {
            return None;
        }
        parts.next()
    }

    pub fn vm_options(&self, java: u32) -> Vec<BString> {
        record_into(&self.list_path(), java)
    }

    pub fn add_to(&self, classes: &mut ClassList, java: u32) {
        add_recorded(classes, &self.list_path(), java);
    }

    pub fn remove(&self) {
        for extension in [LIST_EXTENSION, LOG_EXTENSION, CLAIM_EXTENSION] {
            let _ = fs::remove_file(self.claim.with_extension(extension));
        }
    }
}
