//! A `.jmod` file: a short header, and then a zip file with a module's classes, libraries and other files.

use std::io::{self, Read, Seek, Write};

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The entry that describes the module.
pub const DESCRIPTOR: &str = "classes/module-info.class";
/// The header is `JM`, and then the format's major and minor version.
const HEADER: &[u8] = b"JM\x01\x00";

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] ZipError);

/// The folders at the top of a jmod that hold what a runtime needs. Others hold C headers and manuals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Classes,
    Commands,
    Configuration,
    Legal,
    Libraries,
}

impl Section {
    /// Takes an entry's name apart into its section and its path in that section.
    pub fn split(entry_name: &str) -> Option<(Self, &str)> {
        let (folder, path) = entry_name.split_once('/')?;
        let section = match folder {
            "classes" => Self::Classes,
            "bin" => Self::Commands,
            "conf" => Self::Configuration,
            "legal" => Self::Legal,
            "lib" => Self::Libraries,
            _ => return None,
        };
        Some((section, path))
    }
}

pub struct Jmod<S> {
    archive: ZipArchive<S>,
}

pub struct File<R> {
    pub name: String,
    pub content: R,
}

impl<S: Read + Seek> Jmod<S> {
    /// Reads the directory of the zip file. It does not insist on the header.
    pub fn parse(source: S) -> Result<Self, Error> {
        Ok(Self { archive: ZipArchive::new(source)? })
    }

    pub fn entry_count(&self) -> usize {
        self.archive.len()
    }

    /// Returns the name of each entry, in the order of the indexes.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.archive.file_names_raw()
    }

    /// Opens the entry with this index. Returns `None` if it is a folder or a link.
    pub fn file(&mut self, index: usize) -> Result<Option<File<impl Read>>, Error> {
        let entry = self.archive.by_index(index)?;
        if !entry.is_file() {
            return Ok(None);
        }
        Ok(Some(File { name: entry.name()?.into(), content: entry }))
    }
}

/// Returns a jmod that holds these files.
pub fn write(files: &[File<&[u8]>]) -> Result<Vec<u8>, Error> {
    // Offsets count from the start of the zip file, so it is written apart from the header.
    let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
    for file in files {
        zip.start_file(file.name.as_str(), SimpleFileOptions::DEFAULT)?;
        zip.write_all(file.content).map_err(ZipError::from)?;
    }
    Ok([HEADER, zip.finish()?.get_ref()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_jmod_reads_back() {
        let bytes = write(&[File { name: "lib/a/libb.so".into(), content: b"library" }]).unwrap();
        assert!(bytes.starts_with(b"JM\x01\x00PK"));
        let mut jmod = Jmod::parse(io::Cursor::new(bytes)).unwrap();
        assert_eq!(jmod.entry_count(), 1);
        let file = jmod.file(0).unwrap().unwrap();
        assert_eq!(Section::split(&file.name), Some((Section::Libraries, "a/libb.so")));
        assert_eq!(io::read_to_string(file.content).unwrap(), "library");
    }
}
