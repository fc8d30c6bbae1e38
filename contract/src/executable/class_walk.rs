//! Walks over the fields of a class file, and names the stream and the likely value of each.
//!
//! One walk serves both directions of [`super::class_streams`], so they cannot disagree. It checks nothing: any
//! bytes that it gets through come back the same, and only those of a real class compress well.

/// The walk knows these attributes by their names, so a jimage must not move those out of its classes.
pub const ATTRIBUTE_NAMES: [&[u8]; 5] =
    [b"Code", b"LineNumberTable", b"LocalVariableTable", b"LocalVariableTypeTable", b"StackMapTable"];

#[derive(Clone, Copy)]
pub(super) enum Stream {
    /// This holds all that lies between classes, and the next one the length of each such stretch.
    Other,
    OtherLengths,
    Headers,
    Constants,
    Texts,
    SharedTexts,
    Numbers,
    Counts,
    MemberNames,
    AttributeNames,
    AttributeLengths,
    OtherAttributes,
    CodeSizes,
    Instructions,
    Literals,
    Fields,
    Methods,
    Integers,
    Jumps,
    Handlers,
    LineStarts,
    Lines,
    VariableStarts,
    VariableEnds,
    VariableNames,
    VariableSlots,
    StackMaps,
}

pub(super) const STREAM_COUNT: usize = Stream::StackMaps as usize + 1;

/// What a number most likely is. A good guess makes its code small, and the same from class to class.
#[derive(Clone, Copy)]
pub(super) enum Guess {
    Small,
    Near(u16),
    /// It is an index, either just after this one or of a constant that was used before.
    NextAfter(u16),
}

/// Moves one field at a time between a class and its streams. Each method returns the field, or `None` at an end.
pub(super) trait Mover<'a> {
    fn bytes(&mut self, stream: Stream, length: usize) -> Option<&'a [u8]>;
    /// In the class the number has `width` bytes, which is one or two.
    fn number(&mut self, stream: Stream, width: usize, guess: Guess) -> Option<u16>;
    /// In the class the text follows its length.
    fn text(&mut self) -> Option<&'a [u8]>;
    /// Returns how many bytes of all classes lie behind.
    fn position(&self) -> usize;
}

/// What an attribute's name stands for. The order is that of [`ATTRIBUTE_NAMES`].
#[derive(Clone, Copy)]
enum Attribute {
    Code,
    Lines,
    Variables,
    StackMaps,
    Other,
}

impl Attribute {
    fn named(text: &[u8]) -> Self {
        const KNOWN: [Attribute; ATTRIBUTE_NAMES.len()] =
            [Attribute::Code, Attribute::Lines, Attribute::Variables, Attribute::Variables, Attribute::StackMaps];
        ATTRIBUTE_NAMES.iter().position(|&name| name == text).map_or(Self::Other, |index| KNOWN[index])
    }
}

/// Moves one whole class.
pub(super) fn walk<'a>(mover: &mut impl Mover<'a>) -> Option<()> {
    Walk { mover, attributes: Vec::new(), last_operand: 0, last_name: 0, last_line: 0 }.class()
}

struct Walk<'m, M> {
    mover: &'m mut M,
    /// The attribute that each constant names, by its index.
    attributes: Vec<Attribute>,
    /// javac numbers constants as it first needs them: those of the code, and then the names of members and
    /// attributes. These are the highest of each kind so far.
    last_operand: u16,
    last_name: u16,
    last_line: u16,
}

