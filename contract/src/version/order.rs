//! Orders versions that an msi's three numbers do not tell apart, such as `1.1-rc1` and `1.1`.

use std::cmp::Ordering;

use super::words::{self, BUILD_SIGNS, SERVICE_PACK, SNAPSHOT};

/// In the order in which they sort.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    /// A step on the way to a release, by its place in [`STAGES`].
    Stage(usize),
    /// A word such as `dev` or a commit's hash. It comes before the release, and has no order beyond that.
    Other(String),
    /// The end of the version.
    Release,
    /// The start of what follows a release, as in `1.0+2`, `1.0-2` or `1.0-SP1`.
    Later,
    Number(u64),
}

/// Maven's qualifiers, in its order.
const STAGES: [&[&str]; 5] = [&["ALPHA", "A"], &["BETA", "B"], &["MILESTONE", "M"], &["RC", "CR"], &[SNAPSHOT]];
const SHORTEST_HASH: usize = 7;

/// False where the order cannot be known, so that such an upgrade is allowed.
pub fn is_newer(version: &str, other: &str) -> bool {
    let (numbers, words) = parse(version);
    let (other_numbers, other_words) = parse(other);
    if numbers != other_numbers {
        return numbers > other_numbers;
    }
    match words.iter().zip(&other_words).find(|(word, other_word)| word != other_word) {
        None => false,
        Some((Word::Other(_), Word::Stage(_) | Word::Other(_) | Word::Number(_))) => false,
        Some((Word::Number(_), Word::Other(_))) => false,
        Some((word, other_word)) => word.cmp(other_word) == Ordering::Greater,
    }
}

/// The leading numbers without zeros at their end, and the words after them.
fn parse(version: &str) -> (Vec<u64>, Vec<Word>) {
    let version = version.trim().to_ascii_uppercase();
    let version = version.trim_start_matches('V');
    let end = version.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(version.len());
    let (numbers, rest) = version.split_at(end);
    let mut numbers: Vec<u64> = numbers.split('.').filter(|part| !part.is_empty()).map(number).collect();
    while numbers.last() == Some(&0) {
        numbers.pop();
    }

    let parts = words::split(rest);
    let mut words = Vec::new();
    if let (Some(first), Some(last)) = (parts.first(), parts.last()) {
        let follows_release = rest.starts_with(BUILD_SIGNS) || name_of(first) == SERVICE_PACK || is_number(first);
        if follows_release && *last != SNAPSHOT && !words::is_release(first) {
            words.push(Word::Later);
        }
        // A snapshot comes before its release, whatever stands between the two words.
        if follows_release && *last == SNAPSHOT {
            words.push(Word::Stage(STAGES.len() - 1));
        }
    }
    for (index, stretch) in rest.trim_start_matches('+').split('+').enumerate() {
        if index > 0 {
            words.push(Word::Later);
        }
        for part in words::split(stretch) {
            add_words(part, &mut words);
        }
    }
    words.push(Word::Release);
    (numbers, words)
}

/// `rc1` gives the same two words as `rc.1`.
fn add_words(part: &str, words: &mut Vec<Word>) {
    if is_number(part) {
        words.push(Word::Number(number(part)));
        return;
    }
    let (name, digits) = part.split_at(name_of(part).len());
    let without_git_prefix = part.strip_prefix('G').unwrap_or(part);
    let is_hash = part.len() >= SHORTEST_HASH && without_git_prefix.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash {
        words.push(Word::Other(part.to_owned()));
        return;
    }
    if let Some(stage) = STAGES.iter().position(|names| names.contains(&name)) {
        words.push(Word::Stage(stage));
    } else if !words::is_release(name) {
        words.push(Word::Other(name.to_owned()));
    }
    if !digits.is_empty() {
        words.push(Word::Number(number(digits)));
    }
}

fn name_of(part: &str) -> &str {
    part.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

fn is_number(part: &str) -> bool {
    name_of(part).is_empty()
}

fn number(digits: &str) -> u64 {
    digits.parse().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_sort_as_their_authors_mean_them() {
        let ascending: Vec<&str> = "1.0 1.1-alpha 1.1-a1 1.1-beta.2 1.1-M1 1.1-rc1-SNAPSHOT 1.1-rc1 1.1-rc1+x \
            1.1-RC2 1.1.CR3 1.1-rc.10 1.1-SNAPSHOT 1.1 1.1-2 1.1+10 1.1.0.1 1.1.0.2-rc1 1.1.0.2 1.1.0.10 \
            1.300 1.301 20240317 20250101"
            .split_whitespace()
            .collect();
        for (index, older) in ascending.iter().enumerate() {
            for newer in &ascending[index + 1..] {
                assert!(is_newer(newer, older) && !is_newer(older, newer), "{older} comes before {newer}");
            }
        }
        for (older, newer) in [("1-dev", "1"), ("1-ea9", "1-ea10"), ("1", "1-SP1"), ("1-2-SNAPSHOT", "1")] {
            assert!(is_newer(newer, older) && !is_newer(older, newer), "{older} comes before {newer}");
        }
    }

    #[test]
    fn equal_or_unordered_versions_replace_each_other() {
        let pairs = [
            ("1.1", "1.1"),
            ("v1.1", "1.1.0.Final"),
            ("1.1-rc1", "1.1-RC.1"),
            ("1.1+a1b2c3d", "1.1+0f00ba7"),
            ("1.1-SNAPSHOT-a123456", "1.1-SNAPSHOT-b000001"),
            ("1.1-dev", "1.1-rc1"),
            ("nightly", "canary"),
            ("", "é"),
        ];
        for (one, other) in pairs {
            assert!(!is_newer(one, other) && !is_newer(other, one), "{one} and {other}");
        }
    }
}
