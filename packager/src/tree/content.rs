//! A file's bytes, which may lie in memory or on disk.

use std::borrow::Cow;
use std::io::{self, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use rpack_contract::digest::Digest;

use crate::host;
use crate::sha256::Sha256Writer;

const LARGEST_BUFFER: u64 = 128 << 10;

/// A clone is cheap, and shares the digests that have been taken.
#[derive(Clone)]
pub struct Content(Arc<Stored>);

struct Stored {
    source: Source,
    size: u64,
    digest: OnceLock<String>,
    sha256: OnceLock<String>,
}

enum Source {
    Memory(Vec<Vec<u8>>),
    Disk(PathBuf),
    /// New bytes come before and after the stretch `kept` of another content.
    Spliced {
        head: Vec<u8>,
        middle: Content,
        kept: Range<u64>,
        tail: Vec<u8>,
    },
}

impl Content {
    fn new(source: Source, size: u64) -> Self {
        Self(Arc::new(Stored { source, size, digest: OnceLock::new(), sha256: OnceLock::new() }))
    }

    pub fn from_chunks(chunks: Vec<Vec<u8>>) -> Self {
        let size = chunks.iter().map(|chunk| chunk.len() as u64).sum();
        Self::new(Source::Memory(chunks), size)
    }

    pub fn from_disk(path: &Path) -> Result<Self> {
        let metadata = fs_err::metadata(path)?;
        if !metadata.is_file() {
            bail!("{} is not a regular file", path.display());
        }
        Ok(Self::new(Source::Disk(path.to_owned()), metadata.len()))
    }

    /// Returns `head`, then the bytes `kept` of this, then `tail`.
    pub fn spliced(&self, head: Vec<u8>, kept: Range<u64>, tail: Vec<u8>) -> Self {
        let size = (head.len() + tail.len()) as u64 + kept.end - kept.start;
        Self::new(Source::Spliced { head, middle: self.clone(), kept, tail }, size)
    }

    pub fn size(&self) -> u64 {
        self.0.size
    }

    pub fn disk_path(&self) -> Option<&Path> {
        match &self.0.source {
            Source::Disk(path) => Some(path),
            Source::Memory(_) | Source::Spliced { .. } => None,
        }
    }

    pub fn reader(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        match &self.0.source {
            Source::Disk(path) => Ok(Box::new(SizedFile { file: fs_err::File::open(path)?, left: self.size() })),
            Source::Memory(chunks) => Ok(Box::new(Chunks { current: &[], rest: chunks.iter() })),
            Source::Spliced { head, middle, kept, tail } => {
                let mut middle = middle.reader()?.take(kept.end);
                io::copy(&mut (&mut middle).take(kept.start), &mut io::sink())?;
                Ok(Box::new(head.as_slice().chain(middle).chain(tail.as_slice())))
            }
        }
    }

    pub fn write_to(&self, output: &mut impl Write) -> io::Result<()> {
        match &self.0.source {
            Source::Memory(chunks) => chunks.iter().try_for_each(|chunk| output.write_all(chunk)),
            Source::Disk(_) | Source::Spliced { .. } => {
                let buffer_size = self.size().clamp(1, LARGEST_BUFFER) as usize;
                io::copy(&mut BufReader::with_capacity(buffer_size, self.reader()?), output).map(drop)
            }
        }
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        if let Source::Memory(chunks) = &self.0.source
            && let [only] = &chunks[..]
        {
            return Ok(only.into());
        }
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.write_to(&mut bytes)?;
        Ok(bytes.into())
    }

    /// Lets `look` read a few parts of a large binary, without reading all of it from disk.
    pub fn inspect<T>(&self, look: impl FnOnce(&[u8]) -> T) -> io::Result<T> {
        Ok(match self.disk_path() {
            Some(path) => look(&host::map(path)?),
            None => look(&self.bytes()?),
        })
    }

    /// Returns up to `length` bytes from the start.
    pub fn head(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.reader()?.take(length).read_to_end(&mut head)?;
        Ok(head)
    }

    /// A fast digest that tells changed files from unchanged ones; see [`rpack_contract::digest`].
    pub fn digest(&self) -> io::Result<&str> {
        if let Some(known) = self.0.digest.get() {
            return Ok(known);
        }
        let mut digest = Digest::default();
        self.write_to(&mut digest)?;
        Ok(self.0.digest.get_or_init(|| digest.hex()))
    }

    /// The SHA-256 in lower-case hex, for where a format or a vendor demands that.
    pub fn sha256(&self) -> io::Result<&str> {
        if let Some(known) = self.0.sha256.get() {
            return Ok(known);
        }
        let mut writer = Sha256Writer::new(io::sink());
        self.write_to(&mut writer)?;
        let (_, sha256) = writer.finish();
        Ok(self.0.sha256.get_or_init(|| sha256))
    }

    /// Makes the new file `path`, sharing blocks with the source where the file system can.
    pub fn save(&self, path: &Path, executable: bool) -> Result<()> {
        let mut file = fs_err::File::create_new(path)?;
        match &self.0.source {
            Source::Memory(_) | Source::Spliced { .. } => self.write_to(&mut file)?,
            Source::Disk(source) => {
                // Between plain files, `io::copy` leaves the work to the kernel.
                let copied = io::copy(fs_err::File::open(source)?.file_mut(), file.file_mut());
                if copied.with_context(|| format!("cannot write {}", path.display()))? != self.size() {
                    return Err(changed(source).into());
                }
            }
        }
        Ok(host::set_mode(path, executable)?)
    }
}

impl<T: Into<Vec<u8>>> From<T> for Content {
    fn from(bytes: T) -> Self {
        Self::from_chunks(vec![bytes.into()])
    }
}

fn changed(path: &Path) -> io::Error {
    io::Error::other(format!("{} changed while it was being packed", path.display()))
}

/// Reads a file, and fails if its size has changed, since archives state a file's size before its bytes.
struct SizedFile {
    file: fs_err::File,
    left: u64,
}

impl Read for SizedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let ended_early = count == 0 && !buffer.is_empty() && self.left > 0;
        if ended_early || count as u64 > self.left {
            return Err(changed(self.file.path()));
        }
        self.left -= count as u64;
        Ok(count)
    }
}

/// Reads several buffers as one.
struct Chunks<'a> {
    current: &'a [u8],
    rest: std::slice::Iter<'a, Vec<u8>>,
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.is_empty() {
            self.current = self.rest.find(|chunk| !chunk.is_empty()).map_or(&[], Vec::as_slice);
        }
        self.current.read(buffer)
    }
}
