//! Reads jars, the ones inside jars too, from many threads at once. A [`Jar`] holds no open file,
//! so there can be thousands.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tempfile::TempPath;
use zip::read::ZipFileEntry;
use zip::{CompressionMethod, ZipArchive};

use super::manifest::{self, Manifest};
use crate::error::{Hint, fail};
use crate::{tree, ui};

/// For an entry that is read whole: a class, a manifest, a service file.
pub const MAX_ENTRY_BYTES: u64 = 64 << 20;
const REBUILD: &str = "build or download the jar again";

/// A stretch of a file. A clone opens the file for itself, when it first reads.
pub struct Window {
    path: Arc<PathBuf>,
    /// Keeps an unpacked inner jar on disk.
    temporary: Option<Arc<TempPath>>,
    start: u64,
    length: u64,
    position: u64,
    open: Option<(BufReader<fs_err::File>, u64)>,
}

impl Window {
    fn whole(path: &Path) -> io::Result<Self> {
        let length = fs_err::metadata(path)?.len();
        Ok(Self { path: Arc::new(path.to_owned()), temporary: None, start: 0, length, position: 0, open: None })
    }
}

impl Clone for Window {
    fn clone(&self) -> Self {
        Self { path: self.path.clone(), temporary: self.temporary.clone(), open: None, ..*self }
    }
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (file, file_position) = match &mut self.open {
            Some(open) => open,
            None => self.open.insert((BufReader::with_capacity(1 << 16, fs_err::File::open(&*self.path)?), 0)),
        };
        let left = self.length.saturating_sub(self.position);
        if left == 0 {
            return Ok(0);
        }
        let wanted = self.start + self.position;
        file.seek_relative(wanted.wrapping_sub(*file_position) as i64)?;
        *file_position = wanted;
        let count = file.take(left).read(buffer)?;
        self.position += count as u64;
        *file_position += count as u64;
        Ok(count)
    }
}

impl Seek for Window {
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

pub struct Jar {
    /// For messages: the path, and for an inner jar `!/` and its entry.
    pub name: Arc<str>,
    archive: ZipArchive<Window>,
    window: Window,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Self> {
        let window = Window::whole(path)?;
        Self::in_window(window.clone(), path.display().to_string()).or_else(|error| {
            let mut start = [0; 4];
            let begins_as_zip = window.clone().read_exact(&mut start).is_ok() && start == *b"PK\x03\x04";
            let what = if begins_as_zip { "is cut off or damaged" } else { "is not a jar: it is no zip file" };
            Err(error.context(format!("{} {what}", path.display()))).hint(REBUILD)
        })
    }

    fn in_window(window: Window, name: String) -> Result<Self> {
        // The clone has let go of the file.
        Ok(Self { name: name.into(), archive: ZipArchive::new(window.clone())?.clone(), window })
    }

    pub fn size(&self) -> u64 {
        self.window.length
    }

    /// Java finds the directory of such a file by an offset that the prefix has made wrong.
    pub fn is_zip64_after_a_prefix(&self) -> bool {
        self.archive.offset() > 0 && self.archive.len() > usize::from(u16::MAX)
    }

    pub fn entry(&self, index: usize) -> Result<ZipFileEntry<'_>> {
        Ok(self.archive.by_index_data(index)?)
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.archive.file_names_raw()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.archive.index_for_name_raw(name.as_bytes())
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.find(name).map(|index| Ok(self.reader().read(index)?.to_vec())).transpose()
    }

    /// Java finds it in any letter case, and takes the last.
    pub fn manifest_index(&self) -> Option<usize> {
        self.names()
            .enumerate()
            .filter(|(_, name)| name.eq_ignore_ascii_case(manifest::ENTRY.as_bytes()))
            .last()
            .map(|found| found.0)
    }

    pub fn manifest(&self) -> Result<Manifest> {
        let bytes = self.manifest_index().map(|index| self.reader().read(index).map(<[u8]>::to_vec)).transpose()?;
        Ok(Manifest::parse(&bytes.unwrap_or_default()))
    }

