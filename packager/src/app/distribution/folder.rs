//! Describes a distribution as it lies on this machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rpack_java_files::manifest::{self, Manifest};
use tempfile::TempDir;

use super::scripts::{self, Script};
use crate::names::JarName;

/// Paths that are strings here start at the root.
pub struct Distribution {
    /// This is a real path.
    pub root: PathBuf,
    /// The folder or the archive as messages name it.
    pub shown: String,
    /// What the name of the folder or of the archive says.
    pub stated: JarName,
    pub scripts: Vec<Script>,
    /// The code that starts the app without a script, if that is known.
    pub main: Option<MainCode>,
    /// This keeps a root that rpack has unpacked until the run ends.
    pub(super) scratch: Option<Arc<TempDir>>,
}

/// What `java` would be given to start a distribution that needs no script.
pub struct MainCode {
    pub class_path: Vec<String>,
    /// With `None`, the class path begins with a jar that starts as with `java -jar`.
    pub class: Option<String>,
}

impl MainCode {
    pub fn jar(path: impl Into<String>) -> Self {
        Self { class_path: vec![path.into()], class: None }
    }
}

impl Distribution {
    pub fn at(folder: &Path) -> Result<Self> {
        // The `.` makes an empty path the present folder.
        let root = dunce::canonicalize(folder.join("."))?;
        Ok(Self {
            shown: if folder.as_os_str().is_empty() { ".".to_owned() } else { folder.display().to_string() },
            stated: JarName::of_folder(&root.file_name().unwrap_or_default().to_string_lossy()),
            scripts: scripts::find(&root),
            main: None,
            scratch: None,
            root,
        })
    }

    /// Returns the manifest if the distribution is a jar that was unpacked.
    pub fn unpacked_manifest(&self) -> Option<Manifest> {
        manifest_in(&self.root)
    }
}

pub(super) fn manifest_in(folder: &Path) -> Option<Manifest> {
    Some(Manifest::parse(&fs_err::read(folder.join(manifest::ENTRY)).ok()?))
}
