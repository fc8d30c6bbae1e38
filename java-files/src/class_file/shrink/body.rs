//! Copies what follows a class's constant pool, without the tables of local variables, and finds each index in it.
//!
//! Sections 4.7 and 6.5 of the JVM specification have the attributes and the instructions.

use crate::byte_reader::Reader;
use crate::class_file::reader::ClassFile;

/// Attributes and annotations may hold others. No compiler nests them this deep.
const MOST_DEPTH: u32 = 16;

#[derive(Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    /// Where `bytes` has an index of a constant.
    pub indexes: Vec<usize>,
    pub one_byte_indexes: Vec<usize>,
}

impl Body {
    pub fn copy(class: &ClassFile<'_>, source: &[u8]) -> Option<Self> {
        let mut copier = Copier { class, source: Reader(source), body: Self::default(), depth: 0 };
        let _flags = copier.number()?;
        // These are the class and its superclass.
        copier.indexes(2)?;
        copier.list(Copier::index)?;
        for _fields_then_methods in 0..2 {
            copier.list(|copier| {
                let _flags = copier.number()?;
                copier.member()
            })?;
        }
        copier.attributes()?;
        copier.source.rest().is_empty().then_some(copier.body)
    }
}

struct Copier<'a> {
    class: &'a ClassFile<'a>,
    source: Reader<'a>,
    body: Body,
    depth: u32,
}

