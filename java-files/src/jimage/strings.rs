//! The string table of a jimage. Each string ends in a NUL, and goes by its offset.

use rustc_hash::FxHashMap;

/// The two folders at the top of the `jrt:/` file system.
pub const MODULES_FOLDER: &str = "modules";
pub const PACKAGES_FOLDER: &str = "packages";
/// The names of the two compression methods.
pub const ZIP: &str = "zip";
pub const COMPACT_CP: &str = "compact-cp";

/// Every table that is written begins with these. Readers know the first two by their offsets, and since
/// format 1.1 the next two as well.
const FIRST_STRINGS: [&str; 6] = ["", "class", MODULES_FOLDER, PACKAGES_FOLDER, ZIP, COMPACT_CP];
pub const ZIP_OFFSET: u32 = 24;
pub const COMPACT_CP_OFFSET: u32 = 28;
/// The texts that classes share come right after the first strings.
pub const SHARED_TEXTS_OFFSET: usize = 39;

/// Returns the string at `offset` in `table`, or `None` if it does not end within `max_length` bytes.
#[inline]
pub fn read(table: &[u8], offset: usize, max_length: usize) -> Option<&[u8]> {
    let rest = table.get(offset..)?;
    let searched = &rest[..rest.len().min(max_length + 1)];
    let length = memchr::memchr(0, searched)?;
    Some(&rest[..length])
}

/// A table that is being written.
pub struct StringTable {
    bytes: Vec<u8>,
    offsets: FxHashMap<String, u32>,
}

impl StringTable {
    /// `shared_texts` are strings that already end in a NUL each.
    pub fn new(shared_texts: &[u8]) -> Self {
        let mut table = Self { bytes: Vec::new(), offsets: FxHashMap::default() };
        for text in FIRST_STRINGS {
            table.add(text);
        }
        table.bytes.extend(shared_texts);
        table
    }

    /// Returns the offset of `text`. A text that was added before is not added again.
    pub fn add(&mut self, text: &str) -> u32 {
        if let Some(&offset) = self.offsets.get(text) {
            return offset;
        }
        let offset = self.bytes.len() as u32;
        self.bytes.extend(text.as_bytes());
        self.bytes.push(0);
        self.offsets.insert(text.to_owned(), offset);
        offset
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fixed_offsets_are_those_of_a_new_table() {
        let mut table = StringTable::new(&[]);
        assert_eq!(table.add(ZIP), ZIP_OFFSET);
        assert_eq!(table.add(COMPACT_CP), COMPACT_CP_OFFSET);
        assert_eq!(table.bytes().len(), SHARED_TEXTS_OFFSET);
    }
}
