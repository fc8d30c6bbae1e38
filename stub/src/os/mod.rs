//! All that differs between operating systems. Each file supplies the same names, and no other
//! part of the launcher has a `cfg`.

use std::ffi::{OsStr, OsString};

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(target_os = "linux")]
mod control_groups;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "macos")]
pub use macos::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

pub const IS_MACOS: bool = cfg!(target_os = "macos");
pub const JAVA_8_ARCH: &str = if cfg!(target_arch = "aarch64") { "aarch64" } else { "amd64" };

/// One of the app's arguments.
#[derive(Debug, Clone)]
pub struct Argument {
    pub text: OsString,
    /// On Windows, where no shell does it, the launcher is to expand this pattern.
    pub wildcard: bool,
}

/// Text on its way to a Java string.
pub enum JavaText {
    /// To be decoded as the JVM decodes file names.
    #[cfg_attr(windows, expect(dead_code))]
    Platform(Vec<u8>),
    Utf16(Vec<u16>),
}

/// Variables to set, or with `None` to remove.
pub type EnvChanges = Vec<(String, Option<OsString>)>;

/// Applies `changes`, and returns those that undo them.
pub fn change_env(changes: EnvChanges) -> EnvChanges {
    let undo = changes.iter().map(|(name, _)| (name.clone(), std::env::var_os(name))).collect();
    for (name, value) in changes {
        set_env(&name, value.as_deref());
    }
    undo
}

pub fn bytes(text: impl AsRef<OsStr>) -> Vec<u8> {
    text.as_ref().as_encoded_bytes().to_vec()
}

pub fn print_error(line: &[u8]) {
    use std::io::Write;
    let _ = std::io::stderr().write_all(&[line, LINE_END].concat());
}

#[cfg(not(target_os = "macos"))]
fn folder_from_env(name: &str) -> Option<std::path::PathBuf> {
    std::env::var_os(name).map(std::path::PathBuf::from).filter(|path| path.is_absolute())
}
