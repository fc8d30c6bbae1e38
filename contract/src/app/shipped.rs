//! Tells the files that rpack unpacked from those that the app or its user has written or changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::inventory::Inventory;
use super::layout::native_path;
use crate::executable::payload::Index;
use crate::{digest, retry};

/// An unpacked app, with what it held at first. Paths start at its root.
pub struct Shipped {
    pub root: PathBuf,
    files: BTreeMap<PathBuf, ShippedFile>,
    folders: BTreeSet<PathBuf>,
}

struct ShippedFile {
    /// A file whose digest is not known counts as unchanged.
    digest: Option<String>,
    is_program: bool,
}

impl Shipped {
    fn new(root: PathBuf) -> Self {
        Self { root, files: BTreeMap::new(), folders: BTreeSet::new() }
    }

    pub fn of_index(root: PathBuf, index: Index) -> Self {
        let mut shipped = Self::new(root);
        for file in index.files {
            match file.path.strip_suffix('/') {
                Some(folder) => shipped.add_folder(folder),
                None => {
                    shipped.add_file(&file.path, ShippedFile { digest: Some(file.digest), is_program: file.is_program })
                }
            }
        }
        shipped
    }

    /// An inventory does not list itself, so `inventory_path` tells where it lies.
    pub fn of_inventory(root: PathBuf, inventory: Inventory, inventory_path: &str) -> Self {
        let mut shipped = Self::new(root);
        for (path, digest) in inventory.digests {
            shipped.add_file(&path, ShippedFile { digest, is_program: false });
        }
        for folder in &inventory.folders {
            shipped.add_folder(folder);
        }
        shipped.add_file(inventory_path, ShippedFile { digest: None, is_program: true });
        shipped
    }

    fn add_file(&mut self, path: &str, file: ShippedFile) {
        if let Some((folder, _)) = path.rsplit_once('/') {
            self.add_folder(folder);
        }
        self.files.insert(native_path(path), file);
    }

    fn add_folder(&mut self, path: &str) {
        let path = native_path(path);
        let folders = path.ancestors().filter(|folder| !folder.as_os_str().is_empty());
        self.folders.extend(folders.map(Path::to_owned));
    }

    /// From here on the file counts as the user's.
    pub fn forget(&mut self, path: &Path) {
        self.files.remove(path);
    }

    pub fn is_program(&self, path: &Path) -> bool {
        self.files.get(path).is_some_and(|file| file.is_program)
    }

    pub fn is_unchanged(&self, path: &Path) -> bool {
        let Some(file) = self.files.get(path) else { return false };
        let on_disk = self.root.join(path);
        if !on_disk.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return false;
        }
        let Some(expected) = &file.digest else { return true };
        digest::of_file(&on_disk).is_ok_and(|found| found == *expected)
    }

    /// Every file, link and empty folder that is not as rpack unpacked it.
    pub fn users_files(&self) -> io::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        let mut pending = Vec::new();
        if self.root.exists() {
            pending.push(PathBuf::new());
        }
        while let Some(folder) = pending.pop() {
            let mut is_empty = true;
            for entry in fs::read_dir(self.root.join(&folder))? {
                let entry = entry?;
                let path = folder.join(entry.file_name());
                is_empty = false;
                if entry.file_type()?.is_dir() {
                    pending.push(path);
                } else if !self.is_unchanged(&path) {
                    found.push(path);
                }
            }
            if is_empty && !folder.as_os_str().is_empty() && !self.folders.contains(&folder) {
                found.push(folder);
            }
        }
        Ok(found)
    }

    /// Leaves only what is the user's.
    pub fn remove_unchanged(&self) -> io::Result<()> {
        // The jars in `lib` go before `jre`: a start-up cache's builder notices that, and lets go of the runtime.
        for path in self.files.keys().rev() {
            if self.is_unchanged(path) {
                retry::while_held(|| fs::remove_file(self.root.join(path)))?;
            }
        }
        // A folder that still holds something stays.
        for folder in self.folders.iter().rev() {
            let _ = fs::remove_dir(self.root.join(folder));
        }
        Ok(())
    }
}
