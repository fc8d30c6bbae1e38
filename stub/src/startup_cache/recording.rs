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

use super::class_list::ClassList;
use super::load_log;
use super::slot::Slot;
use crate::os;

const CLAIM_EXTENSION: &str = "claim";
pub const LIST_EXTENSION: &str = "recording";
pub const LOG_EXTENSION: &str = "loaded";
/// A JVM that cannot write its log says so on stderr. An archive needs this much room anyway.
const LEAST_ROOM: u64 = 32 << 20;
/// Before this release, `-XX:DumpLoadedClassList` prints on stdout for each class that it skips.
const FIRST_QUIET_JAVA: u32 = 17;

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
        File::options().write(true).open(&self.claim).is_ok_and(|file| file.try_lock().is_ok())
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

/// The options that make a JVM write the classes that it loads into `list`, and their sources into a log beside it.
pub fn record_into(list: &Path, java: u32) -> Vec<BString> {
    let mut options = vec![load_log::option(&list.with_extension(LOG_EXTENSION))];
    if java >= FIRST_QUIET_JAVA {
        options.push([b"-XX:DumpLoadedClassList=", &os::bytes(list)[..]].concat().into());
    }
    options
}

/// Adds what [`record_into`] wrote.
pub fn add_recorded(classes: &mut ClassList, list: &Path, java: u32) {
    let log = fs::read(list.with_extension(LOG_EXTENSION)).unwrap_or_default();
    let loaded = load_log::parse(&log);
    if java >= FIRST_QUIET_JAVA {
        classes.add(&fs::read(list).unwrap_or_default());
    } else {
        classes.add(loaded.iter().flat_map(|class| [&class.name, "\n"]).collect::<String>().as_bytes());
    }
    for class in loaded.iter().filter(|class| class.is_defined_by_app) {
        classes.exclude(&class.name);
    }
}
