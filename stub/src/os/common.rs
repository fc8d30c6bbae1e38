//! The types and the few functions that the code for all systems shares.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};

use rpack_contract::os::EnvChanges;

pub const IS_LINUX: bool = cfg!(target_os = "linux");
pub const IS_MACOS: bool = cfg!(target_os = "macos");
/// Java 8 names some of its folders after the processor in this way.
pub const JAVA_8_ARCH: &str = if cfg!(target_arch = "aarch64") { "aarch64" } else { "amd64" };
const LINE_END: &[u8] = if cfg!(windows) { b"\r\n" } else { b"\n" };

/// One of the app's arguments.
#[derive(Clone)]
pub struct Argument {
    pub text: OsString,
    /// The launcher is to expand this argument's wildcards. That happens on Windows, where no shell does it.
    pub is_pattern: bool,
    /// It stood in a Windows command line with no quotes.
    pub is_bare: bool,
}

impl Argument {
    pub fn literal(text: OsString) -> Self {
        Self { text, is_pattern: false, is_bare: false }
    }
}

/// Text on its way to a Java string.
pub enum JavaText {
    /// These bytes are to be decoded as the JVM decodes file names.
    #[cfg_attr(windows, expect(dead_code))]
    Platform(Vec<u8>),
    #[cfg_attr(unix, expect(dead_code))]
    Utf16(Vec<u16>),
}

/// When the functions that a library imports are looked up. Windows always does that at once.
#[derive(Clone, Copy)]
pub enum Binding {
    Now,
    Lazy,
}

/// The name by which a variable is compared with others. Windows ignores the case of its letters.
pub fn variable_name(name: &str) -> String {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() }
}

/// Prints a line on stderr, with the system's own line end.
pub fn print_error(line: &[u8]) {
    let _ = io::stderr().write_all(&[line, LINE_END].concat());
}

/// The changes that will undo `changes`, which have not been made yet.
pub fn undoing(changes: &EnvChanges) -> EnvChanges {
    changes.iter().map(|(name, _)| (name.clone(), env::var_os(name))).collect()
}
