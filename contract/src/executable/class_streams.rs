//! Sorts the fields of class files into streams of like values, and puts them together again.
//!
//! The streams compress to two thirds of what the classes do, since indexes and line numbers become small steps,
//! and texts lie with texts. A *block* holds the length of each stream, in four bytes, and then the streams.

use std::io::{self, Read};

pub use super::class_walk::ATTRIBUTE_NAMES;
use super::class_walk::{Guess, Mover, STREAM_COUNT, Stream, walk};

const CLASS_MAGIC: &[u8] = b"\xca\xfe\xba\xbe";
const HEADER_SIZE: usize = STREAM_COUNT * size_of::<u32>();
/// So many indexes after the guessed one get the smallest codes.
const NEXT_INDEXES: u32 = 16;
/// A code below this takes one byte. A first byte from here on is followed by one more, and one from
/// [`FIRST_OF_THREE`] on by two.
const FIRST_OF_TWO: u32 = 240;
const FIRST_OF_THREE: u32 = 254;
const TWO_BYTE_LIMIT: u32 = FIRST_OF_TWO + ((FIRST_OF_THREE - FIRST_OF_TWO) << 8);

/// Whether the file at `path` is one of those of a runtime that hold its classes.
pub fn suits(path: &str) -> bool {
    ["jre/lib/modules", "jre/lib/ct.sym", "jre/lib/rt.jar"].iter().any(|name| path.ends_with(name))
}

/// Returns one block. `bytes` may be anything under 2 GiB: what is no class stays as it is.
pub fn split(bytes: &[u8]) -> Vec<u8> {
    let mut splitter = Splitter { bytes, position: 0, streams: Default::default() };
    let mut other_start = 0;
    while let Some(offset) = bstr::ByteSlice::find(&bytes[splitter.position..], CLASS_MAGIC) {
        let class_start = splitter.position + offset;
        if splitter.try_class(class_start) {
            splitter.add_other(&bytes[other_start..class_start]);
            other_start = splitter.position;
        }
    }
    splitter.add_other(&bytes[other_start..]);

    let mut block = Vec::with_capacity(bytes.len());
    block.extend(splitter.streams.iter().flat_map(|stream| (stream.len() as u32).to_le_bytes()));
    for stream in splitter.streams {
        block.extend(stream);
    }
    block
}

/// Returns the next block, or `None` at the end of `blocks`.
pub fn read_block(blocks: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut block = Vec::new();
    if blocks.take(HEADER_SIZE as u64).read_to_end(&mut block)? == 0 {
        return Ok(None);
    }
    let size: u64 = stream_lengths(&block).map(|length| length as u64).sum();
    block.try_reserve_exact(size as usize)?;
    blocks.take(size).read_to_end(&mut block)?;
    Ok(Some(block))
}

fn stream_lengths(header: &[u8]) -> impl Iterator<Item = usize> {
    header.as_chunks().0.iter().map(|&length| u32::from_le_bytes(length) as usize)
}

/// Returns the bytes that a block was made from, or `None` if it is damaged.
pub fn join(block: &[u8]) -> Option<Vec<u8>> {
    let (header, mut rest) = block.split_at_checked(HEADER_SIZE)?;
    let mut joiner = Joiner { streams: [&[]; STREAM_COUNT], bytes: Vec::with_capacity(2 * block.len()) };
    for (stream, length) in joiner.streams.iter_mut().zip(stream_lengths(header)) {
        *stream = rest.split_off(..length)?;
    }
    loop {
        let length = joiner.take(Stream::OtherLengths, size_of::<u32>())?;
        joiner.bytes(Stream::Other, stream_lengths(length).next()?)?;
        if joiner.streams[Stream::OtherLengths as usize].is_empty() {
            return Some(joiner.bytes);
        }
        walk(&mut joiner)?;
    }
}

fn code_of(number: u16, guess: Guess) -> u32 {
    match guess {
        Guess::Small => number.into(),
        // Steps up and down take turns: 0, -1, 1, -2 and so on.
        Guess::Near(base) => {
            let step = number.wrapping_sub(base).cast_signed();
            (step << 1 ^ step >> 15).cast_unsigned().into()
        }
        Guess::NextAfter(base) => match u32::from(number).wrapping_sub(u32::from(base) + 1) {
            step @ ..NEXT_INDEXES => step,
            _ => u32::from(number) + NEXT_INDEXES,
        },
    }
}

