//! All that differs between operating systems. Each file supplies the same names, and no other
//! part of the launcher has a `cfg`.

use std::ffi::OsString;

pub use rpack_contract::os::*;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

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

/// Applies `changes`, and returns those that undo them.
pub fn change_env(changes: EnvChanges) -> EnvChanges {
    let undo = changes.iter().map(|(name, _)| (name.clone(), std::env::var_os(name))).collect();
    for (name, value) in changes {
        set_env(&name, value.as_deref());
    }
    undo
}

pub fn own_stamp() -> rpack_contract::executable::stamp::Stamp {
    use rpack_contract::executable::stamp::{STAMP_BYTES, Stamp};
    // SAFETY: a plain read of a static. It is volatile so that the compiler reads the bytes
    // in the file, not the ones in the source.
    Stamp::from_bytes(&unsafe { std::ptr::read_volatile(&STAMP_BYTES) })
}

pub fn print_error(line: &[u8]) {
    use std::io::Write;
    let _ = std::io::stderr().write_all(&[line, LINE_END].concat());
}
