//! Reads the files that ship outside jars: those that are included, and those of class folders.

use std::path::Path;

use anyhow::Result;

use crate::request::Request;
use crate::tree::Tree;

pub struct LooseFiles<'a> {
    request: &'a Request,
    /// Tells rpack's own output, which a folder may hold.
    is_output: &'a dyn Fn(&Path) -> bool,
}

impl<'a> LooseFiles<'a> {
    pub fn new(request: &'a Request, is_output: &'a dyn Fn(&Path) -> bool) -> Self {
        Self { request, is_output }
    }

    /// A file as `place`, or a folder's files below `place`.
    pub fn read(&self, source: &Path, place: &str) -> Result<Tree> {
        let mut files = Tree::from_disk(source, place, self.is_output)?;
        // Servers and script engines tell by a file's date whether what they compiled from it is stale.
        files.keep_dates(self.request.latest_date)?;
        Ok(files)
    }
}
