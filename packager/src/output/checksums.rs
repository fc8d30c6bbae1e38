//! `SHA256SUMS`, as `sha256sum -c` reads it. The file may be the user's too, so only the lines for
//! what this run replaces change. All others stay as they are, byte for byte.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use crate::error::fail;

pub const NAME: &str = "SHA256SUMS";
const DIGEST_LENGTH: usize = 64;

/// The text that is there already.
pub struct Checksums(Vec<u8>);

/// A line that gives a file's digest.
struct Entry {
    /// From the output folder.
    name: String,
    /// Where in the line the digest begins.
    digest_start: usize,
}

impl Checksums {
    pub fn read(folder: &Path) -> Result<Self> {
        const HINT: &str = "move it away, or choose another folder with -o";
        let path = folder.join(NAME);
        if !path.exists() {
            return Ok(Self(Vec::new()));
        }
        let list = Self(fs_err::read(&path)?);
        if list.lines().any(|line| line.starts_with(b"-----BEGIN PGP")) {
            fail!("{} is signed, and adding to it would break the signature", path.display(); "{HINT}");
        }
        let has_text = list.lines().any(|line| !line.trim_ascii().is_empty() && !line.starts_with(b"#"));
        if has_text && list.lines().all(|line| Entry::parse(line).is_none()) {
            fail!("{} exists, and is no list of checksums in UTF-8", path.display(); "{HINT}");
        }
        Ok(list)
    }

    /// Each with its line end.
    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split_inclusive(|&byte| byte == b'\n')
    }

    /// `digests` are those of this run's files. `replaced` are the files of the app folders that it replaced.
    pub fn text_with(&self, digests: &BTreeMap<String, String>, replaced: &BTreeSet<String>) -> Vec<u8> {
        let mut text = Vec::new();
        let mut listed = BTreeSet::new();
        for line in self.lines() {
            let mut line = line.to_vec();
            if let Some(Entry { name, digest_start }) = Entry::parse(&line) {
                match digests.get(&name) {
                    Some(digest) => line[digest_start..][..DIGEST_LENGTH].copy_from_slice(digest.as_bytes()),
                    None if replaced.contains(&name) => continue,
                    None => {}
                }
                listed.insert(name);
            }
            text.extend(line);
        }
        if text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
        for (name, digest) in digests.iter().filter(|(name, _)| !listed.contains(*name)) {
            text.extend(new_line(name, digest).bytes());
        }
        text
    }
}

/// A line that begins with a backslash has escapes in its name.
fn new_line(name: &str, digest: &str) -> String {
    let escaped = name.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    let prefix = if escaped == name { "" } else { "\\" };
    format!("{prefix}{digest}  {escaped}\n")
}

fn unescape(name: &str) -> String {
    let parts: Vec<String> = name.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\r", "\r")).collect();
    parts.join("\\")
}

impl Entry {
    /// Takes GNU's `digest  name` and `digest *name`, and BSD's `SHA256 (name) = digest`.
    fn parse(line: &[u8]) -> Option<Self> {
        let whole = String::from_utf8_lossy(line);
        let unindented = whole.trim_start_matches(['\u{feff}', ' ', '\t']);
        let rest = unindented.strip_prefix('\\').unwrap_or(unindented);
        let has_escapes = rest.len() < unindented.len();

        let (name, digest, digest_start) = match rest.strip_prefix("SHA256") {
            Some(tagged) => {
                let (name, digest) = tagged.trim_start().strip_prefix('(')?.rsplit_once(')')?;
                let digest = digest.trim_start().strip_prefix('=')?.trim_start();
                (name, digest.trim_end(), line.len().checked_sub(digest.len())?)
            }
            None => {
                let (digest, name) = rest.trim_end_matches(['\r', '\n']).split_once([' ', '\t'])?;
                (name.strip_prefix([' ', '*']).unwrap_or(name), digest, whole.len() - rest.len())
            }
        };
        if digest.len() != DIGEST_LENGTH || !digest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        let name = name.strip_prefix("./").unwrap_or(name);
        Some(Self { name: if has_escapes { unescape(name) } else { name.to_owned() }, digest_start })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn updated(text: &[u8], name: &str, digit: &str) -> Vec<u8> {
        let digests = [(name.to_owned(), digit.repeat(DIGEST_LENGTH))];
        Checksums(text.to_vec()).text_with(&digests.into(), &BTreeSet::new())
    }

    #[test]
    fn a_line_gets_its_new_digest_in_the_form_that_it_has() {
        let forms = ["@  a b\n", "@ *a b\r\n", "\u{feff}@  ./a b\n", "SHA256 (a b) = @\r\n", "SHA256(a b)= @\n"];
        for form in forms {
            let with = |digit: &str| form.replace('@', &digit.repeat(DIGEST_LENGTH)).into_bytes();
            assert_eq!(updated(&with("A"), "a b", "1"), with("1"), "{form}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn other_lines_stay_and_ours_is_listed_once(text in any::<Vec<u8>>(), name in "[a\\\\nr\n\r *é]{1,8}") {
            let first = updated(&text, &name, "1");
            prop_assert!(first.starts_with(&text));
            prop_assert_eq!(updated(&first, &name, "2"), updated(&text, &name, "2"));
        }
    }
}
