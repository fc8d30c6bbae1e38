//! What the launcher does with files beyond the standard library's portable calls.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::{io, mem};

use rpack_contract::os::{bytes, c_text};

/// Resolves the links in the path, where that is possible.
pub fn real_path(path: PathBuf) -> PathBuf {
    fs::canonicalize(&path).unwrap_or(path)
}

/// Numbers that differ after any change to the file. Unlike the modification time, nobody can set ctime back.
pub fn change_marks(path: &Path) -> io::Result<[u64; 5]> {
    let file = fs::metadata(path)?;
    Ok([file.size(), file.ino(), file.mtime() as u64, file.ctime() as u64, file.ctime_nsec() as u64])
}

pub fn make_executable(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o755))
}

pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    symlink(fs::read_link(link)?, copy)
}

/// Under `ulimit -f`, a write past the limit fails in `work` instead of ending the process.
pub fn surviving_file_size_limit<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: all zeros are a valid `sigaction`, and ignoring a signal runs no code.
    let earlier_action = unsafe {
        let mut ignore: libc::sigaction = mem::zeroed();
        ignore.sa_sigaction = libc::SIG_IGN;
        let mut earlier_action = mem::zeroed();
        libc::sigaction(libc::SIGXFSZ, &ignore, &mut earlier_action);
        earlier_action
    };
    let result = work();
    // SAFETY: this is the very action that the signal had before.
    unsafe { libc::sigaction(libc::SIGXFSZ, &earlier_action, null_mut()) };
    result
}

/// The bytes that one new file in `folder` can have, by its disk and by `ulimit -f`.
#[allow(clippy::useless_conversion, reason = "the fields' types differ between systems")]
pub fn room_for_files(folder: &Path) -> Option<u64> {
    let folder = c_text(&bytes(folder));
    // SAFETY: the path is terminated. Both structs are plain numbers, which the calls fill in.
    unsafe {
        let mut disk: libc::statvfs = mem::zeroed();
        let mut limit: libc::rlimit = mem::zeroed();
        if libc::statvfs(folder.as_ptr(), &mut disk) != 0 || libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) != 0 {
            return None;
        }
        let free_bytes = u64::from(disk.f_bavail).saturating_mul(disk.f_frsize);
        Some(free_bytes.min(limit.rlim_cur))
    }
}
