//! Reads a class file: the constant pool at once, and the rest only on request.

use std::ops::Range;

use super::format::{MAGIC, MAJOR_VERSION_OFFSET};
use super::tag::{self, UTF8_HEADER_LENGTH};
use crate::byte_reader::Reader;

/// Stands in place of an offset for index 0, and for the index after a `long` or a `double`.
const EMPTY_SLOT: u32 = 0;

pub struct ClassFile<'a> {
    bytes: &'a [u8],
    /// The feature release of Java that the class needs, such as 21.
    pub java_release: u32,
    /// Where each constant's tag is in `bytes`, by the constant's index.
    constant_offsets: Vec<u32>,
    body_offset: usize,
}

/// What follows the constant pool.
pub struct Body<'a> {
    pub flags: u16,
    pub name: &'a str,
    pub super_class: Option<&'a str>,
    pub interfaces: Vec<&'a str>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Vec<Attribute<'a>>,
}

/// A field or method that the class declares.
pub struct Member<'a> {
    pub flags: u16,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub attributes: Vec<Attribute<'a>>,
}

/// A field or method that the class uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberRef<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

pub struct Attribute<'a> {
    pub name: &'a str,
    pub body: &'a [u8],
}

impl<'a> ClassFile<'a> {
    /// Reads no further than the constant pool. Returns `None` if the bytes up to there are malformed.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes.strip_prefix(&MAGIC)?);
        let _minor_version = reader.u16()?;
        let major_version = reader.u16()?;
        let slot_count = usize::from(reader.u16()?);

        let mut constant_offsets = Vec::with_capacity(slot_count.min(bytes.len()) + 1);
        constant_offsets.push(EMPTY_SLOT);
        while constant_offsets.len() < slot_count {
            let offset = bytes.len() - reader.rest().len();
            constant_offsets.push(u32::try_from(offset).ok()?);
            let tag = reader.u8()?;
            if tag == tag::UTF8 {
                reader.counted_bytes()?;
                continue;
            }
            reader.take(tag::fixed_length(tag)?)?;
            if tag::slots(tag) == 2 {
                constant_offsets.push(EMPTY_SLOT);
            }
        }

