//! What Linux and macOS share.

use std::ffi::{CString, OsString};
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

pub const PATH_SEPARATOR: u8 = b':';

/// This undoes [`bytes`](super::common::bytes).
pub fn text_from_bytes(text: &[u8]) -> OsString {
    OsString::from_vec(text.to_vec())
}

/// Encodes an option or a path as the JVM's C code reads it.
pub fn c_text(text: &[u8]) -> CString {
    CString::new(text).unwrap_or_default()
}

/// Whether Java 8 would call this machine a server, and so pick another default VM.
pub fn is_server_class() -> bool {
    const LEAST_PROCESSORS: u64 = 2;
    /// This is 2 GB, less what the hardware may keep to itself.
    const LEAST_MEMORY: u64 = (2 << 30) - (256 << 20);

    system_number(libc::_SC_NPROCESSORS_CONF) >= LEAST_PROCESSORS && physical_memory() >= LEAST_MEMORY
}

pub fn physical_memory() -> u64 {
    system_number(libc::_SC_PHYS_PAGES).saturating_mul(system_number(libc::_SC_PAGESIZE))
}

fn system_number(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(name) }.try_into().unwrap_or(0)
}

pub fn make_writable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o644))
}

/// No program gets a window unasked here.
pub fn without_window(_command: &mut Command) {}

/// Whether the process was ended from outside, and did not fail or crash.
pub fn was_killed(status: ExitStatus) -> bool {
    /// A JVM catches SIGTERM, and then exits with the status that a shell would report for it.
    const AFTER_SIGTERM: i32 = 128 + libc::SIGTERM;

    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM)) || status.code() == Some(AFTER_SIGTERM)
}

/// An open file can be renamed and removed here.
pub fn is_held_by_another(_error: &io::Error) -> bool {
    false
}