#[inline(always)]
fn number_of(code: u32, guess: Guess) -> u16 {
    match guess {
        Guess::Small => code as u16,
        Guess::Near(base) => base.wrapping_add((code >> 1 ^ (code & 1).wrapping_neg()) as u16),
        Guess::NextAfter(base) if code < NEXT_INDEXES => base.wrapping_add(code as u16 + 1),
        Guess::NextAfter(_) => (code - NEXT_INDEXES) as u16,
    }
}

struct Splitter<'a> {
    bytes: &'a [u8],
    position: usize,
    streams: [Vec<u8>; STREAM_COUNT],
}

impl<'a> Splitter<'a> {
    /// Returns whether there was a class. If not, the position still moves on, so that no byte is walked twice.
    fn try_class(&mut self, start: usize) -> bool {
        let lengths = self.streams.each_ref().map(Vec::len);
        self.position = start;
        if walk(self).is_some() {
            return true;
        }
        self.position = self.position.max(start + CLASS_MAGIC.len());
        for (stream, length) in self.streams.iter_mut().zip(lengths) {
            stream.truncate(length);
        }
        false
    }

    fn add_other(&mut self, other: &[u8]) {
        self.streams[Stream::OtherLengths as usize].extend((other.len() as u32).to_le_bytes());
        self.streams[Stream::Other as usize].extend(other);
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let taken = self.bytes[self.position..].get(..length)?;
        self.position += length;
        Some(taken)
    }

    fn take_number(&mut self, width: usize) -> Option<u16> {
        Some(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | u16::from(byte)))
    }
}

impl<'a> Mover<'a> for Splitter<'a> {
    fn bytes(&mut self, stream: Stream, length: usize) -> Option<&'a [u8]> {
        let bytes = self.take(length)?;
        self.streams[stream as usize].extend(bytes);
        Some(bytes)
    }

    fn number(&mut self, stream: Stream, width: usize, guess: Guess) -> Option<u16> {
        let number = self.take_number(width)?;
        let stream = &mut self.streams[stream as usize];
        match code_of(number, guess) {
            code @ ..FIRST_OF_TWO => stream.push(code as u8),
            code @ FIRST_OF_TWO..TWO_BYTE_LIMIT => {
                stream.extend(&(code - FIRST_OF_TWO + (FIRST_OF_TWO << 8)).to_be_bytes()[2..]);
            }
            code => stream.extend(&(code + (FIRST_OF_THREE << 16)).to_be_bytes()[1..]),
        }
        Some(number)
    }

    /// A NUL ends each text in the stream, since Java's UTF-8 has none.
    fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.take_number(2)?;
        let text = self.bytes(Stream::Texts, length.into())?;
        self.streams[Stream::Texts as usize].push(0);
        if text.contains(&0) { None } else { Some(text) }
    }

    fn position(&self) -> usize {
        self.position
    }
}

/// Its methods are inlined even in the launcher, which is otherwise built for size, since a first launch waits for them.
struct Joiner<'a> {
    streams: [&'a [u8]; STREAM_COUNT],
    bytes: Vec<u8>,
}

impl<'a> Joiner<'a> {
    #[inline(always)]
    fn take(&mut self, stream: Stream, length: usize) -> Option<&'a [u8]> {
        let stream = &mut self.streams[stream as usize];
        let (taken, rest) = stream.split_at_checked(length)?;
        *stream = rest;
        Some(taken)
    }

    #[inline(always)]
    fn take_byte(&mut self, stream: Stream) -> Option<u32> {
        Some(self.take(stream, 1)?[0].into())
    }
}

