//! An app's version in each format's terms, in the same order wherever the format can express it.

use crate::request::MSI_LIMITS;

/// The leading numbers, and what follows them.
fn split(version: &str) -> (&str, &str) {
    let version = version.trim().trim_start_matches(['v', 'V']);
    let end = version.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(version.len());
    let numbers = version[..end].trim_end_matches('.');
    (numbers.trim_start_matches('.'), &version[numbers.len()..])
}

pub fn numbers(version: &str) -> [u32; 4] {
    let mut parts =
        split(version).0.split('.').filter(|part| !part.is_empty()).map(|part| part.parse().unwrap_or(u32::MAX));
    [(); 4].map(|()| parts.next().unwrap_or(0))
}

/// For deb and rpm, where `~` sorts before the release and `+` after it. In capitals, Maven's
/// qualifiers sort as Maven sorts them: ALPHA, BETA, M, RC, SNAPSHOT.
pub fn for_linux(version: &str) -> String {
    let (numbers, rest) = split(version);
    let words: Vec<String> = rest
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_uppercase)
        .collect();
    let (numbers, suffix) = (if numbers.is_empty() { "0" } else { numbers }, words.join("."));
    let is_later = rest.starts_with(['+', '_'])
        || suffix.starts_with("SP")
        || suffix.starts_with(|first: char| first.is_ascii_digit());
    match suffix.as_str() {
        "" | "FINAL" | "GA" | "RELEASE" => numbers.to_owned(),
        _ if is_later && !suffix.ends_with("SNAPSHOT") => format!("{numbers}+{suffix}"),
        _ => format!("{numbers}~{suffix}"),
    }
}

/// Also returns whether all the numbers fitted. From one that does not, all are at their limits.
pub fn for_msi(version: &str) -> ([u32; 3], bool) {
    let [major, minor, patch, _] = numbers(version);
    let without_century = if (2000..=2255).contains(&major) { major - 2000 } else { major };
    let mut mapped = [without_century, minor, patch];
    let too_large = mapped.iter().zip(MSI_LIMITS).position(|(number, limit)| *number > limit);
    mapped[too_large.unwrap_or(3)..].copy_from_slice(&MSI_LIMITS[too_large.unwrap_or(3)..]);
    (mapped, too_large.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn qualifiers_keep_their_place() {
        let mapped =
            ["0.9.0-SNAPSHOT", "v1.2", "1.0.0.Final", "1.0-rc.1", "1.0+build 5", "1.0-2", "nightly"].map(for_linux);
        assert_eq!(mapped, ["0.9.0~SNAPSHOT", "1.2", "1.0.0", "1.0~RC.1", "1.0+BUILD.5", "1.0+2", "0~NIGHTLY"]);
        assert_eq!(for_msi("2026.3.1-beta"), ([26, 3, 1], true));
        assert_eq!(for_msi("1.300.2"), ([1, 255, 65_535], false));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_version_becomes_a_valid_one(version in "[0-9a-zA-Zé .+_~:-]{0,12}") {
            let mapped = for_linux(&version);
            prop_assert!(mapped.starts_with(|first: char| first.is_ascii_digit()));
            prop_assert!(mapped.chars().all(|letter| letter.is_ascii_alphanumeric() || ".+~".contains(letter)));
        }

        #[test]
        fn msi_versions_never_turn_around(a in [0..400u32, 0..400u32, 0..90_000u32], b in [0..400u32, 0..400u32, 0..90_000u32]) {
            let map = |[major, minor, patch]: [u32; 3]| for_msi(&format!("{major}.{minor}.{patch}")).0;
            prop_assert!(map(a.min(b)) <= map(a.max(b)));
        }
    }
}
