//! Reads a jar as Java does, from many threads at once, and copies one with some of its entries changed.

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

    /// An empty signature file signs nothing. Spring Boot adds one to a jar that has signed jars in it.
    pub fn is_signed(&self) -> bool {
        let has_content = |index| self.entry(index).is_ok_and(|entry| entry.size() > 0);
        self.names().enumerate().any(|(index, name)| is_signature(name) && has_content(index))
    }

    /// Whether the entry is not compressed.
    pub fn is_stored(&self, index: usize) -> Result<bool, Error> {
        Ok(self.entry(index)?.compression() == CompressionMethod::Stored)
    }

    /// Returns where an entry's bytes begin in the source, or `None` if the entry is compressed.
    pub fn offset_if_uncompressed(&self, index: usize) -> Result<Option<u64>, Error> {
        if !self.is_stored(index)? {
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

    /// Returns how many bytes stand in front of the first entry, as those of a start script do.
    pub fn prefix_length(&self) -> Result<u64, Error> {
        let mut first_start = self.archive.central_directory_start();
        for index in 0..self.archive.len() {
            first_start = first_start.min(self.entry(index)?.header_start());
        }
        Ok(first_start)
    }

    /// Writes a copy of the jar with these edits, which go by index. Entries keep their order and their dates, and
    /// all but the replaced ones are copied without being unpacked.
    pub fn write_edited<W: Write + Seek>(&self, mut edits: Edits<'_>, output: W) -> Result<W, Error> {
        let mut archive = self.archive.clone();
        let mut copy = ZipWriter::new(output);
        copy.set_raw_comment(archive.comment().into())?;
        for index in 0..archive.len() {
            let edit = edits.remove(&index);
            if matches!(edit, Some(Edit::Remove)) {
                continue;
            }
            let entry = archive.by_index_raw(index)?;
            match edit {
                Some(Edit::Rename(name)) => copy.raw_copy_file_rename(entry, name)?,
                Some(Edit::Replace(mut content)) => {
                    // Spring Boot notes in the comment that an inner jar must be unpacked.
                    let options = entry.options().system(zip::System::Unix).into_full_options();
                    copy.start_file(entry.name()?, options.with_file_comment(entry.comment()))?;
                    io::copy(&mut content, &mut copy)?;
                }
                Some(Edit::Remove) | None => copy.raw_copy_file(entry)?,
            }
        }
        Ok(copy.finish()?)
    }
}

/// What becomes of an entry in a copy of its jar.
pub enum Edit<'a> {
    Remove,
    Rename(String),
    /// The new content is compressed as the old one was.
    Replace(Box<dyn Read + Send + 'a>),
}

pub type Edits<'a> = BTreeMap<usize, Edit<'a>>;

impl Edit<'_> {
    pub fn replace_with(bytes: Vec<u8>) -> Self {
        Self::Replace(Box::new(io::Cursor::new(bytes)))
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
    fn a_copy_differs_in_the_edited_entries_only() {
        let original = jar_of(&["kept", "replaced", "removed", "renamed"], CompressionMethod::Deflated);
        let original = Jar::parse(io::Cursor::new(&original)).unwrap();
        let edits = [(1, Edit::replace_with(b"new".to_vec())), (2, Edit::Remove), (3, Edit::Rename("moved".into()))];
        let mut output = io::Cursor::new(Vec::new());
        output.write_all(b"#!/bin/sh\n").unwrap();
        let copy = Jar::parse(original.write_edited(edits.into(), output).unwrap()).unwrap();

        assert_eq!(Vec::from_iter(copy.names()), [&b"kept"[..], b"replaced", b"moved"]);
        for (index, content) in ["kept", "new", "renamed"].into_iter().enumerate() {
            assert_eq!(copy.reader().read(index).unwrap().bytes, content.as_bytes());
        }
        assert_eq!((original.prefix_length().unwrap(), copy.prefix_length().unwrap()), (0, 10));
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
