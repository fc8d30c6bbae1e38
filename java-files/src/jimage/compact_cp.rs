//! The `compact-cp` compression, which replaces texts in a class's constant pool by references to the jimage's
//! string table.

use super::strings;
use crate::byte_reader::Reader;
use crate::class_file::tag;

/// This tag is followed by the offset of a text in the string table.
const SHARED_TEXT: u8 = 23;
/// This tag is followed by the offsets of a descriptor that has no class names, and of those names.
const SHARED_DESCRIPTOR: u8 = 25;
/// A class file has its magic number and its version before the count of its constants.
const BYTES_BEFORE_POOL: usize = 8;

/// A number takes four bytes, unless its first byte has this bit. Then the next two bits give its length in bytes,
/// and the lowest five are the top of its value.
const SHORT_NUMBER: u8 = 0x80;
const LENGTH_MASK: u8 = 0b11;
const TOP_BITS: u32 = 5;
const TOP_MASK: u8 = (1 << TOP_BITS) - 1;
const LONG_NUMBER_LENGTH: usize = 4;

const TWO_BYTE_LIMIT: u32 = 1 << (TOP_BITS + u8::BITS);
const THREE_BYTE_LIMIT: u32 = 1 << (TOP_BITS + 2 * u8::BITS);

/// Appends the constant that stands for the text at `offset` in the string table.
#[inline]
pub fn write_reference(offset: u32, output: &mut Vec<u8>) {
    let marker = |length: u8| SHORT_NUMBER | length << TOP_BITS;
    let [highest, high, middle, low] = offset.to_be_bytes();
    if offset < TWO_BYTE_LIMIT {
        output.extend([SHARED_TEXT, marker(2) | middle, low]);
    } else if offset < THREE_BYTE_LIMIT {
        output.extend([SHARED_TEXT, marker(3) | high, middle, low]);
    } else {
        output.extend([SHARED_TEXT, highest, high, middle, low]);
    }
}

fn read_number(reader: &mut Reader<'_>) -> Option<usize> {
    let first_byte = *reader.rest().first()?;
    if first_byte & SHORT_NUMBER == 0 {
        return reader.number(LONG_NUMBER_LENGTH);
    }
    reader.u8()?;
    let top = usize::from(first_byte & TOP_MASK);
    let bytes_left = usize::from(first_byte >> TOP_BITS & LENGTH_MASK).checked_sub(1)?;
    Some(top << (8 * bytes_left) | reader.number(bytes_left)?)
}

/// Undoes the compression. Returns `None` if the class is damaged, or if its pool grows beyond `class_size`.
pub fn expand(compact: &[u8], class_size: usize, string_table: &[u8]) -> Option<Vec<u8>> {
    let mut reader = Reader(compact);
    let mut class = reader.take(BYTES_BEFORE_POOL)?.to_vec();
    let slot_count = reader.u16()?;
    class.extend(slot_count.to_be_bytes());

    let mut slot = 1;
    while slot < usize::from(slot_count) {
        let tag = reader.u8()?;
        slot += tag::slots(tag);
        match tag {
            tag::UTF8 => write_text(reader.counted_bytes()?, class_size, &mut class)?,
            SHARED_TEXT => write_text(read_shared_text(&mut reader, string_table)?, class_size, &mut class)?,
            SHARED_DESCRIPTOR => write_text(&read_descriptor(&mut reader, string_table)?, class_size, &mut class)?,
            _ => {
                class.push(tag);
                class.extend(reader.take(tag::fixed_length(tag)?)?);
            }
        }
    }
    class.extend(reader.rest());
    Some(class)
}

/// Appends a `UTF8` constant.
fn write_text(text: &[u8], class_size: usize, class: &mut Vec<u8>) -> Option<()> {
    if class.len() >= class_size {
        return None;
    }
    class.push(tag::UTF8);
    class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
    class.extend(text);
    Some(())
}

fn read_shared_text<'a>(reader: &mut Reader<'_>, string_table: &'a [u8]) -> Option<&'a [u8]> {
    strings::read(string_table, read_number(reader)?, u16::MAX.into())
}

/// Reads a descriptor such as `(L;I)L;`, and puts a package and a class name after each `L`.
fn read_descriptor(reader: &mut Reader<'_>, string_table: &[u8]) -> Option<Vec<u8>> {
    let template = read_shared_text(reader, string_table)?;
    let names_size = read_number(reader)?;
    let mut names = Reader(reader.take(names_size)?);

    let mut descriptor = Vec::new();
    for &byte in template {
        descriptor.push(byte);
        if byte != b'L' {
            continue;
        }
        let package = read_shared_text(&mut names, string_table)?;
        if !package.is_empty() {
            descriptor.extend(package);
            descriptor.push(b'/');
        }
        descriptor.extend(read_shared_text(&mut names, string_table)?);
        if descriptor.len() > usize::from(u16::MAX) {
            return None;
        }
    }
    Some(descriptor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_as_short_as_its_offset_allows() {
        let lengths =
            [(0, 3), (TWO_BYTE_LIMIT - 1, 3), (TWO_BYTE_LIMIT, 4), (THREE_BYTE_LIMIT - 1, 4), (THREE_BYTE_LIMIT, 5)];
        for (offset, length) in lengths {
            let mut reference = Vec::new();
            write_reference(offset, &mut reference);
            assert_eq!(reference.len(), length);
            assert_eq!(read_number(&mut Reader(&reference[1..])), Some(offset as usize));
        }
    }

    #[test]
    fn a_shared_descriptor_gets_its_class_names_back() {
        let string_table = b"\0(L;I)L;\0java/io\0File\0Top\0";
        let one_byte = |number: u8| SHORT_NUMBER | 1 << TOP_BITS | number;
        let template = [0, 0, 0, 1];
        let size_and_names = [4, 9, 17, 0, 22].map(one_byte);
        let operands = [&template[..], &size_and_names].concat();
        assert_eq!(read_descriptor(&mut Reader(&operands), string_table).unwrap(), b"(Ljava/io/File;I)LTop;");
    }
}