    pub fn reader(&self) -> EntryReader<'_> {
        let inflater = libdeflater::Decompressor::new();
        EntryReader { jar: self, archive: self.archive.clone(), inflater, stored: Vec::new(), plain: Vec::new() }
    }

    /// `None` if the entry is no zip file.
    pub fn inner(&self, index: usize) -> Result<Option<Self>> {
        let mut archive = self.archive.clone();
        let entry = self.entry(index)?;
        let name = format!("{}!/{}", self.name, String::from_utf8_lossy(entry.name_raw()));
        let unreadable = || format!("cannot read {name}");
        let window = if entry.compression() == CompressionMethod::Stored {
            let offset = archive.by_index_raw(index).with_context(unreadable)?.data_start().unwrap_or_default();
            let length = entry.compressed_size().min(self.size().saturating_sub(offset));
            Window { start: self.window.start + offset, length, position: 0, ..self.window.clone() }
        } else {
            let mut unpacked = tempfile::Builder::new().prefix("rpack-").tempfile()?;
            let mut packed =
                BufReader::with_capacity(1 << 17, archive.by_index(index).with_context(unreadable)?.take(entry.size()));
            io::copy(&mut packed, &mut unpacked).with_context(unreadable).hint(REBUILD)?;
            let whole = Window::whole(unpacked.path())?;
            Window { temporary: Some(unpacked.into_temp_path().into()), ..whole }
        };
        Ok(Self::in_window(window, name).ok())
    }

    pub fn is_signed(&self) -> bool {
        self.names().any(|name| name.starts_with(b"META-INF/") && is_signature(&String::from_utf8_lossy(name)))
    }

    /// A copy in which only these entries, given by index, differ.
    pub fn with_entries(&self, replaced: &BTreeMap<usize, Vec<u8>>) -> Result<Vec<u8>> {
        let mut archive = self.archive.clone();
        let mut copy = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            match replaced.get(&index) {
                Some(bytes) => {
                    copy.start_file(entry.name()?, entry.options().system(zip::System::Unix))?;
                    copy.write_all(bytes)?;
                }
                None => copy.raw_copy_file(entry)?,
            }
        }
        Ok(copy.finish()?.into_inner())
    }
}

pub fn is_signature(name: &str) -> bool {
    tree::parent(name) == "META-INF" && tree::has_extension(name, &["SF"])
}

/// One thread's buffers for reading a jar's entries.
pub struct EntryReader<'a> {
    jar: &'a Jar,
    archive: ZipArchive<Window>,
    inflater: libdeflater::Decompressor,
    stored: Vec<u8>,
    plain: Vec<u8>,
}

impl EntryReader<'_> {
    pub fn read(&mut self, index: usize) -> Result<&[u8]> {
        let (jar, entry) = (self.jar, self.jar.entry(index)?);
        let name = || String::from_utf8_lossy(entry.name_raw());
        if entry.size().max(entry.compressed_size()) > MAX_ENTRY_BYTES {
            fail!("{} in {} is larger than the limit of {} MiB for such an entry", name(), jar.name,
                  MAX_ENTRY_BYTES >> 20;
                  "no real class or manifest is that large: check where the jar came from");
        }
        let bytes =
            self.unpack(index).with_context(|| format!("{} is damaged at {}", jar.name, name())).hint(REBUILD)?;
        // Java does not look at checksums, so such a jar may still run.
        if libdeflater::crc32(bytes) != entry.crc32() {
            ui::warn(format_args!("{} has entries with a wrong checksum, and may be damaged", jar.name));
        }
        Ok(bytes)
    }

    /// Unpacks no more of an entry than these first bytes.
    pub fn read_up_to(&mut self, index: usize, length: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.archive.by_index(index)?.take(length).read_to_end(&mut bytes);
        read.with_context(|| format!("{} is damaged", self.jar.name)).hint(REBUILD)?;
        Ok(bytes)
    }

    fn unpack(&mut self, index: usize) -> Result<&[u8]> {
        let mut entry = self.archive.by_index_raw(index)?;
        let stored = at_least(&mut self.stored, entry.compressed_size());
        entry.read_exact(stored)?;
        match entry.compression() {
            CompressionMethod::Stored => Ok(stored),
            CompressionMethod::Deflated => {
                let plain = at_least(&mut self.plain, entry.size());
                let length =
                    self.inflater.deflate_decompress(stored, plain).ok().context("its compressed data is not valid")?;
                Ok(&plain[..length])
            }
            other => bail!("Java cannot read the compression method {other}"),
        }
    }
}

fn at_least(buffer: &mut Vec<u8>, length: u64) -> &mut [u8] {
    if buffer.len() < length as usize {
        *buffer = vec![0; length as usize];
    }
    &mut buffer[..length as usize]
}
