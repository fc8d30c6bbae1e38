//! Tells whether the files that an archive was made from have changed, as a rule without reading them.

use std::fs;
use std::path::{Path, PathBuf};

use rpack_contract::digest::{self, Digest};

use super::clock;
use crate::os;
use crate::plan::{App, Runtime};
use crate::support::trace::trace;

/// This file notes the metadata that some files had when their contents were last found unchanged.
const NOTE_FILE: &str = "checked";

/// The files that an archive of this app is made from.
pub fn of(app: &App, runtime: &Runtime, libjvm: &Path) -> Vec<PathBuf> {
    let mut inputs = app.paths(&app.settings.code);
    inputs.extend([libjvm.to_owned(), runtime.jimage()]);
    inputs
}

/// A digest of the files' contents. It also covers their modification times, since the JVM drops an archive over those.
pub fn fingerprint(files: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    for file in files {
        digest.add(clock::modified(file).unwrap_or(0).to_le_bytes());
    }
    digest.add(digest::of_files(files)).hex()
}

/// A digest that is quick to take and differs after any change to the files. It also differs for a mere copy.
pub fn metadata_digest(files: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    for file in files {
        let marks = os::change_marks(file).unwrap_or_default();
        digest.add(marks.map(u64::to_le_bytes).as_flattened());
    }
    digest.short_hex()
}

/// Whether `read_digest`, which reads `files`, still gives `expected`.
///
/// Once it has, a note in `note_folder` holds the files' metadata, and while that stays the same the
/// files are not read again.
pub fn is_unchanged(
    files: &[PathBuf],
    expected: &str,
    note_folder: Option<&Path>,
    read_digest: impl FnOnce() -> String,
) -> bool {
    let note = metadata_digest(files) + expected;
    let note_path = note_folder.map(|folder| folder.join(NOTE_FILE));
    if let Some(path) = &note_path
        && fs::read(path).is_ok_and(|earlier_note| earlier_note == note.as_bytes())
    {
        return true;
    }
    trace!("start-up cache: checking contents");
    if read_digest() != expected {
        return false;
    }
    if let Some(path) = &note_path {
        let _ = fs::write(path, note);
    }
    true
}
