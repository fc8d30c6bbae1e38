//! An app as a tree of files in memory: paths, modes, dates, and where the bytes come from. Nothing
//! about it depends on the host's file system.

mod content;
mod file;
mod path;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

pub use content::Content;
pub use file::File;
pub use path::*;

use crate::error::Hint;
use crate::host;

#[derive(Clone, Default)]
pub struct Tree {
    pub files: BTreeMap<String, File>,
    /// The folders that must exist even with nothing in them.
    pub empty_folders: BTreeSet<String>,
    /// Each symbolic link's path and target. Only packages and images add them, since an app's folder
    /// must also survive a zip file and a Windows host.
    pub links: BTreeMap<String, String>,
}

impl Tree {
    pub fn put(&mut self, path: impl Into<String>, content: impl Into<Content>) {
        self.files.insert(path.into(), File::new(content, false));
    }

    pub fn put_executable(&mut self, path: impl Into<String>, content: impl Into<Content>) {
        self.files.insert(path.into(), File::new(content, true));
    }

    /// Reads a file as `place`, or a folder's files below `place`. Links are followed. `skip` is given
    /// each real path, and may leave out a file or a whole folder.
    pub fn from_disk(source: &Path, place: &str, skip: impl Fn(&Path) -> bool) -> Result<Self> {
        let mut tree = Self::default();
        let real = dunce::canonicalize(source).with_context(|| format!("cannot read {}", source.display()))?;
        let is_skipped = |entry: &DirEntry| {
            if entry.path_is_symlink()
                && let Ok(target) = dunce::canonicalize(entry.path())
            {
                return skip(&target);
            }
            skip(entry.path())
        };
        let entries = WalkDir::new(&real).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry)) {
            // A link that leads nowhere has no real path, so `skip` is given its own.
            if let Err(error) = &entry
                && error.path().is_some_and(|path| path.is_symlink() && skip(path))
            {
                continue;
            }
            let entry = entry.hint("repair or remove that link or file")?;
            let path = join(place, &portable(entry.path().strip_prefix(&real)?)?);
            if !entry.file_type().is_dir() {
                tree.files.insert(path, File::from_disk(entry.path())?);
            } else if !path.is_empty() {
                tree.empty_folders.insert(path);
            }
        }
        Ok(tree)
    }

    /// Gives each file from disk the date that it has there, or `latest` if that is earlier.
    pub fn keep_dates(&mut self, latest: Option<u32>) -> Result<()> {
        for file in self.files.values_mut() {
            file.keep_date(latest)?;
        }
        Ok(())
    }

    /// Adds `other` below `folder`. Two different files with one path are an error.
    pub fn graft(&mut self, folder: &str, other: Self) -> Result<()> {
        self.empty_folders.extend(other.empty_folders.iter().map(|path| join(folder, path)));
        self.links.extend(other.links.into_iter().map(|(path, target)| (join(folder, &path), target)));
        for (path, file) in other.files {
            let path = join(folder, &path);
            if let Some(present) = self.files.get(&path)
                && present.content.digest()? != file.content.digest()?
            {
                let clash = anyhow!("{} and {} would both be {path} in the app", origin(present), origin(&file));
                return Err(clash).hint("give one another place with --include SOURCE=DESTINATION");
            }
            self.files.entry(path).or_insert(file);
        }
        Ok(())
    }

    /// Moves everything below `folder`.
    pub fn below(self, folder: &str) -> Self {
        self.renamed(|path| join(folder, path))
    }

    /// `new_path` must keep different paths apart.
    pub fn renamed(self, new_path: impl Fn(&str) -> String) -> Self {
        Self {
            files: self.files.into_iter().map(|(path, file)| (new_path(&path), file)).collect(),
            empty_folders: self.empty_folders.iter().map(|path| new_path(path)).collect(),
            links: self.links.into_iter().map(|(path, target)| (new_path(&path), target)).collect(),
        }
    }

    /// Returns all folders. Parents come before their children.
    pub fn folders(&self) -> BTreeSet<&str> {
        let mut folders: BTreeSet<&str> = self.empty_folders.iter().map(String::as_str).collect();
        for mut path in self.files.keys().chain(self.links.keys()).chain(&self.empty_folders).map(String::as_str) {
            while let Some((parent, _)) = path.rsplit_once('/')
                && folders.insert(parent)
            {
                path = parent;
            }
        }
        folders
    }

    pub fn size(&self) -> u64 {
        self.files.values().map(|file| file.content.size()).sum()
    }

    /// The SHA-256 of each file, by its path. Each content is hashed only once, however often this is asked.
    pub fn sha256_inventory(&self) -> Result<BTreeMap<&str, &str>> {
        let files = self.largest_first().into_iter().par_bridge();
        files.map(|(path, file)| Ok((path.as_str(), file.content.sha256()?))).collect()
    }

    /// Writes the tree into the empty folder `root`.
    pub fn save(&self, root: &Path) -> Result<()> {
        self.save_reusing(root, |_, _, _| false)
    }

    /// As [`Self::save`], but `reuse` is offered each path, file and destination first. It returns whether it
    /// has put the file there by other means.
    pub fn save_reusing(&self, root: &Path, reuse: impl Fn(&str, &File, &Path) -> bool + Sync) -> Result<()> {
        ensure!(self.links.is_empty(), "an app's folder cannot hold links");
        host::set_mode(root, true)?;
        for folder in self.folders() {
            fs_err::create_dir(root.join(folder))?;
            host::set_mode(&root.join(folder), true)?;
        }
        self.largest_first().into_iter().par_bridge().try_for_each(|(path, file)| {
            let destination = root.join(path);
            if reuse(path, file, &destination) { Ok(()) } else { file.save(&destination) }
        })
    }

    /// Returns the files in the order that keeps all cores busy to the end.
    pub fn largest_first(&self) -> Vec<(&String, &File)> {
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|(_, file)| std::cmp::Reverse(file.content.size()));
        files
    }
}

/// Names a file in a message.
fn origin(file: &File) -> String {
    match file.content.disk_path() {
        Some(path) => path.display().to_string(),
        None => "a file of rpack's".to_owned(),
    }
}
