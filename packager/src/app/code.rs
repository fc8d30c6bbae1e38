//! Describes one jar or class folder of the app.

use std::path::PathBuf;
use std::sync::Arc;

use super::module_names;
use super::scan::Scan;
use crate::tree;

pub struct Code {
    /// Where it lies on this machine.
    pub source: PathBuf,
    /// Where it lies in the packed app, from the app home.
    pub path: String,
    pub scan: Arc<Scan>,
}

impl Code {
    /// Returns the name that it would have on the module path.
    pub(super) fn module_name(&self) -> Option<String> {
        module_names::derive(self.scan.module.as_ref(), &self.scan.manifest, tree::file_name(&self.path))
    }
}
