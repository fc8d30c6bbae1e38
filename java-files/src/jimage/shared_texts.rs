//! Chooses the texts that `compact-cp` moves out of classes and into the string table.
//!
//! Deflate sees only one class, or the last 32 KB, so without this `java/lang/Object` is spelled out again and again.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::compact_cp;
use super::strings::SHARED_TEXTS_OFFSET;
use crate::class_file::{ClassFile, tag};

/// A reference takes about as much room as a shorter text.
const MIN_LENGTH: usize = 3;
/// About this many texts fit into the part of the table that the shortest references reach.
const COMMONEST_COUNT: usize = 450;
/// The decompressors of some JDKs do not know these tags.
const UNSUPPORTED_TAGS: [u8; 3] = [tag::DYNAMIC, tag::MODULE, tag::PACKAGE];

/// Finds the texts that more than one class has.
#[derive(Default)]
pub struct TextCounts {
    /// Most texts occur once, so only their hashes are kept.
    seen: FxHashSet<u64>,
    repeated: FxHashMap<Box<[u8]>, Repeated>,
}

#[derive(Clone, Copy)]
struct Repeated {
    count: u32,
    /// So many other texts had been repeated before this one was.
    rank: u32,
}

impl TextCounts {
    /// Counts the texts of a class. A resource of any other kind is ignored.
    pub fn add(&mut self, resource: &[u8]) {
        let Some(class) = ClassFile::parse(resource) else { return };
        for text in class.texts().filter(|text| text.len() >= MIN_LENGTH) {
            if let Some(repeated) = self.repeated.get_mut(text) {
                repeated.count += 1;
            } else if !self.seen.insert(xxh3_64(text)) && !text.contains(&0) {
                let rank = self.repeated.len() as u32;
                self.repeated.insert(text.into(), Repeated { count: 2, rank });
            }
        }
    }

    /// Keeps a text in each class that has it.
    pub fn leave_out(&mut self, text: &[u8]) {
        self.repeated.remove(text);
    }

    /// The commonest texts get the shortest references. The others keep the order in which the classes have
    /// them, since both the table and the references to it then compress best.
    pub fn into_shared_texts(self) -> SharedTexts {
        let mut texts: Vec<_> = self.repeated.into_iter().collect();
        texts.sort_unstable_by_key(|(_, repeated)| (Reverse(repeated.count), repeated.rank));
        if let Some(others) = texts.get_mut(COMMONEST_COUNT..) {
            others.sort_unstable_by_key(|(_, repeated)| repeated.rank);
        }

        let mut shared = SharedTexts::default();
        shared.offsets.reserve(texts.len());
        for (text, _) in texts {
            let offset = SHARED_TEXTS_OFFSET + shared.strings.len();
            shared.strings.extend(&text);
            shared.strings.push(0);
            shared.offsets.insert(text, offset as u32);
        }
        shared
    }
}

/// The default shares no text.
#[derive(Default)]
pub struct SharedTexts {
    /// The texts as the string table has them, each with a NUL at its end.
    strings: Vec<u8>,
    /// Where each text is in the string table.
    offsets: FxHashMap<Box<[u8]>, u32>,
}

impl SharedTexts {
    /// Returns this part of the string table.
    pub fn strings(&self) -> &[u8] {
        &self.strings
    }

    /// Appends a class with references in place of the shared texts. Returns false, and appends nothing, if the
    /// resource is no class or is one that must not have references.
    pub(super) fn append_compacted(&self, resource: &[u8], output: &mut Vec<u8>) -> bool {
        let Some(class) = ClassFile::parse(resource) else { return false };
        if class.tags().any(|tag| UNSUPPORTED_TAGS.contains(&tag)) {
            return false;
        }
        let mut copied_up_to = 0;
        for text in class.text_ranges().filter(|text| text.len() >= MIN_LENGTH) {
            let Some(&offset) = self.offsets.get(&resource[text.clone()]) else { continue };
            let constant_start = text.start - tag::UTF8_HEADER_LENGTH;
            output.extend(&resource[copied_up_to..constant_start]);
            compact_cp::write_reference(offset, output);
            copied_up_to = text.end;
        }
        output.extend(&resource[copied_up_to..]);
        true
    }
}
