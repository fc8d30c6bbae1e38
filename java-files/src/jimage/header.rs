//! The seven numbers at the start of a jimage.

use super::error::Error;
use crate::byte_reader::Reader;

const MAGIC: u32 = 0xCAFE_DADA;
const NO_FLAGS: u32 = 0;

/// A JVM reads only the version that it came with. The upper half of the number is the major version.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum FormatVersion {
    /// Java 26 and earlier have this version.
    #[default]
    V1_0 = 0x0001_0000,
    /// This version adds flags for the resources of `--enable-preview`.
    V1_1 = 0x0001_0001,
}

impl FormatVersion {
    fn from_number(number: u32) -> Result<Self, Error> {
        let known = [Self::V1_0, Self::V1_1].into_iter().find(|version| *version as u32 == number);
        known.ok_or(Error::UnknownVersion { major: (number >> u16::BITS) as u16, minor: number as u16 })
    }
}

pub struct Header {
    pub version: FormatVersion,
    /// The number of resources and folders.
    pub entry_count: u32,
    /// The number of slots in the hash table.
    pub table_length: u32,
    pub locations_size: u32,
    pub strings_size: u32,
}

impl Header {
    pub const SIZE: usize = 7 * size_of::<u32>();

    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader(bytes);
        let mut next_number = || reader.little_endian_u32().ok_or(Error::CutOff);
        if next_number()? != MAGIC {
            return Err(Error::NotAJimage);
        }
        let version = FormatVersion::from_number(next_number()?)?;
        let _flags = next_number()?;
        Ok(Self {
            version,
            entry_count: next_number()?,
            table_length: next_number()?,
            locations_size: next_number()?,
            strings_size: next_number()?,
        })
    }

    pub fn write(&self, output: &mut Vec<u8>) {
        let version = self.version as u32;
        let numbers =
            [MAGIC, version, NO_FLAGS, self.entry_count, self.table_length, self.locations_size, self.strings_size];
        output.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
    }
}
