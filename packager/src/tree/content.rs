//! A file's bytes, which may lie in memory or on disk.

use std::borrow::Cow;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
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
    Memory(Vec<u8>),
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

    /// Returns the bytes in `range`, without reading them.
    pub fn slice(&self, range: Range<u64>) -> Self {
        self.spliced(Vec::new(), range, Vec::new())
    }

    pub fn reader(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        self.reader_from(0)
    }

    fn reader_from(&self, start: u64) -> io::Result<Box<dyn Read + Send + '_>> {
        match &self.0.source {
            Source::Disk(path) => Ok(Box::new(SizedFile { file: self.open(path, start)?, left: self.size() - start })),
            Source::Memory(bytes) => Ok(Box::new(after(bytes, start))),
            Source::Spliced { head, middle, kept, tail } => {
                let past_head = start.saturating_sub(head.len() as u64);
                let middle_start = (kept.start + past_head).min(kept.end);
                let past_middle = past_head - (middle_start - kept.start);
                let middle = middle.reader_from(middle_start)?.take(kept.end - middle_start);
                Ok(Box::new(after(head, start).chain(middle).chain(after(tail, past_middle))))
            }
        }
    }

    /// Opens the file at `path`, which holds this content, at the offset `start`.
    fn open(&self, path: &Path, start: u64) -> io::Result<fs_err::File> {
        let mut file = fs_err::File::open(path)?;
        if file.metadata()?.len() != self.size() {
            return Err(changed(path));
        }
        file.seek(SeekFrom::Start(start))?;
        Ok(file)
    }

    pub fn write_to(&self, output: &mut impl Write) -> io::Result<()> {
        match &self.0.source {
            Source::Memory(bytes) => output.write_all(bytes),
            Source::Disk(_) | Source::Spliced { .. } => {
                let buffer_size = self.size().clamp(1, LARGEST_BUFFER) as usize;
                io::copy(&mut BufReader::with_capacity(buffer_size, self.reader()?), output).map(drop)
            }
        }
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        if let Source::Memory(bytes) = &self.0.source {
            return Ok(bytes.into());
        }
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.reader()?.read_to_end(&mut bytes)?;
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

    /// Makes the new file `path`.
    pub fn save(&self, path: &Path, executable: bool) -> Result<()> {
        let mut file = fs_err::File::create_new(path)?;
        self.append_to(file.file_mut()).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(host::set_mode(path, executable)?)
    }

    /// As [`Self::write_to`], but the kernel does the copying, and shares blocks where the file system can.
    pub fn append_to(&self, file: &mut std::fs::File) -> io::Result<()> {
        match &self.0.source {
            Source::Memory(bytes) => file.write_all(bytes),
            Source::Disk(_) => self.append_range_to(0..self.size(), file),
            Source::Spliced { head, middle, kept, tail } => {
                file.write_all(head)?;
                middle.append_range_to(kept.clone(), file)?;
                file.write_all(tail)
            }
        }
    }

    fn append_range_to(&self, range: Range<u64>, file: &mut std::fs::File) -> io::Result<()> {
        let length = range.end - range.start;
        let Some(path) = self.disk_path() else {
            return io::copy(&mut self.reader_from(range.start)?.take(length), file).map(drop);
        };
        let copied = io::copy(&mut self.open(path, range.start)?.file().take(length), file)?;
        if copied == length { Ok(()) } else { Err(changed(path)) }
    }
}

impl<T: Into<Vec<u8>>> From<T> for Content {
    fn from(bytes: T) -> Self {
        let bytes = bytes.into();
        let size = bytes.len() as u64;
        Self::new(Source::Memory(bytes), size)
    }
}

/// Returns what is left of `bytes` after the first `count`.
fn after(bytes: &[u8], count: u64) -> &[u8] {
    &bytes[count.min(bytes.len() as u64) as usize..]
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    fn range_in(length: usize, ends: [Index; 2]) -> Range<usize> {
        let [one, other] = ends.map(|end| end.index(length + 1));
        one.min(other)..one.max(other)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_slice_of_a_spliced_file_is_read_and_saved(
            [head, middle, tail] in prop::array::uniform3(prop::collection::vec(any::<u8>(), 0..9)),
            kept in any::<[Index; 2]>(),
            sliced in any::<[Index; 2]>(),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let path = |name| folder.path().join(name);
            let wide = |range: &Range<usize>| range.start as u64..range.end as u64;
            fs_err::write(path("middle"), &middle).unwrap();
            let kept = range_in(middle.len(), kept);
            let whole = [&head, &middle[kept.clone()], &tail].concat();
            let spliced = Content::from_disk(&path("middle")).unwrap().spliced(head, wide(&kept), tail);
            let sliced = range_in(whole.len(), sliced);

            spliced.save(&path("whole"), false).unwrap();
            spliced.slice(wide(&sliced)).save(&path("slice"), false).unwrap();
            prop_assert_eq!(&fs_err::read(path("whole")).unwrap(), &whole);
            prop_assert_eq!(&fs_err::read(path("slice")).unwrap(), &whole[sliced]);
        }
    }
}
