//! A *recording* is the list of classes that one launch loads, from the launch until a builder has used it.
//!
//! Beside each list lies a claim file. The launcher and its builder each hold a shared lock on it,
//! so a claim that nobody holds shows that the builder never ran or was killed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{io, process};

use bstr::BString;
use rpack_contract::cache::slots::{self, CLAIM_EXTENSION};
use rpack_contract::class_archive::class_list::ClassList;
use rpack_contract::class_archive::recording::{LOG_EXTENSION, add_recorded, record_into};

use super::slot::Slot;
use crate::os;

pub const LIST_EXTENSION: &str = "recording";
/// A JVM that cannot write its log says so on stderr, so none is asked to with less room than this.
/// An archive needs this much anyway.
const LEAST_ROOM: u64 = 32 << 20;

/// Its files are named `<metadata digest of the inputs>-<kind of command line>-<launch>`.
pub struct Recording {
    claim: PathBuf,
}

impl Recording {
    /// Names a recording for this launch. [`Recording::begin`] makes its files.
    pub fn new(slot: &Slot, inputs_metadata: &str, command_kind: &str) -> Self {
        // The time is needed too, since in a PID namespace every launch has the same process id.
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let name = format!("{inputs_metadata}-{command_kind}-{}_{time:x}.{CLAIM_EXTENSION}", process::id());
        Self::at(slot.folder.join(name))
    }

    pub fn at(claim: PathBuf) -> Self {
        Self { claim }
    }

    pub fn all_in(slot: &Slot) -> Vec<Self> {
        slots::claims(&slot.folder).into_iter().map(Self::at).collect()
    }

    /// Makes the recording's files. It is claimed while the returned file is open.
    pub fn begin(&self, slot: &Slot) -> io::Result<File> {
        if os::room_for_files(&slot.folder).is_some_and(|room| room < LEAST_ROOM) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let claim = self.create_files();
        if claim.is_err() {
            self.remove();
        }
        claim
    }

    fn create_files(&self) -> io::Result<File> {
        File::create_new(&self.claim)?;
        let claim = self.claim()?;
        // Writing a byte shows that no quota is used up.
        fs::write(self.list_path(), "\n")?;
        Ok(claim)
    }

    pub fn claim_path(&self) -> &Path {
        &self.claim
    }

    fn list_path(&self) -> PathBuf {
        self.claim.with_extension(LIST_EXTENSION)
    }

    /// The recording is claimed while the returned file is open.
    pub fn claim(&self) -> io::Result<File> {
        let file = File::open(&self.claim)?;
        file.lock_shared()?;
        Ok(file)
    }

    pub fn is_abandoned(&self) -> bool {
        slots::is_abandoned(&self.claim)
    }

    /// The kind of command line that was recorded, if the app's files then had this metadata.
    pub fn command_kind_if_made_from(&self, inputs_metadata: &str) -> Option<&str> {
        let mut parts = self.claim.file_stem()?.to_str()?.split('-');
        if parts.next()? != inputs_metadata {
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
