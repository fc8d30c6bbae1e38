//! What Linux and macOS share.

use std::ffi::CString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

pub const PATH_SEPARATOR: u8 = b':';

pub fn text_from_bytes(text: &[u8]) -> std::ffi::OsString {
    std::os::unix::ffi::OsStringExt::from_vec(text.to_vec())
}

/// An option or a path as the JVM's C code reads it.
pub fn c_text(text: &[u8]) -> CString {
    CString::new(text).unwrap_or_default()
}

/// By Java 8's measure: two processors and about 2 GB.
pub fn is_server_class() -> bool {
    system_number(libc::_SC_NPROCESSORS_CONF) >= 2 && physical_memory() >= (2 << 30) - (256 << 20)
}

pub fn physical_memory() -> u64 {
    system_number(libc::_SC_PHYS_PAGES).saturating_mul(system_number(libc::_SC_PAGESIZE))
}

fn system_number(name: libc::c_int) -> u64 {
    // SAFETY: sysconf has no preconditions.
    unsafe { libc::sysconf(name) }.try_into().unwrap_or(0)
}

pub fn make_writable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o644))
}

pub fn without_window(_: &mut Command) {}

/// Ended from outside, as opposed to failed or crashed.
pub fn was_killed(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM)) || status.code() == Some(128 + libc::SIGTERM)
}

/// An open file can be renamed and removed here.
pub fn is_held_by_another(_: &io::Error) -> bool {
    false
}
