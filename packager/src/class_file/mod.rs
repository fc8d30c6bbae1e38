//! Class files, by chapter 4 of the JVM specification. Every offset is checked: a malformed file
//! gives `None`.

pub mod module_info;
pub mod writer;

use std::ops::Range;

const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];

pub const UTF8: u8 = 1;
pub const CLASS: u8 = 7;
pub const STRING: u8 = 8;

pub const PUBLIC: u16 = 0x1;
pub const PRIVATE: u16 = 0x2;
pub const STATIC: u16 = 0x8;
pub const ABSTRACT: u16 = 0x400;

/// Reads big-endian values from the front of a slice.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    pub fn u32(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.take(4)?.try_into().ok()?))
    }

    /// A 16-bit count, then that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }
}

/// For each tag but `UTF8`: the bytes that follow it, and the slots that it takes in the pool.
pub fn constant_size(tag: u8) -> Option<(usize, usize)> {
    match tag {
        7 | 8 | 16 | 19 | 20 => Some((2, 1)),
        15 => Some((3, 1)),
        3 | 4 | 9..=12 | 17 | 18 => Some((4, 1)),
        5 | 6 => Some((8, 2)),
        _ => None,
    }
}

pub struct ClassFile<'a> {
    bytes: &'a [u8],
    /// The feature release of Java that the class needs.
    pub java: u32,
    /// Where each constant's tag is; 0 for a slot that holds none.
    constants: Vec<u32>,
    after_constants: usize,
}

pub struct Attribute<'a> {
    pub name: &'a str,
    pub body: &'a [u8],
}

pub struct Member<'a> {
    pub flags: u16,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub attributes: Vec<Attribute<'a>>,
}

/// What follows the constant pool.
pub struct Body<'a> {
    pub name: &'a str,
    pub super_class: Option<&'a str>,
    pub interfaces: Vec<&'a str>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Vec<Attribute<'a>>,
}

