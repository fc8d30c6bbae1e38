//! How a jimage stores a location, which is the name, offset and size of one resource or folder.
//!
//! A location is a list of attributes. Each is a byte with its kind and length, and then a big-endian value.
//! An attribute whose value is 0 is left out.

use crate::byte_reader::Reader;

/// The kinds of attributes.
const END: u8 = 0;
const MODULE: u8 = 1;
const PARENT: u8 = 2;
const BASE: u8 = 3;
const EXTENSION: u8 = 4;
const OFFSET: u8 = 5;
const COMPRESSED_SIZE: u8 = 6;
const SIZE: u8 = 7;
const PREVIEW_FLAGS: u8 = 8;
const KIND_COUNT: usize = 9;

/// The lowest bits of an attribute's first byte hold the value's length minus one. The kind is above them.
const LENGTH_BITS: u8 = 3;
const LENGTH_MASK: u8 = (1 << LENGTH_BITS) - 1;

/// The name is `/module/parent/base.extension`, and each of its four parts is an offset into the strings.
#[derive(Default)]
pub struct Attributes {
    pub module: usize,
    pub parent: usize,
    pub base: usize,
    pub extension: usize,
    /// The offset counts from the end of the strings.
    pub offset: usize,
    /// This is 0 if the resource is not compressed.
    pub compressed_size: usize,
    pub size: usize,
    pub preview_flags: usize,
}

impl Attributes {
    #[inline]
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        let mut attributes = Self::default();
        // The limit keeps a damaged file from making every location as long as the file.
        for _ in 0..KIND_COUNT {
            let first_byte = reader.u8()?;
            let field = match first_byte >> LENGTH_BITS {
                END => break,
                MODULE => &mut attributes.module,
                PARENT => &mut attributes.parent,
                BASE => &mut attributes.base,
                EXTENSION => &mut attributes.extension,
                OFFSET => &mut attributes.offset,
                COMPRESSED_SIZE => &mut attributes.compressed_size,
                SIZE => &mut attributes.size,
                PREVIEW_FLAGS => &mut attributes.preview_flags,
                _ => return None,
            };
            *field = reader.number(usize::from(first_byte & LENGTH_MASK) + 1)?;
        }
        Some(attributes)
    }

    pub fn write(&self, output: &mut Vec<u8>) {
        write_attribute(MODULE, self.module, output);
        write_attribute(PARENT, self.parent, output);
        write_attribute(BASE, self.base, output);
        write_attribute(EXTENSION, self.extension, output);
        write_attribute(OFFSET, self.offset, output);
        write_attribute(COMPRESSED_SIZE, self.compressed_size, output);
        write_attribute(SIZE, self.size, output);
        write_attribute(PREVIEW_FLAGS, self.preview_flags, output);
        output.push(END);
    }

    #[inline]
    pub fn is_compressed(&self) -> bool {
        self.compressed_size != 0
    }

    /// Returns how many bytes the resource takes up in the file.
    #[inline]
    pub fn stored_size(&self) -> usize {
        if self.is_compressed() { self.compressed_size } else { self.size }
    }
}

fn write_attribute(kind: u8, value: usize, output: &mut Vec<u8>) {
    if value == 0 {
        return;
    }
    let leading_zero_bytes = (value.leading_zeros() / u8::BITS) as usize;
    let bytes = &value.to_be_bytes()[leading_zero_bytes..];
    output.push(kind << LENGTH_BITS | (bytes.len() as u8 - 1));
    output.extend(bytes);
}
