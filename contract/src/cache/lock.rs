//! Lock files, by which a process shows that it uses a folder. The system frees a lock when its process ends.

use std::fs::File;
use std::io;
use std::path::Path;

/// Beside the folder of an unpacked single-file app lies a file with this extension. The app locks it while it runs.
pub const IN_USE_EXTENSION: &str = "in-use";

/// Opens the file, and makes it if it is missing. It is for the caller to lock it.
pub fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// Whether a process holds this file's lock. A file that cannot be opened counts as held.
pub fn is_held(path: &Path) -> bool {
    let Ok(file) = open(path) else { return true };
    file.try_lock().is_err()
}
