//! `SHA256SUMS`, as `sha256sum -c` reads it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::error::fail;

pub const NAME: &str = "SHA256SUMS";

/// Digests by path from the output folder.
pub struct Checksums(BTreeMap<String, String>);

impl Checksums {
    /// Those of earlier runs, for other targets or formats, stay.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let text = if path.exists() { fs_err::read_to_string(&path)? } else { String::new() };
        let parse = |line: &str| {
            let (digest, name) = line.split_at_checked(64).filter(|(digest, _)| hex::decode(digest).is_ok())?;
            Some((name.strip_prefix("  ").or(name.strip_prefix(" *"))?.to_owned(), digest.to_owned()))
        };
        match text.lines().filter(|line| !line.is_empty()).map(parse).collect() {
            Some(lines) => Ok(Self(lines)),
            None => {
                fail!("{} exists, and is no list of checksums", path.display(); "move it away, or choose another folder with -o")
            }
        }
    }

    pub fn text_with(mut self, new: impl IntoIterator<Item = (String, String)>, folder: &Path) -> String {
        self.0.extend(new);
        let present = self.0.iter().filter(|(name, _)| !name.contains(['\n', '\r']) && folder.join(name).is_file());
        present.map(|(name, digest)| format!("{digest}  {name}\n")).collect()
    }
}