impl<'a, M: Mover<'a>> Walk<'_, M> {
    fn small(&mut self, stream: Stream) -> Option<u16> {
        self.mover.number(stream, 2, Guess::Small)
    }

    fn length(&mut self, stream: Stream) -> Option<usize> {
        Some(usize::from(self.small(Stream::Headers)?) << u16::BITS | usize::from(self.small(stream)?))
    }

    fn byte(&mut self, stream: Stream) -> Option<u8> {
        Some(self.mover.bytes(stream, 1)?[0])
    }

    fn name(&mut self, stream: Stream) -> Option<u16> {
        let index = self.mover.number(stream, 2, Guess::NextAfter(self.last_name))?;
        self.last_name = self.last_name.max(index);
        Some(index)
    }

    fn operand(&mut self, stream: Stream, width: usize) -> Option<()> {
        let index = self.mover.number(stream, width, Guess::NextAfter(self.last_operand))?;
        self.last_operand = self.last_operand.max(index);
        Some(())
    }

    fn class(&mut self) -> Option<()> {
        const MAGIC_AND_VERSION: usize = 8;
        self.mover.bytes(Stream::Headers, MAGIC_AND_VERSION)?;
        self.constants()?;
        for _flags_class_and_superclass in 0..3 {
            self.small(Stream::Counts)?;
        }
        for _interface in 0..self.small(Stream::Counts)? {
            self.small(Stream::Counts)?;
        }
        for _fields_then_methods in 0..2 {
            for _ in 0..self.small(Stream::Counts)? {
                let _flags = self.small(Stream::Counts)?;
                let _name = self.name(Stream::MemberNames)?;
                let _descriptor = self.name(Stream::MemberNames)?;
                self.attributes(None)?;
            }
        }
        self.attributes(None)
    }

    /// The tags are those of section 4.4 of the JVM specification.
    fn constants(&mut self) -> Option<()> {
        const UTF8: u8 = 1;
        /// A jimage has this tag in place of a text that it keeps in its string table.
        const SHARED_TEXT: u8 = 23;

        let count = usize::from(self.small(Stream::Counts)?);
        self.attributes.resize(count + 1, Attribute::Other);
        // A constant refers to new ones right after itself, or after those that the last of its kind referred to.
        let mut highest_references = [0; SHARED_TEXT as usize];
        let mut index = 1;
        while index < count {
            let tag = self.byte(Stream::Constants)?;
            let (stream, length, references) = match tag {
                UTF8 => {
                    self.attributes[index] = Attribute::named(self.mover.text()?);
                    (Stream::Texts, 0, 0)
                }
                // The top three bits of the offset's first byte tell its length.
                SHARED_TEXT => match self.byte(Stream::SharedTexts)? >> 5 {
                    0b110 => (Stream::SharedTexts, 1, 0),
                    0b111 => (Stream::SharedTexts, 2, 0),
                    _ => (Stream::SharedTexts, 3, 0),
                },
                3 | 4 => (Stream::Numbers, 4, 0),
                5 | 6 => {
                    index += 1;
                    (Stream::Numbers, 8, 0)
                }
                7 | 8 | 16 | 19 | 20 => (Stream::Constants, 0, 1),
                9..=12 | 17 | 18 => (Stream::Constants, 0, 2),
                15 => (Stream::Constants, 1, 1),
                _ => return None,
            };
            self.mover.bytes(stream, length)?;
            for _ in 0..references {
                let highest = &mut highest_references[usize::from(tag)];
                *highest = (index as u16).max(*highest);
                *highest = self.mover.number(stream, 2, Guess::NextAfter(*highest))?.max(*highest);
            }
            index += 1;
        }
        Some(())
    }

    /// `code_length` is given for the attributes of a method's code.
    fn attributes(&mut self, code_length: Option<u16>) -> Option<()> {
        for _ in 0..self.small(Stream::Counts)? {
            let name = self.name(Stream::AttributeNames)?;
            let length = self.length(Stream::AttributeLengths)?;
            match (self.attributes.get(usize::from(name))?, code_length) {
                (Attribute::Code, None) => self.code()?,
                (Attribute::Lines, _) => self.lines()?,
                (Attribute::Variables, Some(code_length)) => self.variables(code_length)?,
                (Attribute::StackMaps, _) => drop(self.mover.bytes(Stream::StackMaps, length)?),
                _ => drop(self.mover.bytes(Stream::OtherAttributes, length)?),
            }
        }
        Some(())
    }

    fn code(&mut self) -> Option<()> {
        let _stack = self.small(Stream::CodeSizes)?;
        let _locals = self.small(Stream::CodeSizes)?;
        let length = self.length(Stream::CodeSizes)?;
        let start = self.mover.position();
        let mut last_integer = 0;
        while self.mover.position() - start < length {
            self.instruction(start, &mut last_integer)?;
        }
        for _handler in 0..self.small(Stream::Handlers)? {
            for _start_end_target_and_class in 0..4 {
                self.small(Stream::Handlers)?;
            }
        }
        self.attributes(Some(length as u16))
    }

    /// The opcodes are those of chapter 6 of the JVM specification.
    fn instruction(&mut self, code_start: usize, last_integer: &mut u16) -> Option<()> {
        const BIPUSH: u8 = 16;
        const IINC: u8 = 132;
        const WIDE: u8 = 196;

        let opcode = self.byte(Stream::Instructions)?;
        let bytes_left = match opcode {
            // Code that fills an array counts upwards.
            BIPUSH | 17 => {
                let width = if opcode == BIPUSH { 1 } else { 2 };
                *last_integer = self.mover.number(Stream::Integers, width, Guess::Near(*last_integer))?;
                0
            }
            18 => return self.operand(Stream::Literals, 1),
            19 | 20 | 187 | 189 | 192 | 193 => return self.operand(Stream::Literals, 2),
            178..=181 => return self.operand(Stream::Fields, 2),
            182..=184 => return self.operand(Stream::Methods, 2),
            185 | 186 => {
                self.operand(Stream::Methods, 2)?;
                2
            }
            153..=168 | 198 | 199 => return self.mover.number(Stream::Jumps, 2, Guess::Near(0)).map(drop),
            170 | 171 => return self.switch(opcode, code_start),
            21..=25 | 54..=58 | 169 | 188 => 1,
            IINC => 2,
            197 => 3,
            200 | 201 => 4,
            WIDE if self.byte(Stream::Instructions)? == IINC => 4,
            WIDE => 2,
            _ => return Some(()),
        };
        self.mover.bytes(Stream::Instructions, bytes_left).map(drop)
    }

    fn switch(&mut self, opcode: u8, code_start: usize) -> Option<()> {
        const TABLESWITCH: u8 = 170;
        const WORD: usize = 4;

        let offset = self.mover.position() - code_start;
        let padding = offset.next_multiple_of(WORD) - offset;
        self.mover.bytes(Stream::Handlers, padding + WORD)?;
        let mut word =
            || Some(i64::from(i32::from_be_bytes(self.mover.bytes(Stream::Handlers, WORD)?.try_into().ok()?)));
        let first = word()?;
        let words_left = if opcode == TABLESWITCH { word()? - first + 1 } else { 2 * first };
        self.mover.bytes(Stream::Handlers, usize::try_from(words_left).ok()?.checked_mul(WORD)?).map(drop)
    }

    fn lines(&mut self) -> Option<()> {
        let mut start = 0;
        for _ in 0..self.small(Stream::LineStarts)? {
            start = self.mover.number(Stream::LineStarts, 2, Guess::Near(start))?;
            self.last_line = self.mover.number(Stream::Lines, 2, Guess::Near(self.last_line))?;
        }
        Some(())
    }

    fn variables(&mut self, code_length: u16) -> Option<()> {
        for _ in 0..self.small(Stream::VariableSlots)? {
            let start = self.small(Stream::VariableStarts)?;
            // Most variables live to the end of their method.
            self.mover.number(Stream::VariableEnds, 2, Guess::Near(code_length.wrapping_sub(start)))?;
            let _name = self.name(Stream::VariableNames)?;
            let _descriptor = self.name(Stream::VariableNames)?;
            self.small(Stream::VariableSlots)?;
        }
        Some(())
    }
}
