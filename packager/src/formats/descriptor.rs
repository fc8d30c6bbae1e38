//! What rpack needs to know of an output format, and what a format's writer is given.

use std::path::Path;

use anyhow::Result;

use crate::app::about::About;
use crate::layout::Layout;
use crate::names;
use crate::request::{FormatRequest, SignRequest};
use crate::target::{Os, Target};

pub struct Format {
    /// The value of `--format`.
    pub name: &'static str,
    /// The systems that it can be made for.
    pub systems: &'static [Os],
    /// Whether it compresses many files as one stream. That does best with a jimage that is not compressed itself.
    pub is_solid: bool,
    pub product: Product,
}

pub enum Product {
    /// The app's folder itself. `output` writes it, since it must reuse and protect the folder that it replaces.
    Folder,
    File(FileFormat),
}

pub struct FileFormat {
    pub file_name: fn(&About, Target) -> String,
    /// Whether the file is itself the program that people start.
    pub is_program: bool,
    /// Makes the file at the path, whose folder may also take temporary files.
    pub write: fn(&Input<'_>, &Path) -> Result<()>,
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

/// The start of most files' names, as in `tool-1.2.0-linux-x64`.
pub fn file_stem(about: &About, target: Target) -> String {
    names::file_name(&format!("{}-{}-{target}", about.name, about.version), target.os())
}
