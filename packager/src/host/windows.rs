//! The host on Windows. `unix.rs` says what each function is for.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::process::Child;

use memmap2::Mmap;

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

/// Windows cannot lock a folder, so the lock is on a temporary file that is named after it.
pub fn open_lock_for_folder(folder: &Path) -> io::Result<fs_err::File> {
    let name = dunce::canonicalize(folder)?.to_string_lossy().to_lowercase();
    let key = rpack_contract::digest::Digest::default().add(name).short_hex();
    fs_err::File::create(std::env::temp_dir().join(format!("rpack-{key}.lock")))
}

pub fn ask_to_stop(child: &mut Child) -> io::Result<()> {
    child.kill()
}
