//! What rpack needs of the machine that it runs on, where operating systems differ.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::process::Child;
use std::time::SystemTime;

use memmap2::Mmap;

pub use platform::*;

/// For files that nothing changes while rpack runs, such as a JDK's.
pub fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: JDKs and system libraries are upgraded by replacing files, never by rewriting them.
    unsafe { Mmap::map(fs_err::File::open(path)?.file()) }
}

pub fn set_modified(path: &Path, date: SystemTime) -> io::Result<()> {
    let file = fs_err::OpenOptions::new().write(true).open(path)?;
    unless_unsupported(file.set_modified(date))
}

/// FAT and some shared folders keep no modes, or let nobody set a date.
fn unless_unsupported(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported) => Ok(()),
        result => result,
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::PermissionsExt;

    use rustix::fs::{CWD, RenameFlags, renameat_with};

    use super::*;

    /// The pages are read from the file again if they are needed.
    pub fn release(map: &Mmap, range: Range<usize>) {
        // SAFETY: the map is read-only and of a file, so the same bytes come back.
        let _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
    }

    /// Whatever the umask.
    pub fn set_mode(path: &Path, executable: bool) -> io::Result<()> {
        let mode = PermissionsExt::from_mode(if executable { 0o755 } else { 0o644 });
        unless_unsupported(fs_err::set_permissions(path, mode))
    }

    pub fn is_executable(path: &Path) -> io::Result<Option<bool>> {
        Ok(Some(fs_err::metadata(path)?.permissions().mode() & 0o100 != 0))
    }

    /// Whether nobody but its owner may read the file, or look into the folder.
    pub fn is_private(path: &Path) -> io::Result<bool> {
        let metadata = fs_err::metadata(path)?;
        let for_others = if metadata.is_dir() { 0o011 } else { 0o044 };
        Ok(metadata.permissions().mode() & for_others == 0)
    }

    /// Swaps two paths in one step, where the file system can.
    pub fn exchange(one: &Path, other: &Path) -> bool {
        renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).is_ok()
    }

    /// A file whose lock stands for the folder, and that leaves no trace in it.
    pub fn open_lock_for_folder(folder: &Path) -> io::Result<fs_err::File> {
        fs_err::File::open(folder)
    }

    /// So that a JVM runs its shutdown hooks.
    pub fn ask_to_stop(child: &mut Child) -> io::Result<()> {
        Ok(rustix::process::kill_process(rustix::process::Pid::from_child(child), rustix::process::Signal::TERM)?)
    }
}

#[cfg(windows)]
mod platform {
    use super::*;

    pub fn release(_: &Mmap, _: Range<usize>) {}

    pub fn set_mode(_: &Path, _executable: bool) -> io::Result<()> {
        Ok(())
    }

    pub fn is_executable(_: &Path) -> io::Result<Option<bool>> {
        Ok(None)
    }

    /// All of a user's files are private by default here, so that says nothing about one of them.
    pub fn is_private(_: &Path) -> io::Result<bool> {
        Ok(false)
    }

    pub fn exchange(_: &Path, _: &Path) -> bool {
        false
    }

    /// A file whose lock stands for the folder, and that leaves no trace in it.
    pub fn open_lock_for_folder(folder: &Path) -> io::Result<fs_err::File> {
        let name = dunce::canonicalize(folder)?.to_string_lossy().to_lowercase();
        let key = rpack_contract::digest::Digest::default().add(name).short_hex();
        fs_err::File::create(std::env::temp_dir().join(format!("rpack-{key}.lock")))
    }

    pub fn ask_to_stop(child: &mut Child) -> io::Result<()> {
        child.kill()
    }
}