impl Copier<'_> {
    fn bytes(&mut self, count: usize) -> Option<()> {
        self.body.bytes.extend(self.source.take(count)?);
        Some(())
    }

    fn byte(&mut self) -> Option<u8> {
        self.source.u8().inspect(|&byte| self.body.bytes.push(byte))
    }

    fn number(&mut self) -> Option<u16> {
        self.source.u16().inspect(|number| self.body.bytes.extend(number.to_be_bytes()))
    }

    fn long_number(&mut self) -> Option<u32> {
        self.source.u32().inspect(|number| self.body.bytes.extend(number.to_be_bytes()))
    }

    fn index(&mut self) -> Option<()> {
        self.body.indexes.push(self.body.bytes.len());
        self.bytes(size_of::<u16>())
    }

    fn indexes(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.index())
    }

    /// The items follow their count.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        (0..self.number()?).try_for_each(|_| item(self))
    }

    /// As [`Self::list`], but the count is one byte.
    fn short_list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        (0..self.byte()?).try_for_each(|_| item(self))
    }

    fn nested(&mut self, part: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        if self.depth == MOST_DEPTH {
            return None;
        }
        self.depth += 1;
        part(self)?;
        self.depth -= 1;
        Some(())
    }

    /// A field, a method and a record's component all have a name, a descriptor and attributes.
    fn member(&mut self) -> Option<()> {
        self.indexes(2)?;
        self.attributes()
    }

    fn attributes(&mut self) -> Option<()> {
        let count_position = self.body.bytes.len();
        let mut kept: u16 = 0;
        for _ in 0..self.number()? {
            let mut ahead = self.source;
            let name = self.class.text(ahead.u16()?)?;
            let length = ahead.u32()? as usize;
            ahead.take(length)?;
            if matches!(name, "LocalVariableTable" | "LocalVariableTypeTable") {
                self.source = ahead;
                continue;
            }

            self.index()?;
            self.long_number()?;
            let start = self.body.bytes.len();
            self.nested(|copier| copier.attribute(name, length))?;
            if self.source.rest().len() != ahead.rest().len() {
                return None;
            }
            let new_length = (self.body.bytes.len() - start) as u32;
            self.body.bytes[start - size_of::<u32>()..start].copy_from_slice(&new_length.to_be_bytes());
            kept += 1;
        }
        self.body.bytes[count_position..][..size_of::<u16>()].copy_from_slice(&kept.to_be_bytes());
        Some(())
    }

    fn attribute(&mut self, name: &str, length: usize) -> Option<()> {
        let indexes_and_flags = |count| move |copier: &mut Self| copier.indexes(count).and(copier.bytes(2));
        match name {
            "Code" => self.code(),
            "StackMapTable" => self.list(Self::frame),
            "LineNumberTable" | "Deprecated" | "Synthetic" => self.bytes(length),
            "ConstantValue" | "Signature" | "SourceFile" | "NestHost" => self.index(),
            "EnclosingMethod" => self.indexes(2),
            "Exceptions" | "NestMembers" | "PermittedSubclasses" => self.list(Self::index),
            "InnerClasses" => self.list(indexes_and_flags(3)),
            "MethodParameters" => self.short_list(indexes_and_flags(1)),
            "BootstrapMethods" => self.list(|copier| copier.index().and(copier.list(Self::index))),
            "Record" => self.list(Self::member),
            "RuntimeVisibleAnnotations" | "RuntimeInvisibleAnnotations" => self.list(Self::annotation),
            "AnnotationDefault" => self.annotation_value(),
            _ => None,
        }
    }

    fn annotation(&mut self) -> Option<()> {
        self.index()?;
        self.list(|copier| copier.index().and(copier.annotation_value()))
    }

    fn annotation_value(&mut self) -> Option<()> {
        match self.byte()? {
            b'e' => self.indexes(2),
            b'@' => self.nested(Self::annotation),
            b'[' => self.nested(|copier| copier.list(Self::annotation_value)),
            _ => self.index(),
        }
    }

    fn frame(&mut self) -> Option<()> {
        const LAST_WITHOUT_LOCALS: u8 = 251;
        let kind = self.byte()?;
        match kind {
            0..=63 => return Some(()),
            64..=127 => return self.verification_type(),
            128..=246 => return None,
            247.. => self.number()?,
        };
        match kind {
            247 => self.verification_type(),
            255 => self.list(Self::verification_type).and(self.list(Self::verification_type)),
            _ => (LAST_WITHOUT_LOCALS..kind).try_for_each(|_| self.verification_type()),
        }
    }

    fn verification_type(&mut self) -> Option<()> {
        const OBJECT: u8 = 7;
        const UNINITIALIZED: u8 = 8;
        match self.byte()? {
            OBJECT => self.index(),
            UNINITIALIZED => self.bytes(2),
            _ => Some(()),
        }
    }

    fn code(&mut self) -> Option<()> {
        let _stack_and_locals = self.long_number()?;
        let length = self.long_number()? as usize;
        let start = self.body.bytes.len();
        while self.body.bytes.len() - start < length {
            self.instruction(start)?;
        }
        const HANDLERS_OFFSETS: usize = 6;
        self.list(|copier| copier.bytes(HANDLERS_OFFSETS).and(copier.index()))?;
        self.attributes()
    }

    fn instruction(&mut self, code_start: usize) -> Option<()> {
        const LDC: u8 = 18;
        const IINC: u8 = 132;
        const TABLESWITCH: u8 = 170;
        const LOOKUPSWITCH: u8 = 171;
        const WIDE: u8 = 196;
        const WORD: usize = 4;

        let opcode = self.byte()?;
        match opcode {
            LDC => self.body.one_byte_indexes.push(self.body.bytes.len()),
            19 | 20 | 178..=187 | 189 | 192 | 193 | 197 => self.index()?,
            TABLESWITCH | LOOKUPSWITCH => {
                let offset = self.body.bytes.len() - code_start;
                // The default target follows the padding.
                self.bytes(offset.next_multiple_of(WORD) - offset + WORD)?;
            }
            _ => {}
        }
        let bytes_left = match opcode {
            16 | LDC | 21..=25 | 54..=58 | 169 | 188 | 197 => 1,
            17 | IINC | 153..=168 | 185 | 186 | 198 | 199 => 2,
            200 | 201 => WORD,
            WIDE if self.byte()? == IINC => 4,
            WIDE => 2,
            TABLESWITCH => {
                let lowest = self.long_number()?;
                (self.long_number()?.wrapping_sub(lowest) as usize + 1) * WORD
            }
            LOOKUPSWITCH => self.long_number()? as usize * 2 * WORD,
            _ => 0,
        };
        self.bytes(bytes_left)
    }
}
