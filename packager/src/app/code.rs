//! Describes one jar or class folder of the app.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::module_names;
use super::scan::Scan;
use crate::jar::Jar;
use crate::tree;

#[derive(Clone)]
pub struct Code {
    /// Where it lies on this machine. For a library of a Spring Boot jar, `!/` and its entry follow that jar's path.
    pub source: PathBuf,
    /// The temporary file that was made of it, if it is part of a Spring Boot jar that is unpacked.
    pub copy: Option<PathBuf>,
    /// Where it lies in the packed app, from the app home.
    pub path: String,
    pub scan: Arc<Scan>,
}

impl Code {
    /// Returns where its classes are read from.
    pub(super) fn file(&self) -> &Path {
        self.copy.as_ref().unwrap_or(&self.source)
    }

    pub(super) fn open_jar(&self) -> Result<Jar> {
        Jar::open_as(self.file(), &self.source.display().to_string())
    }

    /// Returns the name that it would have on the module path.
    pub(super) fn module_name(&self) -> Option<String> {
        module_names::derive(self.scan.module.as_ref(), &self.scan.manifest, tree::file_name(&self.path))
    }
}
