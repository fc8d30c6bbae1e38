//! A range of a file on disk that can be read as if it were a whole file.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use tempfile::TempPath;

const BUFFER_SIZE: usize = 64 << 10;

/// Each clone opens the file for itself when it first reads. So clones can read on different threads, and one that
/// has not read yet holds no open file.
pub struct FileRange {
    path: Arc<Path>,
    /// A temporary file stays on disk for as long as a range of it exists.
    temporary: Option<Arc<TempPath>>,
    start: u64,
    length: u64,
    /// The position counts from `start`.
    position: u64,
    file: Option<OpenFile>,
}

struct OpenFile {
    reader: BufReader<fs_err::File>,
    /// The position counts from the start of the file.
    position: u64,
}

impl FileRange {
    pub fn whole(path: &Path) -> io::Result<Self> {
        let length = fs_err::metadata(path)?.len();
        Ok(Self { path: path.into(), temporary: None, start: 0, length, position: 0, file: None })
    }

    pub fn whole_temporary(path: TempPath) -> io::Result<Self> {
        let whole = Self::whole(&path)?;
        Ok(Self { temporary: Some(path.into()), ..whole })
    }

    /// Returns a part of this range, which is cut short if it would reach past the end.
    pub fn part(&self, offset: u64, length: u64) -> Self {
        let length = length.min(self.length.saturating_sub(offset));
        Self { start: self.start + offset, length, position: 0, ..self.clone() }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// Writes the whole range to `output`. Between plain files, `io::copy` leaves the work to the kernel.
    pub fn copy_to(&self, output: &mut fs_err::File) -> io::Result<()> {
        let mut file = fs_err::File::open(&*self.path)?;
        file.seek(SeekFrom::Start(self.start))?;
        if io::copy(&mut file.file().take(self.length), output.file_mut())? != self.length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }
}

impl Clone for FileRange {
    fn clone(&self) -> Self {
        Self { path: self.path.clone(), temporary: self.temporary.clone(), file: None, ..*self }
    }
}

impl Read for FileRange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(OpenFile::open(&self.path)?),
        };
        let left = self.length.saturating_sub(self.position);
        if left == 0 {
            return Ok(0);
        }
        let count = file.read_at(self.start + self.position, left, buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for FileRange {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl OpenFile {
    fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { reader: BufReader::with_capacity(BUFFER_SIZE, fs_err::File::open(path)?), position: 0 })
    }

    fn read_at(&mut self, position: u64, limit: u64, buffer: &mut [u8]) -> io::Result<usize> {
        // Unlike an absolute seek, a relative one keeps what is buffered.
        self.reader.seek_relative(position.wrapping_sub(self.position).cast_signed())?;
        self.position = position;
        let count = self.reader.by_ref().take(limit).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
