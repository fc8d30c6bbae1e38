//! Orders versions as their authors mean them, also those with the same numbers, such as `1.1-rc1` and `1.1`.

use super::words::{self, BUILD_SIGNS, SERVICE_PACK, SNAPSHOT};

/// A part of what follows a version's leading numbers. The variants are in the order in which they sort.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// This is a step on the way to a release, with its position in [`STAGES`].
    Stage(usize),
    /// This is a word such as `dev`, or a commit's hash. It comes before the release, and has no order beyond that.
    Other(String),
    /// This marks the end of the version.
    Release,
    /// This marks the start of what follows a release, as in `1.0+2`, `1.0-2` or `1.0-SP1`.
    Later,
    Number(u64),
}

/// These are Maven's qualifiers, in its order.
const STAGES: [&[&str]; 5] = [&["ALPHA", "A"], &["BETA", "B"], &["MILESTONE", "M"], &["RC", "CR"], &[SNAPSHOT]];
const SNAPSHOT_STAGE: usize = STAGES.len() - 1;
const SHORTEST_HASH: usize = 7;

struct Version {
    /// The leading numbers, without any zeros at their end.
    numbers: Vec<u64>,
    parts: Vec<Part>,
}

/// Returns `false` where the order cannot be known, so that such an upgrade is allowed.
pub fn is_newer(version: &str, other: &str) -> bool {
    let version = parse(version);
    let other = parse(other);
    if version.numbers != other.numbers {
        return version.numbers > other.numbers;
    }
    let first_difference = version.parts.iter().zip(&other.parts).find(|(part, other_part)| part != other_part);
    match first_difference {
        None => false,
        Some((Part::Other(_), Part::Stage(_) | Part::Other(_) | Part::Number(_))) => false,
        Some((Part::Number(_), Part::Other(_))) => false,
        Some((part, other_part)) => part > other_part,
    }
}

fn parse(version: &str) -> Version {
    let version = version.trim().to_ascii_uppercase();
    let version = version.trim_start_matches('V');
    let end = version.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(version.len());
    let (numbers, suffix) = version.split_at(end);
    let mut numbers: Vec<u64> = words::split(numbers).into_iter().map(number).collect();
    while numbers.last() == Some(&0) {
        numbers.pop();
    }

    let mut parts = Vec::from_iter(implied_first_part(suffix));
    for (index, between_plus_signs) in suffix.trim_start_matches('+').split('+').enumerate() {
        if index > 0 {
            parts.push(Part::Later);
        }
        for word in words::split(between_plus_signs) {
            add_parts(word, &mut parts);
        }
    }
    parts.push(Part::Release);
    Version { numbers, parts }
}

/// A suffix such as `-2` or `+build` does not say in a word whether it comes before or after the release.
fn implied_first_part(suffix: &str) -> Option<Part> {
    let words = words::split(suffix);
    let first = words.first()?;
    let follows_release = suffix.starts_with(BUILD_SIGNS) || without_digits(first) == SERVICE_PACK || is_number(first);
    if !follows_release {
        return None;
    }
    if words.last() == Some(&SNAPSHOT) {
        return Some(Part::Stage(SNAPSHOT_STAGE));
    }
    if words::is_release(first) { None } else { Some(Part::Later) }
}

/// `rc1` gives the same two parts as `rc.1`.
fn add_parts(word: &str, parts: &mut Vec<Part>) {
    if is_number(word) {
        parts.push(Part::Number(number(word)));
        return;
    }
    if is_hash(word) {
        parts.push(Part::Other(word.to_owned()));
        return;
    }
    let (name, digits) = word.split_at(without_digits(word).len());
    if let Some(stage) = STAGES.iter().position(|names| names.contains(&name)) {
        parts.push(Part::Stage(stage));
    } else if !words::is_release(name) {
        parts.push(Part::Other(name.to_owned()));
    }
    if !digits.is_empty() {
        parts.push(Part::Number(number(digits)));
    }
}

/// `git describe` puts a `g` before the hash.
fn is_hash(word: &str) -> bool {
    let digits = word.strip_prefix('G').unwrap_or(word);
    word.len() >= SHORTEST_HASH && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Takes off the digits at the word's end.
fn without_digits(word: &str) -> &str {
    word.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

fn is_number(word: &str) -> bool {
    without_digits(word).is_empty()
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
