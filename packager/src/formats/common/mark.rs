//! The mark by which rpack tells its own files from all others, and a file that is searched for it.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

/// rpack writes this into its files, so that it never replaces another's.
///
/// Each format has one field for it, and only that field counts: the words may as well be in a
/// README, or in an archive that holds one of rpack's files.
pub const MARK: &str = "Made by rpack";

const HEAD_SIZE: u64 = 256;

/// A file of any kind that lies in the output folder. Each format in turn is asked whether it made it.
pub struct ExistingFile {
    head: Vec<u8>,
    reader: BufReader<fs_err::File>,
}

impl ExistingFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = Self { head: Vec::new(), reader: BufReader::new(fs_err::File::open(path)?) };
        file.head = file.read_start(HEAD_SIZE)?;
        Ok(file)
    }

    /// Returns the first bytes, by which a format can rule out most files with no further reading.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// Returns up to `length` bytes from the start.
    pub fn read_start(&mut self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Returns a reader that stands at the start.
    pub fn reader(&mut self) -> io::Result<&mut BufReader<fs_err::File>> {
        self.reader_at(SeekFrom::Start(0))
    }

    pub fn reader_at(&mut self, position: SeekFrom) -> io::Result<&mut BufReader<fs_err::File>> {
        self.reader.seek(position)?;
        Ok(&mut self.reader)
    }
}
