//! Tar streams that depend on nothing but their files: the order and the owner are fixed, and so is
//! the date of each file that has none of its own.

use std::io::{BufReader, Write};

use anyhow::Result;
use indicatif::ProgressBar;
use tar::{EntryType, Header};

use crate::tree::{File, Tree};

pub struct Tarball<W: Write> {
    builder: tar::Builder<W>,
    timestamp: u32,
    bar: ProgressBar,
}

impl<W: Write> Tarball<W> {
    pub fn new(output: W, timestamp: u32, bar: &ProgressBar) -> Self {
        Self { builder: tar::Builder::new(output), timestamp, bar: bar.clone() }
    }

    fn header(&self, kind: EntryType, mode: u32, size: u64, owner: u32) -> Header {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(size);
        header.set_uid(owner.into());
        header.set_gid(owner.into());
        header.set_mtime(self.timestamp.into());
        header
    }

    pub fn folder(&mut self, path: &str, mode: u32, owner: u32) -> Result<()> {
        Ok(self.builder.append_data(
            &mut self.header(EntryType::Directory, mode, 0, owner),
            format!("{path}/"),
            std::io::empty(),
        )?)
    }

    fn file(&mut self, path: &str, file: &File) -> Result<()> {
        let size = file.content.size();
        let mut header = self.header(EntryType::Regular, file.mode(), size, 0);
        header.set_mtime(file.modified.unwrap_or(self.timestamp).into());
        let buffer_size = size.clamp(1, 1 << 17) as usize;
        let bytes = BufReader::with_capacity(buffer_size, self.bar.wrap_read(file.content.reader()?));
        Ok(self.builder.append_data(&mut header, path, bytes)?)
    }

    pub fn link(&mut self, path: &str, target: &str) -> Result<()> {
        Ok(self.builder.append_link(&mut self.header(EntryType::Symlink, 0o777, 0, 0), path, target)?)
    }

    pub fn tree(&mut self, tree: &Tree) -> Result<()> {
        tree.folders().into_iter().try_for_each(|folder| self.folder(folder, 0o755, 0))?;
        tree.files.iter().try_for_each(|(path, file)| self.file(path, file))
    }

    pub fn finish(self) -> Result<W> {
        Ok(self.builder.into_inner()?)
    }
}
