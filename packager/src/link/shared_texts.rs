//! The jimage's `compact-cp` compression. Classes are deflated one by one, so each would spell out
//! `java/lang/Object` anew. Texts that many of them have go into the image's string table instead.

use rustc_hash::FxHashMap;

use super::image_index::FIRST_FREE_STRING;
use crate::class_file::ClassFile;
use crate::jdk::jimage::SHARED_TEXT;

/// A reference takes up to four bytes, so shorter texts gain nothing.
const SHORTEST: usize = 5;
const LEAST_COUNT: u32 = 2;
/// Offsets up to these take two and three bytes.
const TWO_BYTES: usize = 1 << 13;
const THREE_BYTES: usize = 1 << 21;
/// Dynamic constants, modules and packages, which some JDKs' decompressors do not know.
const UNSUPPORTED_TAGS: [u8; 3] = [17, 19, 20];

/// How often each text occurs in a sample of the classes.
#[derive(Default)]
pub struct Census(FxHashMap<Box<[u8]>, u32>);

#[derive(Default)]
pub struct SharedTexts {
    /// In the order of the string table.
    pub texts: Vec<String>,
    offsets: FxHashMap<Box<[u8]>, u32>,
}

impl Census {
    pub fn add(&mut self, class: &[u8]) {
        let Some(file) = ClassFile::parse(class) else { return };
        for text in file.text_ranges().filter(|range| range.len() >= SHORTEST).map(|range| &class[range]) {
            match self.0.get_mut(text) {
                Some(count) => *count += 1,
                None => drop(self.0.insert(text.into(), 1)),
            }
        }
    }

    pub fn merged(mut self, other: Self) -> Self {
        if self.0.len() < other.0.len() {
            return other.merged(self);
        }
        other.0.into_iter().for_each(|(text, count)| *self.0.entry(text).or_default() += count);
        self
    }

    /// The most common texts get the shortest references.
    pub fn share(self) -> SharedTexts {
        let is_plain = |text: &[u8]| text.iter().all(|byte| (1..0x80).contains(byte));
        let mut common: Vec<_> =
            self.0.into_iter().filter(|(text, count)| *count >= LEAST_COUNT && is_plain(text)).collect();
        common.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        let (mut shared, mut offset) = (SharedTexts::default(), FIRST_FREE_STRING);
        for (text, _) in common {
            if offset >= THREE_BYTES {
                break;
            }
            shared.texts.push(String::from_utf8_lossy(&text).into_owned());
            let length = text.len();
            shared.offsets.insert(text, offset as u32);
            offset += length + 1;
        }
        shared
    }
}

impl SharedTexts {
    /// Appends `class` with references in place of shared texts, if it is a class that can have them.
    pub fn compact(&self, class: &[u8], output: &mut Vec<u8>) -> Option<()> {
        let file = ClassFile::parse(class).filter(|file| !file.tags().any(|tag| UNSUPPORTED_TAGS.contains(&tag)))?;
        let mut copied = 0;
        for range in file.text_ranges().filter(|range| range.len() >= SHORTEST) {
            let Some(&offset) = self.offsets.get(&class[range.clone()]) else { continue };
            output.extend(&class[copied..range.start - 3]);
            // The first byte's top bit is set, and the next two give the length.
            match offset.to_be_bytes() {
                [.., high, low] if (offset as usize) < TWO_BYTES => output.extend([SHARED_TEXT, 0xc0 | high, low]),
                [_, high, middle, low] => output.extend([SHARED_TEXT, 0xe0 | high, middle, low]),
            }
            copied = range.end;
        }
        output.extend(&class[copied..]);
        Some(())
    }
}
