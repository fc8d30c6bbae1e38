//! What Windows does differently from Unix.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::{fs, io};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Globalization::{CP_ACP, WideCharToMultiByte};
use windows_sys::Win32::System::JobObjects as jobs;
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading as processes;

use super::common::{EnvChanges, folder_from_env};

pub const PATH_SEPARATOR: u8 = b';';
/// In place of a text's length, this tells Windows to read up to the NUL and to keep it.
pub const UP_TO_NUL: i32 = -1;

/// Encodes the text as Windows takes it: in UTF-16, with a NUL at its end.
pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// This undoes [`bytes`](super::common::bytes).
pub fn text_from_bytes(text: &[u8]) -> OsString {
    String::from_utf8_lossy(text).into_owned().into()
}

/// Encodes an option or a path as the JVM's C code reads it: in the process's code page.
pub fn c_text(text: &[u8]) -> CString {
    const MOST_BYTES_PER_UNIT: usize = 4;

    let text = wide(text_from_bytes(text));
    let mut encoded = vec![0; text.len() * MOST_BYTES_PER_UNIT];
    let room = encoded.len() as i32;
    // SAFETY: the input is terminated, and the output's length is passed with it. The last two arguments may be null.
    unsafe { WideCharToMultiByte(CP_ACP, 0, text.as_ptr(), UP_TO_NUL, encoded.as_mut_ptr(), room, null(), null_mut()) };
    CStr::from_bytes_until_nul(&encoded).unwrap_or_default().to_owned()
}

pub fn user_cache_dir() -> Option<PathBuf> {
    folder_from_env("LOCALAPPDATA")
}

pub fn user_config_dir() -> Option<PathBuf> {
    folder_from_env("APPDATA")
}

pub fn user_data_dir() -> Option<PathBuf> {
    user_cache_dir()
}

/// Java 8 never calls a Windows machine a server.
pub fn is_server_class() -> bool {
    false
}

fn memory_status() -> Option<MEMORYSTATUSEX> {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the buffer states its own length.
    let is_filled = unsafe { GlobalMemoryStatusEx(&mut status) } != 0;
    if is_filled { Some(status) } else { None }
}

pub fn physical_memory() -> u64 {
    memory_status().map_or(0, |status| status.ullTotalPhys)
}

/// The JVM sizes its heap by no limit here.
pub fn memory_limit() -> Option<u64> {
    None
}

/// The bytes that can still be taken, by the machine and by the job that this process is in.
pub fn spare_memory() -> Option<u64> {
    let mut job = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let class = jobs::JobObjectExtendedLimitInformation;
    let size = size_of_val(&job) as u32;
    // SAFETY: the buffer is the one for this class of information. Outside a job it stays zeroed.
    unsafe { jobs::QueryInformationJobObject(null_mut(), class, (&raw mut job).cast(), size, null_mut()) };
    let status = memory_status()?;
    let mut spare = status.ullAvailPhys.min(status.ullAvailPageFile);
    if job.BasicLimitInformation.LimitFlags & jobs::JOB_OBJECT_LIMIT_JOB_MEMORY != 0 {
        spare = spare.min(job.JobMemoryLimit.saturating_sub(job.PeakJobMemoryUsed) as u64);
    }
    Some(spare)
}

/// This system has no path that is the same for every copy of an app.
pub fn alias_for_app_home(_app_home: &Path, _for_children: bool) -> Option<PathBuf> {
    None
}

/// The locale has no say in how file names are encoded here.
pub fn unicode_locale() -> EnvChanges {
    Vec::new()
}

#[expect(clippy::permissions_set_readonly_false, reason = "here it gives nobody else any access")]
pub fn make_writable(path: &Path) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

pub fn without_window(command: &mut Command) {
    command.creation_flags(processes::CREATE_NO_WINDOW);
}

/// An exit status does not tell here whether the process was ended from outside.
pub fn was_killed(_status: ExitStatus) -> bool {
    false
}

/// Whether the error is one that Windows gives while another program has the file open.
pub fn is_held_by_another(error: &io::Error) -> bool {
    // The packager's errors name their file, and keep the system's code only at the end of their text.
    let text = error.to_string();
    let codes = [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION];
    codes.iter().any(|code| text.ends_with(&format!("(os error {code})")))
}
