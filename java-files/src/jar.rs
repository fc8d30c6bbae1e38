//! Reads a jar as Java does, from many threads at once, and copies one with some of its entries replaced.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, Write};

pub use zip::read::ZipFileEntry as Entry;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::class_file::module_info;
use crate::manifest;

/// A zip file begins with this, unless something such as a start script stands in front of it.
pub const ZIP_MAGIC: [u8; 4] = *b"PK\x03\x04";
/// The largest entry that [`EntryReader::read`] takes into memory. It is meant for classes and small text files.
pub const MAX_ENTRY_BYTES: u64 = 64 << 20;
/// A multi-release jar has a folder in here for each Java release that gets classes of its own.
const VERSIONS_FOLDER: &str = "META-INF/versions/";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Zip(#[from] ZipError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than {MAX_ENTRY_BYTES} bytes")]
    EntryTooLarge,
    #[error("its compressed data is not valid")]
    InvalidCompressedData,
    #[error("Java cannot read the compression method {0}")]
    UnsupportedCompression(CompressionMethod),
}

/// The directory of a jar. Entries go by their index in it.
///
/// `S` is the source of the bytes, such as a `Cursor<&[u8]>`. Each reader works on a clone of it, which must have a
/// position of its own.
#[derive(Clone)]
pub struct Jar<S> {
    archive: ZipArchive<S>,
}

impl<S: Read + Seek + Clone> Jar<S> {
    pub fn parse(source: S) -> Result<Self, Error> {
        Ok(Self { archive: ZipArchive::new(source)? })
    }

    /// Java cannot open such a file: it looks for the directory at an offset that the prefix has made wrong.
    pub fn is_zip64_after_a_prefix(&self) -> bool {
        self.archive.offset() > 0 && self.archive.len() > usize::from(u16::MAX)
    }

    pub fn entry(&self, index: usize) -> Result<Entry<'_>, Error> {
        Ok(self.archive.by_index_data(index)?)
    }

    /// Returns the name of each entry, in the order of the indexes.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.archive.file_names_raw()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.archive.index_for_name_raw(name.as_bytes())
    }

    /// Java finds the manifest in any letter case, and takes the last of several.
    pub fn manifest_index(&self) -> Option<usize> {
        let mut last = None;
        for (index, name) in self.names().enumerate() {
            if name.eq_ignore_ascii_case(manifest::ENTRY.as_bytes()) {
                last = Some(index);
            }
        }
        last
    }

    /// Finds the first `module-info.class`, at the top or in the folder of a Java release.
    pub fn module_descriptor_index(&self) -> Option<usize> {
        self.names().position(is_module_descriptor)
    }

    pub fn is_signed(&self) -> bool {
        self.names().any(is_signature)
    }

    /// Returns where an entry's bytes begin in the source, or `None` if the entry is compressed.
    pub fn offset_if_uncompressed(&self, index: usize) -> Result<Option<u64>, Error> {
        if self.entry(index)?.compression() != CompressionMethod::Stored {
            return Ok(None);
        }
        let mut archive = self.archive.clone();
        Ok(Some(archive.by_index_raw(index)?.data_start().unwrap_or_default()))
    }

    pub fn reader(&self) -> EntryReader<'_, S> {
        EntryReader {
            jar: self,
            archive: self.archive.clone(),
            inflater: libdeflater::Decompressor::new(),
            stored: Vec::new(),
            inflated: Vec::new(),
        }
    }

    /// Returns a copy of the jar in which the entries with these indexes have new contents. The others are copied
    /// as they are, without being unpacked.
    pub fn with_entries(&self, replaced: &BTreeMap<usize, Vec<u8>>) -> Result<Vec<u8>, Error> {
        let mut archive = self.archive.clone();
        let mut copy = ZipWriter::new(io::Cursor::new(Vec::new()));
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            if let Some(bytes) = replaced.get(&index) {
                copy.start_file(entry.name()?, entry.options().system(zip::System::Unix))?;
                copy.write_all(bytes)?;
            } else {
                copy.raw_copy_file(entry)?;
            }
        }
        Ok(copy.finish()?.into_inner())
    }
}

/// One thread's means of reading a jar's entries. Its buffers serve for one entry after another.
pub struct EntryReader<'a, S> {
    jar: &'a Jar<S>,
    archive: ZipArchive<S>,
    inflater: libdeflater::Decompressor,
    stored: Vec<u8>,
    inflated: Vec<u8>,
}

pub struct Unpacked<'a> {
    pub bytes: &'a [u8],
    /// Java does not look at checksums, so a wrong one is no error.
    pub has_right_checksum: bool,
}