impl<'a> ClassFile<'a> {
    /// Reads no further than the constant pool.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes.strip_prefix(&MAGIC)?);
        let (_minor, major) = (reader.u16()?, reader.u16()?);
        let count = usize::from(reader.u16()?);
        let mut constants = Vec::with_capacity(count.min(bytes.len()) + 1);
        constants.push(0);
        while constants.len() < count {
            constants.push(u32::try_from(bytes.len() - reader.0.len()).ok()?);
            let (length, slots) = match reader.u8()? {
                UTF8 => (usize::from(reader.u16()?), 1),
                tag => constant_size(tag)?,
            };
            reader.take(length)?;
            if slots == 2 {
                constants.push(0);
            }
        }
        let java = u32::from(major).checked_sub(44)?;
        Some(Self { bytes, java, constants, after_constants: bytes.len() - reader.0.len() })
    }

    /// A constant's tag, and a reader of what follows it.
    pub fn constant(&self, index: u16) -> Option<(u8, Reader<'a>)> {
        let offset = *self.constants.get(usize::from(index)).filter(|&&offset| offset != 0)? as usize;
        Some((self.bytes[offset], Reader(&self.bytes[offset + 1..])))
    }

    pub fn tags(&self) -> impl Iterator<Item = u8> {
        self.constants.iter().filter(|&&offset| offset != 0).map(|&offset| self.bytes[offset as usize])
    }

    /// Where the bytes of each `UTF8` constant are.
    pub fn text_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = self.constants.iter().map(|&offset| offset as usize);
        starts.filter(|&start| start != 0 && self.bytes[start] == UTF8).map(|start| {
            start + 3..start + 3 + usize::from(u16::from_be_bytes([self.bytes[start + 1], self.bytes[start + 2]]))
        })
    }

    /// Modified UTF-8 differs from the standard kind only for NUL and beyond U+FFFF; such text gives "?".
    pub fn text(&self, index: u16) -> Option<&'a str> {
        let (_, mut reader) = self.constant(index).filter(|(tag, _)| *tag == UTF8)?;
        let length = reader.u16()?;
        Some(str::from_utf8(reader.take(length.into())?).unwrap_or("?"))
    }

    /// The name in a class, module or package constant.
    pub fn name(&self, index: u16) -> Option<&'a str> {
        self.text(self.constant(index)?.1.u16()?)
    }

    /// The classes that this one is linked to, arrays aside.
    pub fn linked_classes(&self) -> impl Iterator<Item = &'a str> {
        let indexes = (1..self.constants.len()).filter_map(|index| u16::try_from(index).ok());
        let classes = indexes.filter(|&index| self.constant(index).is_some_and(|(tag, _)| tag == CLASS));
        classes.filter_map(|index| self.name(index)).filter(|name| !name.starts_with('['))
    }

    /// The class, name and descriptor in a field or method constant.
    pub fn member(&self, index: u16) -> Option<(&'a str, &'a str, &'a str)> {
        const MEMBER_TAGS: std::ops::RangeInclusive<u8> = 9..=11;
        let (tag, mut member) = self.constant(index)?;
        if !MEMBER_TAGS.contains(&tag) {
            return None;
        }
        let class = self.name(member.u16()?)?;
        let (_, mut name_and_type) = self.constant(member.u16()?)?;
        Some((class, self.text(name_and_type.u16()?)?, self.text(name_and_type.u16()?)?))
    }

    /// The class, name and descriptor of each field and method that this class uses.
    pub fn used_members(&self) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
        (1..self.constants.len()).filter_map(|index| self.member(u16::try_from(index).ok()?))
    }

    pub fn attributes(&self, reader: &mut Reader<'a>) -> Option<Vec<Attribute<'a>>> {
        reader.list(|reader| {
            let (name, length) = (self.text(reader.u16()?)?, reader.u32()?);
            Some(Attribute { name, body: reader.take(length as usize)? })
        })
    }

    pub fn body(&self) -> Option<Body<'a>> {
        let mut reader = Reader(&self.bytes[self.after_constants..]);
        let (_flags, name, super_class) = (reader.u16()?, self.name(reader.u16()?)?, self.name(reader.u16()?));
        let interfaces = reader.list(|reader| self.name(reader.u16()?))?;
        let member = |reader: &mut Reader<'a>| {
            let (flags, name, descriptor) = (reader.u16()?, self.text(reader.u16()?)?, self.text(reader.u16()?)?);
            Some(Member { flags, name, descriptor, attributes: self.attributes(reader)? })
        };
        let (_fields, methods) = (reader.list(member)?, reader.list(member)?);
        Some(Body { name, super_class, interfaces, methods, attributes: self.attributes(&mut reader)? })
    }
}

#[cfg(test)]
mod tests {
    use super::writer::ClassWriter;
    use super::*;
    use proptest::prelude::*;

    fn class_with(texts: &[String]) -> Vec<u8> {
        let mut class = ClassWriter::new("p/Made", &["p/Face"]);
        class.method(PUBLIC | STATIC, "texts", "()[Ljava/lang/String;", |code| {
            code.array("java/lang/String", texts, |code, text| code.string(text));
        });
        class.finish()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_written_class_reads_back(texts in prop::collection::vec("[a-z/é;]{0,12}", 0..300)) {
            let bytes = class_with(&texts);
            let class = ClassFile::parse(&bytes).unwrap();
            let found: Vec<_> = class.text_ranges().map(|range| &bytes[range]).collect();
            prop_assert!(texts.iter().all(|text| found.contains(&text.as_bytes())));
            let body = class.body().unwrap();
            prop_assert_eq!((body.name, body.interfaces, body.methods[1].name), ("p/Made", vec!["p/Face"], "texts"));
        }

        #[test]
        fn a_cut_off_class_has_no_body(cut in any::<prop::sample::Index>(), flip in any::<(prop::sample::Index, u8)>()) {
            let mut bytes = class_with(&["a".into()]);
            let cut_off = &bytes[..cut.index(bytes.len())];
            prop_assert!(ClassFile::parse(cut_off).and_then(|class| class.body()).is_none());
            *flip.0.get_mut(&mut bytes) = flip.1;
            if let Some(class) = ClassFile::parse(&bytes) {
                prop_assert!(class.text_ranges().all(|range| range.end <= bytes.len()));
                class.body();
            }
        }
    }
}
