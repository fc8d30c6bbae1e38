//! What is the same on every system.

use std::ffi::{OsStr, OsString};

/// Environment variables by name, each with the value to give it. `None` removes the variable.
pub type EnvChanges = Vec<(String, Option<OsString>)>;

/// The bytes of a path or an argument. They are the platform's own on Unix, and UTF-8 on Windows.
pub fn bytes(text: impl AsRef<OsStr>) -> Vec<u8> {
    text.as_ref().as_encoded_bytes().to_vec()
}

/// The folder that an environment variable names. A relative path counts as none.
#[cfg(not(target_os = "macos"))]
pub fn folder_from_env(name: &str) -> Option<std::path::PathBuf> {
    let path = std::path::PathBuf::from(std::env::var_os(name)?);
    if path.is_absolute() { Some(path) } else { None }
}