        let java_release = major_version.checked_sub(MAJOR_VERSION_OFFSET)?.into();
        let body_offset = bytes.len() - reader.rest().len();
        Some(Self { bytes, java_release, constant_offsets, body_offset })
    }

    #[inline]
    fn offset_of(&self, index: u16) -> Option<usize> {
        match *self.constant_offsets.get(usize::from(index))? {
            EMPTY_SLOT => None,
            offset => Some(offset as usize),
        }
    }

    #[inline]
    fn offsets(&self) -> impl Iterator<Item = usize> {
        self.constant_offsets.iter().filter(|&&offset| offset != EMPTY_SLOT).map(|&offset| offset as usize)
    }

    pub(super) fn slot_count(&self) -> usize {
        self.constant_offsets.len()
    }

    /// Returns where the constant pool ends.
    pub(super) fn body_offset(&self) -> usize {
        self.body_offset
    }

    #[inline]
    pub(super) fn indexes(&self) -> impl Iterator<Item = u16> {
        (1..self.constant_offsets.len()).filter_map(|index| u16::try_from(index).ok())
    }

    /// Returns the tag of the constant with this index.
    #[inline]
    pub fn tag(&self, index: u16) -> Option<u8> {
        Some(self.bytes[self.offset_of(index)?])
    }

    /// Returns a reader of what follows the tag of the constant with this index.
    #[inline]
    pub fn operands(&self, index: u16) -> Option<Reader<'a>> {
        Some(Reader(&self.bytes[self.offset_of(index)? + 1..]))
    }

    /// Returns the tag of each constant.
    #[inline]
    pub fn tags(&self) -> impl Iterator<Item = u8> {
        self.offsets().map(|offset| self.bytes[offset])
    }

    /// Returns where the text of each `UTF8` constant is in the file.
    #[inline]
    pub fn text_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.offsets().filter(|&offset| self.bytes[offset] == tag::UTF8).map(|offset| {
            let length = u16::from_be_bytes([self.bytes[offset + 1], self.bytes[offset + 2]]);
            let start = offset + UTF8_HEADER_LENGTH;
            start..start + usize::from(length)
        })
    }

    /// Returns the text of each `UTF8` constant, without decoding it.
    #[inline]
    pub fn texts(&self) -> impl Iterator<Item = &'a [u8]> {
        self.text_ranges().map(|range| &self.bytes[range])
    }

    /// Returns the text of a `UTF8` constant.
    ///
    /// Java's modified UTF-8 differs from the standard kind only for NUL and beyond U+FFFF. A text with such a
    /// character is returned as `?`.
    pub fn text(&self, index: u16) -> Option<&'a str> {
        if self.tag(index)? != tag::UTF8 {
            return None;
        }
        let bytes = self.operands(index)?.counted_bytes()?;
        Some(str::from_utf8(bytes).unwrap_or("?"))
    }

    /// Returns the text that a class, module, package or string constant points to.
    pub fn name(&self, index: u16) -> Option<&'a str> {
        self.text(self.operands(index)?.u16()?)
    }

    /// Returns the string constants, without the names and descriptors that are texts too.
    pub fn strings(&self) -> impl Iterator<Item = &'a str> {
        self.indexes().filter(|&index| self.tag(index) == Some(tag::STRING)).filter_map(|index| self.name(index))
    }

    /// Returns the classes that this one is linked to, without array classes.
    pub fn linked_classes(&self) -> impl Iterator<Item = &'a str> {
        let classes = self.indexes().filter(|&index| self.tag(index) == Some(tag::CLASS));
        classes.filter_map(|index| self.name(index)).filter(|name| !name.starts_with('['))
    }

    /// Returns the strings that the class's code and fields have as constants.
    pub fn string_constants(&self) -> impl Iterator<Item = &'a str> {
        let strings = self.indexes().filter(|&index| self.tag(index) == Some(tag::STRING));
        strings.filter_map(|index| self.name(index))
    }

    /// Returns what a field or method constant refers to.
    pub fn member_ref(&self, index: u16) -> Option<MemberRef<'a>> {
        if !matches!(self.tag(index)?, tag::FIELD_REF | tag::METHOD_REF | tag::INTERFACE_METHOD_REF) {
            return None;
        }
        let mut operands = self.operands(index)?;
        let class = self.name(operands.u16()?)?;
        let mut name_and_type = self.operands(operands.u16()?)?;
        let name = self.text(name_and_type.u16()?)?;
        let descriptor = self.text(name_and_type.u16()?)?;
        Some(MemberRef { class, name, descriptor })
    }

    /// Returns each field and method that this class uses.
    pub fn member_refs(&self) -> impl Iterator<Item = MemberRef<'a>> {
        self.indexes().filter_map(|index| self.member_ref(index))
    }

    /// Reads the rest of the file. Returns `None` if it is malformed.
    pub fn body(&self) -> Option<Body<'a>> {
        let mut reader = Reader(&self.bytes[self.body_offset..]);
        let flags = reader.u16()?;
        let name = self.name(reader.u16()?)?;
        let super_class = self.name(reader.u16()?);
        let interfaces = reader.list(|reader| self.name(reader.u16()?))?;
        let _fields = reader.list(|reader| self.read_member(reader))?;
        let methods = reader.list(|reader| self.read_member(reader))?;
        let attributes = reader.list(|reader| self.read_attribute(reader))?;
        Some(Body { flags, name, super_class, interfaces, methods, attributes })
    }

    fn read_member(&self, reader: &mut Reader<'a>) -> Option<Member<'a>> {
        let flags = reader.u16()?;
        let name = self.text(reader.u16()?)?;
        let descriptor = self.text(reader.u16()?)?;
        let attributes = reader.list(|reader| self.read_attribute(reader))?;
        Some(Member { flags, name, descriptor, attributes })
    }

    fn read_attribute(&self, reader: &mut Reader<'a>) -> Option<Attribute<'a>> {
        let name = self.text(reader.u16()?)?;
        let length = reader.u32()?;
        Some(Attribute { name, body: reader.take(length as usize)? })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::test_support::{class_with, seeded};

    #[test]
    fn a_class_names_its_java_release_and_what_it_uses() {
        let bytes = class_with(&[]);
        let class = ClassFile::parse(&bytes).unwrap();
        assert_eq!(class.java_release, 8);
        let linked: Vec<_> = class.linked_classes().collect();
        assert_eq!(linked, ["p/Made", "java/lang/Object", "p/Face", "java/lang/String"]);
        let used: Vec<_> = class.member_refs().collect();
        assert_eq!(used, [MemberRef { class: "java/lang/Object", name: "<init>", descriptor: "()V" }]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_written_class_reads_back(texts in prop::collection::vec("[a-z/é;]{0,12}", 0..300)) {
            let bytes = class_with(&texts);
            let class = ClassFile::parse(&bytes).unwrap();
            let found: Vec<_> = class.texts().collect();
            prop_assert!(texts.iter().all(|text| found.contains(&text.as_bytes())));
            let body = class.body().unwrap();
            prop_assert_eq!(body.name, "p/Made");
            prop_assert_eq!(body.interfaces, ["p/Face"]);
            prop_assert_eq!(body.methods[1].name, "texts");
        }

        #[test]
        fn a_cut_off_class_has_no_body(cut in any::<Index>()) {
            let bytes = class_with(&["a".into()]);
            let cut_off = &bytes[..cut.index(bytes.len())];
            prop_assert!(ClassFile::parse(cut_off).and_then(|class| class.body()).is_none());
        }

        #[test]
        fn a_changed_byte_leads_to_no_read_past_the_end(place in any::<Index>(), byte in any::<u8>()) {
            let mut bytes = class_with(&["a".into()]);
            *place.get_mut(&mut bytes) = byte;
            if let Some(class) = ClassFile::parse(&bytes) {
                prop_assert!(class.text_ranges().all(|range| range.end <= bytes.len()));
                class.body();
            }
        }
    }
}
