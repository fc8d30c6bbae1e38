//! An app's version in each format's terms, in the same order wherever the format can express it.

use std::fmt;

use rpack_contract::version::words;

/// Returns the leading numbers, and what follows them.
fn split(version: &str) -> (&str, &str) {
    let version = version.trim().trim_start_matches(['v', 'V']);
    let end = version.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(version.len());
    let numbers = version[..end].trim_end_matches('.');
    (numbers.trim_start_matches('.'), &version[numbers.len()..])
}

/// The first four numbers. Those that the version lacks are 0.
pub fn numbers(version: &str) -> [u32; 4] {
    let (leading_numbers, _) = split(version);
    let mut numbers = [0; 4];
    for (number, digits) in numbers.iter_mut().zip(leading_numbers.split('.').filter(|digits| !digits.is_empty())) {
        *number = digits.parse().unwrap_or(u32::MAX);
    }
    numbers
}

/// The version for deb and rpm, where `~` sorts before the release and `+` after it. In capitals, Maven's
/// qualifiers sort as Maven sorts them: ALPHA, BETA, M, RC, SNAPSHOT.
pub fn for_linux(version: &str) -> String {
    let (numbers, rest) = split(version);
    let numbers = if numbers.is_empty() { "0" } else { numbers };
    let suffix = words::split(rest).join(".").to_uppercase();
    if suffix.is_empty() || words::is_release(&suffix) {
        return numbers.to_owned();
    }
    let is_after_the_release = rest.starts_with(words::BUILD_SIGNS)
        || suffix.starts_with(words::SERVICE_PACK)
        || suffix.starts_with(|first: char| first.is_ascii_digit());
    let sign = if is_after_the_release && !suffix.ends_with(words::SNAPSHOT) { '+' } else { '~' };
    format!("{numbers}{sign}{suffix}")
}

/// The three numbers that Windows Installer compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MsiVersion([u32; 3]);

impl MsiVersion {
    pub const LARGEST: Self = Self([255, 255, 65_535]);

    /// Takes up to three numbers, each within its limit.
    pub fn parse(text: &str) -> Option<Self> {
        let mut version = Self([0; 3]);
        for (index, digits) in text.split('.').enumerate() {
            *version.0.get_mut(index)? = digits.parse().ok()?;
        }
        if version.first_too_large().is_some() { None } else { Some(version) }
    }

    /// Returns `None` if a number of the app's version is too large.
    pub fn exactly(app_version: &str) -> Option<Self> {
        let version = Self::unlimited(app_version);
        if version.first_too_large().is_some() { None } else { Some(version) }
    }

    /// From the first number that is too large, all are at their limits, so that the order of versions holds.
    pub fn nearest(app_version: &str) -> Self {
        let mut version = Self::unlimited(app_version);
        if let Some(first) = version.first_too_large() {
            version.0[first..].copy_from_slice(&Self::LARGEST.0[first..]);
        }
        version
    }

    /// A version that begins with a year loses its century, and so fits.
    fn unlimited(app_version: &str) -> Self {
        let [major, minor, patch, _] = numbers(app_version);
        let major = if (2000..=2255).contains(&major) { major - 2000 } else { major };
        Self([major, minor, patch])
    }

    fn first_too_large(self) -> Option<usize> {
        self.0.iter().zip(Self::LARGEST.0).position(|(number, limit)| *number > limit)
    }
}

impl fmt::Display for MsiVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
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
        assert_eq!(MsiVersion::exactly("2026.3.1-beta"), Some(MsiVersion([26, 3, 1])));
        assert_eq!(MsiVersion::exactly("1.300.2"), None);
        assert_eq!(MsiVersion::nearest("1.300.2"), MsiVersion([1, 255, 65_535]));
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
        fn msi_versions_never_turn_around(
            a in [0..400u32, 0..400u32, 0..90_000u32],
            b in [0..400u32, 0..400u32, 0..90_000u32],
        ) {
            let map = |[major, minor, patch]: [u32; 3]| MsiVersion::nearest(&format!("{major}.{minor}.{patch}"));
            prop_assert!(map(a.min(b)) <= map(a.max(b)));
        }
    }
}
