//! Makes a temporary folder of a distribution that is an archive, or that is split into layers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::error::Hint;
use crate::tree::Tree;
use crate::{archive, ui};

/// macOS adds this folder to the zip files that it makes.
const MACOS_EXTRAS: &str = "__MACOSX/";

/// The folders that were made in this run, by what they were made from. All targets share them.
#[derive(Default)]
pub struct Unpacked(HashMap<PathBuf, Arc<TempDir>>);

impl Unpacked {
    pub(super) fn archive(&mut self, path: &Path) -> Result<Arc<TempDir>> {
        self.get_or_make(path, |folder| {
            let file = fs_err::File::open(path)?.into_file();
            let broken_links = archive::unpack(file, folder, &|name| !name.starts_with(MACOS_EXTRAS))
                .with_context(|| format!("cannot unpack {}", path.display()))
                .hint("download or build it again; or unpack it yourself, and pack the folder")?;
            if !broken_links.is_empty() {
                let (archive, links) = (path.display(), broken_links.join("\n  "));
                ui::warn(format_args!("these links lead to nothing in {archive}, and are left out:\n  {links}"));
            }
            Ok(())
        })
    }

    /// `layers` are folders in `parent`, each with where it belongs.
    pub(super) fn layers(&mut self, parent: &Path, layers: &[(PathBuf, &str)]) -> Result<Arc<TempDir>> {
        self.get_or_make(parent, |folder| {
            let mut whole = Tree::default();
            for (layer, place) in layers {
                whole.graft("", Tree::from_disk(layer, place, |_| false)?)?;
            }
            whole.keep_dates(None)?;
            whole.save(folder)
        })
    }

    fn get_or_make(&mut self, source: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Arc<TempDir>> {
        if let Some(made) = self.0.get(source) {
            return Ok(made.clone());
        }
        let folder = Arc::new(tempfile::Builder::new().prefix("rpack-").tempdir()?);
        fill(folder.path())?;
        self.0.insert(source.to_owned(), folder.clone());
        Ok(folder)
    }
}
