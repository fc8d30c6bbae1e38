//! The host on Linux and macOS.

use std::io;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Child;

use memmap2::Mmap;
use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::files::unless_unsupported;

const OWNER_MAY_RUN: u32 = 0o100;
// "Others" are the group and everybody else.
const OTHERS_MAY_ENTER: u32 = 0o011;
const OTHERS_MAY_READ: u32 = 0o044;

/// Lets go of the memory of this part of a map. Its pages are read from the file again if they are needed.
pub fn release(map: &Mmap, range: Range<usize>) {
    // SAFETY: the map is read-only and of a file, so the same bytes come back.
    let _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
}

/// Gives the file mode 755 or 644, whatever the umask.
pub fn set_mode(path: &Path, executable: bool) -> io::Result<()> {
    let mode = PermissionsExt::from_mode(if executable { 0o755 } else { 0o644 });
    unless_unsupported(fs_err::set_permissions(path, mode))
}

/// Returns `None` on a host that keeps no modes.
pub fn is_executable(path: &Path) -> io::Result<Option<bool>> {
    Ok(Some(fs_err::metadata(path)?.permissions().mode() & OWNER_MAY_RUN != 0))
}

/// Whether nobody but its owner may read the file, or look into the folder.
pub fn is_private(path: &Path) -> io::Result<bool> {
    let metadata = fs_err::metadata(path)?;
    let for_others = if metadata.is_dir() { OTHERS_MAY_ENTER } else { OTHERS_MAY_READ };
    Ok(metadata.permissions().mode() & for_others == 0)
}

/// Swaps two paths in one step, and returns whether the file system could.
pub fn exchange(one: &Path, other: &Path) -> bool {
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).is_ok()
}

/// Opens a file whose lock stands for the folder, and that leaves no trace in it.
pub fn open_lock_for_folder(folder: &Path) -> io::Result<fs_err::File> {
    fs_err::File::open(folder)
}

/// Asks politely where the host can, so that a JVM runs its shutdown hooks.
pub fn ask_to_stop(child: &mut Child) -> io::Result<()> {
    Ok(rustix::process::kill_process(rustix::process::Pid::from_child(child), rustix::process::Signal::TERM)?)
}
