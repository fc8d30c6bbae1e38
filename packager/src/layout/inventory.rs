//! The list of an app's files that ships in it. It marks a folder as rpack's own, and shows at the
//! next pack what somebody has added or edited.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;
use rpack_stub::record::Record;

use crate::tree::Tree;

/// From the app's home.
pub const PATH: &str = "lib/rpack/files.txt";
/// In place of the digest of a file that is signed after the list is made.
const UNKNOWN: &str = "-";

pub struct Inventory {
    /// Paths are from the app's root.
    pub digests: BTreeMap<String, Option<String>>,
    /// Those that may be empty.
    pub folders: BTreeSet<String>,
    /// Of the runtime's image.
    pub recipe: String,
}

impl Inventory {
    pub fn of(tree: &Tree, recipe: &str) -> Result<Self> {
        let digests = tree
            .largest_first()
            .into_iter()
            .par_bridge()
            .map(|(path, file)| Ok((path.clone(), Some(file.content.digest()?.to_owned()))));
        Ok(Self {
            digests: digests.collect::<Result<_>>()?,
            folders: tree.empty_folders.clone(),
            recipe: recipe.to_owned(),
        })
    }

    pub fn to_text(&self) -> String {
        let lines =
            self.digests.iter().map(|(path, digest)| format!("{} {path}", digest.as_deref().unwrap_or(UNKNOWN)));
        Record::default().put("image", &self.recipe).put_all("folder", &self.folders).put_all("file", lines).to_string()
    }

    pub fn parse(text: &str) -> Option<Self> {
        let record = Record::parse(text).ok()?;
        let file = |line: &String| {
            line.split_once(' ').map(|(digest, path)| (path.to_owned(), (digest != UNKNOWN).then(|| digest.to_owned())))
        };
        Some(Self {
            digests: record.all("file").iter().map(file).collect::<Option<_>>()?,
            folders: record.all("folder").into_iter().collect(),
            recipe: record.optional("image")?,
        })
    }
}
