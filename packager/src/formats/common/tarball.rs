//! Writes tar streams that depend on nothing but their files: the order and the owner are fixed, and so is
//! the date of each file that has none of its own.

use std::io::{self, BufReader, Write};

use anyhow::Result;
use indicatif::ProgressBar;
use tar::{EntryType, Header};

use super::compression::BUFFER_SIZE;
use crate::tree::{File, Tree};

/// The user and group number of `root`, who owns all that a tree holds.
pub const ROOT_USER: u32 = 0;
/// Everybody may look into a folder, and only its owner may change it.
pub const FOLDER_MODE: u32 = 0o755;
const LINK_MODE: u32 = 0o777;

pub struct Tarball<W: Write> {
    builder: tar::Builder<W>,
    timestamp: u32,
    /// It counts the bytes of the files.
    bar: ProgressBar,
}

impl<W: Write> Tarball<W> {
    pub fn new(output: W, timestamp: u32, bar: &ProgressBar) -> Self {
        Self { builder: tar::Builder::new(output), timestamp, bar: bar.clone() }
    }

    pub fn add_tree(&mut self, tree: &Tree) -> Result<()> {
        self.add_folders_and_files(tree)?;
        self.add_links(tree)
    }

    pub fn add_folders_and_files(&mut self, tree: &Tree) -> Result<()> {
        for folder in tree.folders() {
            self.add_folder(folder, FOLDER_MODE, ROOT_USER)?;
        }
        for (path, file) in &tree.files {
            self.add_file(path, file)?;
        }
        Ok(())
    }

    pub fn add_links(&mut self, tree: &Tree) -> Result<()> {
        for (path, target) in &tree.links {
            let mut header = self.header(EntryType::Symlink, LINK_MODE, ROOT_USER);
            self.builder.append_link(&mut header, path, target)?;
        }
        Ok(())
    }

    pub fn add_folder(&mut self, path: &str, mode: u32, owner: u32) -> Result<()> {
        let mut header = self.header(EntryType::Directory, mode, owner);
        Ok(self.builder.append_data(&mut header, format!("{path}/"), io::empty())?)
    }

    fn add_file(&mut self, path: &str, file: &File) -> Result<()> {
        let size = file.content.size();
        let mut header = self.header(EntryType::Regular, file.mode(), ROOT_USER);
        header.set_size(size);
        header.set_mtime(file.modified.unwrap_or(self.timestamp).into());
        let buffer_size = size.clamp(1, BUFFER_SIZE as u64) as usize;
        let bytes = BufReader::with_capacity(buffer_size, self.bar.wrap_read(file.content.reader()?));
        Ok(self.builder.append_data(&mut header, path, bytes)?)
    }

    /// Returns the header of an entry that is empty and has the fixed date.
    fn header(&self, kind: EntryType, mode: u32, owner: u32) -> Header {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(0);
        header.set_uid(owner.into());
        header.set_gid(owner.into());
        header.set_mtime(self.timestamp.into());
        header
    }

    pub fn finish(self) -> Result<W> {
        Ok(self.builder.into_inner()?)
    }
}