impl<S: Read + Seek + Clone> EntryReader<'_, S> {
    /// Unpacks a whole entry of up to [`MAX_ENTRY_BYTES`].
    pub fn read(&mut self, index: usize) -> Result<Unpacked<'_>, Error> {
        let entry = self.jar.entry(index)?;
        if entry.size().max(entry.compressed_size()) > MAX_ENTRY_BYTES {
            return Err(Error::EntryTooLarge);
        }
        let stored = front_of(&mut self.stored, entry.compressed_size());
        self.archive.by_index_raw(index)?.read_exact(stored)?;
        let bytes: &[u8] = match entry.compression() {
            CompressionMethod::Stored => stored,
            CompressionMethod::Deflated => {
                let inflated = front_of(&mut self.inflated, entry.size());
                let length = self.inflater.deflate_decompress(stored, inflated);
                &inflated[..length.map_err(|_| Error::InvalidCompressedData)?]
            }
            other => return Err(Error::UnsupportedCompression(other)),
        };
        Ok(Unpacked { bytes, has_right_checksum: libdeflater::crc32(bytes) == entry.crc32() })
    }

    /// Opens an entry of any size, and unpacks only as much of it as is read.
    pub fn stream(&mut self, index: usize) -> Result<impl Read, Error> {
        Ok(self.archive.by_index(index)?)
    }
}

/// Returns the first `length` bytes of a buffer, which is replaced if it is too small.
fn front_of(buffer: &mut Vec<u8>, length: u64) -> &mut [u8] {
    let length = length as usize;
    if buffer.len() < length {
        *buffer = vec![0; length];
    }
    &mut buffer[..length]
}

/// An entry's name, taken apart as in a multi-release jar.
#[derive(Debug, PartialEq, Eq)]
pub struct VersionedName<'a> {
    /// The first Java release that sees the entry. It is `None` for an entry that all releases see.
    pub release: Option<u32>,
    /// The name under which Java finds the entry.
    pub path: &'a str,
}

impl<'a> VersionedName<'a> {
    #[inline]
    pub fn parse(name: &'a str) -> Self {
        if let Some(rest) = name.strip_prefix(VERSIONS_FOLDER)
            && let Some((folder, path)) = rest.split_once('/')
            && let Ok(release) = folder.parse()
        {
            return Self { release: Some(release), path };
        }
        Self { release: None, path: name }
    }

    /// Returns the entry's whole name.
    pub fn entry_name(&self) -> String {
        match self.release {
            Some(release) => format!("{VERSIONS_FOLDER}{release}/{}", self.path),
            None => self.path.to_owned(),
        }
    }
}

#[inline]
pub fn is_module_descriptor(name: &[u8]) -> bool {
    name.ends_with(module_info::FILE_NAME.as_bytes())
        && VersionedName::parse(&String::from_utf8_lossy(name)).path == module_info::FILE_NAME
}

/// Whether the entry is a signature file, `META-INF/*.SF`.
#[inline]
pub fn is_signature(name: &[u8]) -> bool {
    let Some(file) = name.strip_prefix(b"META-INF/") else { return false };
    let has_extension = file.last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b".SF"));
    has_extension && !file.contains(&b'/')
}

#[cfg(test)]
mod tests {
    use zip::write::SimpleFileOptions;

    use super::*;

    /// Writes a jar in which each entry holds its own name.
    fn jar_of(names: &[&str], method: CompressionMethod) -> Vec<u8> {
        let mut jar = ZipWriter::new(io::Cursor::new(Vec::new()));
        for name in names {
            jar.start_file(*name, SimpleFileOptions::DEFAULT.compression_method(method)).unwrap();
            jar.write_all(name.as_bytes()).unwrap();
        }
        jar.finish().unwrap().into_inner()
    }

    #[test]
    fn a_copy_differs_in_the_replaced_entries_only() {
        let original = jar_of(&["kept", "replaced"], CompressionMethod::Deflated);
        let original = Jar::parse(io::Cursor::new(&original)).unwrap();
        let copy = original.with_entries(&[(1, b"new".to_vec())].into()).unwrap();
        let copy = Jar::parse(io::Cursor::new(&copy)).unwrap();
        assert_eq!(copy.reader().read(0).unwrap().bytes, b"kept");
        assert_eq!(copy.reader().read(1).unwrap().bytes, b"new");
    }

    #[test]
    fn an_entry_with_a_wrong_checksum_is_still_read() {
        let mut bytes = jar_of(&["entry"], CompressionMethod::Stored);
        let offset = Jar::parse(io::Cursor::new(&bytes)).unwrap().offset_if_uncompressed(0).unwrap().unwrap();
        bytes[offset as usize] = b'E';
        let jar = Jar::parse(io::Cursor::new(&bytes)).unwrap();
        let mut reader = jar.reader();
        let unpacked = reader.read(0).unwrap();
        assert_eq!(unpacked.bytes, b"Entry");
        assert!(!unpacked.has_right_checksum);
    }

    #[test]
    fn special_entries_are_found_as_java_finds_them() {
        let names = [
            "META-INF/MANIFEST.MF",
            "meta-inf/manifest.mf",
            "shaded/module-info.class",
            "META-INF/versions/9/module-info.class",
            "META-INF/deeper/A.SF",
        ];
        let bytes = jar_of(&names, CompressionMethod::Stored);
        let jar = Jar::parse(io::Cursor::new(&bytes)).unwrap();
        assert_eq!(jar.manifest_index(), Some(1));
        assert_eq!(jar.module_descriptor_index(), Some(3));
        assert!(!jar.is_signed());
        assert!(is_signature(b"META-INF/signer.sf"));
    }
}
