//! What rpack needs to know of an output format, and what a format's writer is given.

use std::path::Path;

use anyhow::Result;

use super::common::compress::Compressor;
use super::common::mark::ExistingFile;
use crate::app::about::About;
use crate::layout::Layout;
use crate::request::{FormatRequest, SignRequest};
use crate::target::{Arch, Os, Target};
use crate::{names, ui};

pub struct Format {
    /// The value of `--format` that chooses it.
    pub name: &'static str,
    /// The systems that it can be made for.
    pub systems: &'static [Os],
    pub product: Product,
}

/// What a format leaves in the output folder.
pub enum Product {
    /// The app's folder itself. `output` writes it, since it must reuse and protect the folder that it replaces.
    Folder,
    File(FileFormat),
}

/// A format whose product is one file.
pub struct FileFormat {
    pub file_name: fn(&About, Target) -> String,
    /// Whether the file is itself the program that people start.
    pub is_program: bool,
    /// Makes the file at the path, whose folder may also take temporary files.
    pub write: fn(&Input<'_>, &Path) -> Result<()>,
    /// Whether any version of `write` made this file, even if it was signed since. rpack replaces no
    /// other. It is asked about files of every kind, and an error counts as a no.
    pub is_made_by_rpack: fn(&mut ExistingFile) -> Result<bool>,
}

/// All that a writer may use.
pub struct Input<'a> {
    pub layout: &'a Layout<'a>,
    pub request: &'a FormatRequest,
    pub signing: &'a SignRequest,
}

impl Format {
    pub fn serves(&self, target: Target) -> bool {
        self.systems.contains(&target.os())
    }
}

impl Input<'_> {
    /// It shows a bar for making the file at `path`, which is full once it has had the bytes of all the app's files.
    pub fn compressor(&self, path: &Path) -> Compressor {
        Compressor {
            is_thorough: self.request.compress,
            is_x86: self.layout.target.arch() == Arch::X64,
            bar: ui::progress(path.file_name().unwrap_or_default().display(), self.layout.tree.size()),
        }
    }
}

/// Returns the start of most files' names, as in `tool-1.2.0-linux-x64`.
pub fn file_stem(about: &About, target: Target) -> String {
    names::file_name(&format!("{}-{}-{target}", about.name, about.version), target.os())
}
