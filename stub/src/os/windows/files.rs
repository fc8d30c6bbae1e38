//! What the launcher does with files beyond the standard library's portable calls.

use std::fs::{self, File};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::{env, io};

use rpack_contract::os::wide;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_READ_ATTRIBUTES, FileBasicInfo, GetDiskFreeSpaceExW, GetFileInformationByHandleEx,
};

use crate::os::windows_syntax::paths;

/// Resolves the links in the path, and gives it the plain form that every Java takes.
pub fn real_path(path: PathBuf) -> PathBuf {
    let plain = |path: &Path| paths::plain(path.to_str()?).map(PathBuf::from);
    // Some virtual disks cannot tell a file's real path, or tell one with no plain form.
    if let Ok(real) = fs::canonicalize(&path)
        && let Some(plain_real) = plain(&real)
    {
        return plain_real;
    }
    plain(&path).unwrap_or(path)
}

/// Numbers that differ after any change to the file. The change time moves even if the write time is set back.
pub fn change_marks(path: &Path) -> io::Result<[u64; 5]> {
    const NO_INODE: u64 = 0;

    let file = File::options().access_mode(FILE_READ_ATTRIBUTES).open(path)?;
    let mut times = FILE_BASIC_INFO::default();
    let buffer_size = size_of_val(&times) as u32;
    let buffer = (&raw mut times).cast();
    // SAFETY: the handle is open, and the buffer is the one for this class of information.
    if unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, buffer, buffer_size) } == 0 {
        return Err(io::Error::last_os_error());
    }
    let size = file.metadata()?.file_size();
    Ok([size, NO_INODE, times.CreationTime as u64, times.LastWriteTime as u64, times.ChangeTime as u64])
}

/// Any file may be run here.
pub fn make_executable(_file: &File) -> io::Result<()> {
    Ok(())
}

/// Making a symbolic link takes a privilege, so the copy is a second name for the same link.
pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    fs::hard_link(link, copy)
}

/// Windows sets no limit on the size of a process's files.
pub fn surviving_file_size_limit<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The bytes that this user can still write to the disk of `folder`.
pub fn room_for_files(folder: &Path) -> Option<u64> {
    let folder = wide(folder);
    let mut room = 0;
    // SAFETY: the path is terminated, and the two other results may be null.
    let is_known = unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut room, null_mut(), null_mut()) } != 0;
    if is_known { Some(room) } else { None }
}

pub fn user_temp_dir() -> PathBuf {
    env::temp_dir().join("rpack")
}

/// A folder in the user's profile inherits access for that user alone.
pub fn make_private_dir(path: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(path)?;
    Ok(path.to_owned())
}
