//! Updates `SHA256SUMS`, the list that `sha256sum -c` reads. The file may be the user's too, so only the
//! lines for what this run replaces change. All others stay as they are, byte for byte.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use crate::error::fail;

pub const NAME: &str = "SHA256SUMS";
/// A digest has so many hex digits.
const DIGEST_LENGTH: usize = 64;

/// The list as it is before this run.
pub struct Checksums {
    text: Vec<u8>,
}

/// A line that gives a file's digest.
struct Entry {
    /// The file's path from the output folder.
    name: String,
    /// The bytes of the line that hold the digest.
    digest_place: Range<usize>,
}

/// The parts of a line as they are written in it.
struct Fields<'a> {
    name: &'a str,
    digest: &'a str,
    digest_start: usize,
}

impl Checksums {
    /// Refuses a file that it would damage by adding to it.
    pub fn read(folder: &Path) -> Result<Self> {
        const HINT: &str = "move it away, or choose another folder with -o";
        let path = folder.join(NAME);
        if !path.exists() {
            return Ok(Self { text: Vec::new() });
        }
        let list = Self { text: fs_err::read(&path)? };
        if list.lines().any(|line| line.starts_with(b"-----BEGIN PGP")) {
            fail!("{} is signed, and adding to it would break the signature", path.display(); "{HINT}");
        }
        let has_text = list.lines().any(|line| !line.trim_ascii().is_empty() && !line.starts_with(b"#"));
        let has_entries = list.lines().any(|line| Entry::parse(line).is_some());
        if has_text && !has_entries {
            fail!("{} exists, and is no list of checksums in UTF-8", path.display(); "{HINT}");
        }
        Ok(list)
    }

    /// Each line keeps its line end.
    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.text.split_inclusive(|&byte| byte == b'\n')
    }

    /// Returns the new text. `digests` are those of this run's files. `replaced` are the files of the app
    /// folders that it replaced, and their lines go unless the new apps have those files too.
    pub fn text_with(&self, digests: &BTreeMap<String, String>, replaced: &BTreeSet<String>) -> Vec<u8> {
        let mut text = Vec::new();
        let mut listed = BTreeSet::new();
        for line in self.lines() {
            let mut line = line.to_vec();
            if let Some(Entry { name, digest_place }) = Entry::parse(&line) {
                if let Some(digest) = digests.get(&name) {
                    line[digest_place].copy_from_slice(digest.as_bytes());
                } else if replaced.contains(&name) {
                    continue;
                }
                listed.insert(name);
            }
            text.extend(line);
        }
        if !text.is_empty() && !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        for (name, digest) in digests {
            if !listed.contains(name) {
                text.extend(line_for(name, digest).bytes());
            }
        }
        text
    }
}

/// A line begins with a backslash if its name has escapes.
fn line_for(name: &str, digest: &str) -> String {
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
        const BYTE_ORDER_MARK: char = '\u{feff}';
        let text = String::from_utf8_lossy(line);
        let unindented = text.trim_start_matches([BYTE_ORDER_MARK, ' ', '\t']);
        let has_escapes = unindented.starts_with('\\');
        let rest = unindented.strip_prefix('\\').unwrap_or(unindented);

        let Fields { name, digest, digest_start } = match rest.strip_prefix("SHA256") {
            Some(after_tag) => Fields::in_bsd_form(after_tag, line.len())?,
            None => Fields::in_gnu_form(rest, text.len() - rest.len())?,
        };
        if digest.len() != DIGEST_LENGTH || !digest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        let name = name.strip_prefix("./").unwrap_or(name);
        Some(Self {
            name: if has_escapes { unescape(name) } else { name.to_owned() },
            digest_place: digest_start..digest_start + DIGEST_LENGTH,
        })
    }
}

impl<'a> Fields<'a> {
    /// `text` is the line from its digest on.
    fn in_gnu_form(text: &'a str, digest_start: usize) -> Option<Self> {
        let (digest, mode_and_name) = text.trim_end_matches(['\r', '\n']).split_once([' ', '\t'])?;
        let name = mode_and_name.strip_prefix([' ', '*']).unwrap_or(mode_and_name);
        Some(Self { name, digest, digest_start })
    }

    /// `text` is the line after `SHA256`. The digest's place is counted from the end, since a name that
    /// is not UTF-8 has another length in `text` than in the line.
    fn in_bsd_form(text: &'a str, line_length: usize) -> Option<Self> {
        let (name, after_name) = text.trim_start().strip_prefix('(')?.rsplit_once(')')?;
        let from_digest_on = after_name.trim_start().strip_prefix('=')?.trim_start();
        let digest_start = line_length.checked_sub(from_digest_on.len())?;
        Some(Self { name, digest: from_digest_on.trim_end(), digest_start })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn updated(text: &[u8], name: &str, digit: &str) -> Vec<u8> {
        let digests = [(name.to_owned(), digit.repeat(DIGEST_LENGTH))];
        Checksums { text: text.to_vec() }.text_with(&digests.into(), &BTreeSet::new())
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
