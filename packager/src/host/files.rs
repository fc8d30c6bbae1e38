//! What is the same on every host.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use memmap2::Mmap;

/// Maps a file into memory. It must be one that nothing changes while rpack runs, such as a JDK's.
pub fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: JDKs and system libraries are upgraded by replacing files, never by rewriting them.
    unsafe { Mmap::map(fs_err::File::open(path)?.file()) }
}

pub fn set_modified(path: &Path, date: SystemTime) -> io::Result<()> {
    let file = fs_err::OpenOptions::new().write(true).open(path)?;
    unless_unsupported(file.set_modified(date))
}

/// Passes over a refusal, since FAT and some shared folders keep no modes, or let nobody set a date.
pub(super) fn unless_unsupported(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported) => Ok(()),
        result => result,
    }
}
