//! Chooses the texts that `compact-cp` moves out of classes and into the string table.
//!
//! Classes are deflated one by one, so without this each of them would spell out `java/lang/Object` anew.

use rustc_hash::FxHashMap;

use super::compact_cp;
use super::strings::SHARED_TEXTS_OFFSET;
use crate::class_file::{ClassFile, tag};

/// A reference takes up to four bytes, so shorter texts gain nothing.
const MIN_LENGTH: usize = 5;
const MIN_COUNT: u32 = 2;
/// The decompressors of some JDKs do not know these tags.
const UNSUPPORTED_TAGS: [u8; 3] = [tag::DYNAMIC, tag::MODULE, tag::PACKAGE];

/// How many classes have each text.
#[derive(Default)]
pub struct TextCounts {
    counts: FxHashMap<Box<[u8]>, u32>,
}

impl TextCounts {
    /// Counts the texts of a class. A resource of any other kind is ignored.
    pub fn add(&mut self, resource: &[u8]) {
        let Some(class) = ClassFile::parse(resource) else { return };
        for text in class.texts().filter(|text| text.len() >= MIN_LENGTH) {
            if let Some(count) = self.counts.get_mut(text) {
                *count += 1;
            } else {
                self.counts.insert(text.into(), 1);
            }
        }
    }

    pub fn merged(mut self, other: Self) -> Self {
        // It is faster to add the smaller map to the larger.
        if self.counts.len() < other.counts.len() {
            return other.merged(self);
        }
        for (text, count) in other.counts {
            *self.counts.entry(text).or_default() += count;
        }
        self
    }

    /// Shares the texts that were counted often enough. The most common ones get the shortest references.
    pub fn into_shared_texts(self) -> SharedTexts {
        let mut common: Vec<_> =
            self.counts.into_iter().filter(|(text, count)| *count >= MIN_COUNT && is_plain_ascii(text)).collect();
        common.sort_unstable_by(|(a, a_count), (b, b_count)| b_count.cmp(a_count).then_with(|| a.cmp(b)));

        let mut shared = SharedTexts::default();
        for (text, _) in common {
            let offset = SHARED_TEXTS_OFFSET + shared.strings.len();
            if offset >= compact_cp::OFFSET_LIMIT {
                break;
            }
            shared.strings.extend(&text);
            shared.strings.push(0);
            shared.offsets.insert(text, offset as u32);
        }
        shared
    }
}

fn is_plain_ascii(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte != 0 && byte.is_ascii())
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
    pub(super) fn strings(&self) -> &[u8] {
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
