//! Maps a JDK's `lib/modules` into memory, and tells a damaged file from one that is too new for rpack.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use memmap2::Mmap;
use rpack_java_files::jimage::{Entry, Error, FormatVersion, Jimage};

use crate::host;

/// Where a JDK or a runtime has its jimage.
pub const JIMAGE_PATH: &str = "lib/modules";

/// Something in a JDK that is not damaged, but was invented after this version of rpack.
#[derive(Debug, thiserror::Error)]
#[error("{0} is unknown to this version of rpack")]
pub struct TooNew(pub String);

/// Its methods fail with [`TooNew`] where the file is of a later format.
pub struct JimageFile {
    jimage: Jimage<Mmap>,
}

impl JimageFile {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { jimage: Jimage::parse(host::map(path)?).map_err(for_the_user)? })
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
        self.jimage.entries().map_err(for_the_user)
    }

    /// Returns the unpacked resource.
    pub fn read(&self, location: &Location) -> Result<Cow<'_, [u8]>> {
        self.jimage.read(location).map_err(for_the_user)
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
    pub fn release(&self, range: Range<usize>) {
        host::release(self.jimage.bytes(), range);
    }
}

fn for_the_user(error: Error) -> anyhow::Error {
    match error {
        Error::UnknownVersion { major, minor } => {
            TooNew(format!("version {major}.{minor} of the jimage format")).into()
        }
        Error::UnknownCompression(method) => TooNew(format!("the compression `{method}`")).into(),
        damaged => damaged.into(),
    }
}

// Callers are moving from all that follows to `JimageFile`.
pub use rpack_java_files::jimage::{FormatVersion as Format, Location};

struct Shared<B>(std::sync::Arc<B>);

impl<B: AsRef<[u8]>> AsRef<[u8]> for Shared<B> {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

pub struct Image<B> {
    pub bytes: std::sync::Arc<B>,
    pub format: Format,
    jimage: Jimage<Shared<B>>,
}

impl<B: AsRef<[u8]>> Image<B> {
    pub fn parse(bytes: B) -> Result<Self> {
        let bytes = std::sync::Arc::new(bytes);
        let jimage = Jimage::parse(Shared(bytes.clone())).map_err(for_the_user)?;
        Ok(Self { bytes, format: jimage.version(), jimage })
    }

    pub fn strings(&self) -> &[u8] {
        self.jimage.strings()
    }

    pub fn resources(&self) -> Result<Vec<(&str, String, Location)>> {
        Ok(self.jimage.entries()?.into_iter().map(|entry| (entry.module, entry.path, entry.location)).collect())
    }

    pub fn stored(&self, location: &Location) -> &[u8] {
        self.jimage.stored(location)
    }

    pub fn zlib_stream(&self, location: &Location) -> Option<&[u8]> {
        self.jimage.zlib_stream(location)
    }

    pub fn read(&self, location: &Location) -> Result<Cow<'_, [u8]>> {
        self.jimage.read(location).map_err(for_the_user)
    }
}
