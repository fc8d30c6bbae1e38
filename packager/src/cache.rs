//! rpack's own part of the user's cache folder.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::error::Hint;

pub fn folder() -> Result<PathBuf> {
    rpack_stub::dirs::cache().context("this user has no cache folder").hint("set HOME, or LOCALAPPDATA on Windows")
}
