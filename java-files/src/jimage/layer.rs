//! One layer of compression: a header and a payload. The unpacked payload may be another layer.

use crate::byte_reader::Reader;

const MAGIC: u32 = 0xCAFE_FAFA;
/// A method may have settings in the string table. This offset says that it has none.
const NO_SETTINGS: u32 = u32::MAX;

pub const HEADER_SIZE: usize = 29;

pub struct Layer<'a> {
    /// The offset of the compression method's name in the string table.
    pub method: u32,
    pub unpacked_size: usize,
    /// Whether the payload unpacks to the resource itself.
    pub is_innermost: bool,
    pub payload: &'a [u8],
}

impl<'a> Layer<'a> {
    /// Returns `None` if the bytes do not begin with a layer's header.
    #[inline]
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        if reader.little_endian_u32()? != MAGIC {
            return None;
        }
        let _payload_size = reader.little_endian_u64()?;
        let unpacked_size = reader.little_endian_u64()?.try_into().ok()?;
        let method = reader.little_endian_u32()?;
        let _settings = reader.little_endian_u32()?;
        let is_innermost = reader.u8()? == 1;
        Some(Self { method, unpacked_size, is_innermost, payload: reader.rest() })
    }

    /// Returns what goes in front of the payload.
    pub fn header(&self) -> [u8; HEADER_SIZE] {
        let fields: [&[u8]; 6] = [
            &MAGIC.to_le_bytes(),
            &(self.payload.len() as u64).to_le_bytes(),
            &(self.unpacked_size as u64).to_le_bytes(),
            &self.method.to_le_bytes(),
            &NO_SETTINGS.to_le_bytes(),
            &[self.is_innermost.into()],
        ];
        let mut header = [0; HEADER_SIZE];
        let mut start = 0;
        for field in fields {
            header[start..start + field.len()].copy_from_slice(field);
            start += field.len();
        }
        header
    }
}