impl<'a> Mover<'a> for Joiner<'a> {
    #[inline(always)]
    fn bytes(&mut self, stream: Stream, length: usize) -> Option<&'a [u8]> {
        let bytes = self.take(stream, length)?;
        match bytes {
            [] => {}
            [only] => self.bytes.push(*only),
            _ => self.bytes.extend_from_slice(bytes),
        }
        Some(bytes)
    }

    #[inline(always)]
    fn number(&mut self, stream: Stream, width: usize, guess: Guess) -> Option<u16> {
        let code = match self.take_byte(stream)? {
            first @ ..FIRST_OF_TWO => first,
            first @ FIRST_OF_TWO..FIRST_OF_THREE => {
                ((first - FIRST_OF_TWO) << 8 | self.take_byte(stream)?) + FIRST_OF_TWO
            }
            first => (first - FIRST_OF_THREE) << 16 | self.take_byte(stream)? << 8 | self.take_byte(stream)?,
        };
        let number = number_of(code, guess);
        if width == 2 {
            self.bytes.push((number >> 8) as u8);
        }
        self.bytes.push(number as u8);
        Some(number)
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        let length = bstr::ByteSlice::find_byte(self.streams[Stream::Texts as usize], 0)?;
        self.bytes.extend_from_slice(&(length as u16).to_be_bytes());
        let text = self.bytes(Stream::Texts, length)?;
        self.take(Stream::Texts, 1)?;
        Some(text)
    }

    fn position(&self) -> usize {
        self.bytes.len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    /// A class with one method, whose code has a constant, a jump, a table of lines and one of variables.
    const CLASS: &[u8] = b"\xca\xfe\xba\xbe\0\0\0\x34\0\x06\x01\0\x04Code\x01\0\x0fLineNumberTable\
        \x01\0\x12LocalVariableTable\x07\0\x05\x17\xc0\x27\0\x21\0\x04\0\0\0\0\0\0\
        \0\x01\0\x09\0\x05\0\x05\0\x01\0\x01\0\0\0\x33\0\x01\0\x01\0\0\0\x09\x12\x04\x11\x7f\0\xa7\xff\xfb\xb1\0\0\
        \0\x02\0\x02\0\0\0\x06\0\x01\0\0\x01\x02\0\x03\0\0\0\x0c\0\x01\0\0\0\x09\0\x05\0\x05\0\0\0\0";

    #[test]
    fn a_class_is_taken_out_of_what_surrounds_it() {
        let block = split(&[b"before", CLASS, b"after"].concat());
        assert_eq!(stream_lengths(&block).next(), Some("beforeafter".len()));
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn any_bytes_come_back(changes in prop::collection::vec(any::<(Index, u8)>(), 0..6), end in any::<Index>()) {
            let mut bytes = CLASS.repeat(3);
            for (place, byte) in changes {
                *place.get_mut(&mut bytes) = byte;
            }
            bytes.truncate(end.index(bytes.len() + 1));
            let blocks = split(&bytes).repeat(2);
            let mut rest = &blocks[..];
            for _ in 0..2 {
                prop_assert_eq!(&join(&read_block(&mut rest).unwrap().unwrap()).unwrap(), &bytes);
            }
            prop_assert_eq!(read_block(&mut rest).unwrap(), None);
        }

        #[test]
        fn any_number_comes_back(number in any::<u16>(), base in any::<u16>(), step in 0..20u16) {
            for number in [number, base.wrapping_add(step), u16::MAX - step] {
                for guess in [Guess::Small, Guess::Near(base), Guess::NextAfter(base)] {
                    let bytes = number.to_be_bytes();
                    let mut splitter = Splitter { bytes: &bytes, position: 0, streams: Default::default() };
                    splitter.number(Stream::Lines, 2, guess);
                    let mut joiner = Joiner { streams: splitter.streams.each_ref().map(Vec::as_slice), bytes: Vec::new() };
                    prop_assert_eq!(joiner.number(Stream::Lines, 2, guess), Some(number));
                }
            }
        }

        #[test]
        fn a_damaged_block_gives_few_bytes_or_none(place in any::<Index>(), byte in any::<u8>()) {
            let mut block = split(CLASS);
            *place.get_mut(&mut block) = byte;
            prop_assert!(join(&block).is_none_or(|bytes| bytes.len() <= 2 * block.len()));
        }
    }
}
