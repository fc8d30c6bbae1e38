//! The list of an app's files that ships in it, at [`INVENTORY`](super::layout::INVENTORY).
//!
//! It marks a folder as rpack's own, and shows later what somebody has added or edited there.

use std::collections::{BTreeMap, BTreeSet};

use crate::record::Record;

const UNKNOWN_DIGEST: &str = "-";

/// Its paths are from the app's root.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Inventory {
    /// Each file's path and digest. A file that is signed after the list is made has no digest.
    pub digests: BTreeMap<String, Option<String>>,
    /// The folders that may be empty.
    pub folders: BTreeSet<String>,
}

impl Inventory {
    pub fn to_text(&self) -> String {
        let mut record = Record::default();
        record.put_all("folder", &self.folders);
        for (path, digest) in &self.digests {
            let digest = digest.as_deref().unwrap_or(UNKNOWN_DIGEST);
            record.put("file", format_args!("{digest} {path}"));
        }
        record.to_string()
    }

    /// Returns `None` if the text is not an inventory.
    pub fn parse(text: &str) -> Option<Self> {
        let record = Record::parse(text).ok()?;
        let mut inventory = Self::default();
        inventory.folders.extend(record.all("folder"));
        for line in record.all("file") {
            let (digest, path) = line.split_once(' ')?;
            let digest = if digest == UNKNOWN_DIGEST { None } else { Some(digest.to_owned()) };
            inventory.digests.insert(path.to_owned(), digest);
        }
        if inventory.digests.is_empty() { None } else { Some(inventory) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inventory_is_written_as_it_was_read() {
        let text = "folder=logs\nfile=- app\nfile=12ab lib/a b.jar\n";
        let inventory = Inventory::parse(text).unwrap();
        assert_eq!(inventory.digests["app"], None);
        assert_eq!(inventory.digests["lib/a b.jar"].as_deref(), Some("12ab"));
        assert_eq!(inventory.to_text(), text);
    }

    #[test]
    fn the_first_releases_key_for_its_jimage_is_passed_over() {
        assert_eq!(Inventory::parse("image=key\nfile=- app\n").unwrap().to_text(), "file=- app\n");
    }

    #[test]
    fn other_text_is_no_inventory() {
        for text in ["", "a.txt\nb.txt\n", "key=value\n", "file=no-path\n"] {
            assert_eq!(Inventory::parse(text), None, "{text}");
        }
    }
}
