//! Maps a JDK's `lib/modules` into memory, and tells a damaged file from one that is too new for rpack.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use memmap2::Mmap;
use rpack_java_files::jimage::{Entry, Error, FormatVersion, Jimage, Location};

use super::too_new::TooNew;
use crate::host;

/// Where a JDK or a runtime has its jimage.
pub const JIMAGE_PATH: &str = "lib/modules";

/// Its methods fail with [`TooNew`] where the file is of a later format.
pub struct JimageFile {
    jimage: Jimage<Mmap>,
}

impl JimageFile {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { jimage: Jimage::parse(host::map(path)?).map_err(mark_too_new)? })
    }

    pub fn version(&self) -> FormatVersion {
        self.jimage.version()
    }

    /// Returns the string table, to which compressed resources refer.
    pub fn strings(&self) -> &[u8] {
        self.jimage.strings()
    }

    /// Returns all resources in the order in which they are stored.
    pub fn entries(&self) -> Result<Vec<Entry<'_>>> {
        self.jimage.entries().map_err(mark_too_new)
    }

    /// Returns the unpacked resource.
    pub fn read(&self, location: &Location) -> Result<Cow<'_, [u8]>> {
        self.jimage.read(location).map_err(mark_too_new)
    }

    /// Returns the resource as the file has it, which may be compressed.
    pub fn stored(&self, location: &Location) -> &[u8] {
        self.jimage.stored(location)
    }

    /// Returns the resource as a zlib stream, if it is stored as just that.
    pub fn zlib_stream(&self, location: &Location) -> Option<&[u8]> {
        self.jimage.zlib_stream(location)
    }

    /// Gives back the memory that holds this range of the file. It is read from disk again if it is needed.
    pub fn free_memory(&self, range: Range<usize>) {
        host::release(self.jimage.bytes(), range);
    }
}

/// Turns an error about an unknown format into [`TooNew`].
fn mark_too_new(error: Error) -> anyhow::Error {
    match error {
        Error::UnknownVersion { major, minor } => {
            TooNew(format!("version {major}.{minor} of the jimage format")).into()
        }
        Error::UnknownCompression(method) => TooNew(format!("the compression `{method}`")).into(),
        damaged => damaged.into(),
    }
}
