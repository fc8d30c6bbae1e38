//! Java's version numbers, in the forms that JDKs state and that `--jdk` takes.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

/// Up to this release, Java wrote its versions as `1.8.0_472`.
const LAST_WITH_OLD_FORM: u32 = 8;
const FIRST_WITH_MODULES: u32 = 9;
/// From this release on, every fourth has long-term support.
const FIRST_REGULAR_LTS: u32 = 17;
const RELEASES_PER_LTS: u32 = 4;

/// A Java version. Java 8's `1.8.0_472` has the feature number 8 and the update number 472.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    feature: u32,
    interim: u32,
    update: u32,
    patch: u32,
}

impl Version {
    pub fn feature(self) -> u32 {
        self.feature
    }

    pub fn has_modules(self) -> bool {
        self.feature >= FIRST_WITH_MODULES
    }

    /// Whether the release has long-term support.
    pub fn is_lts(self) -> bool {
        match self.feature.checked_sub(FIRST_REGULAR_LTS) {
            Some(releases_since) => releases_since.is_multiple_of(RELEASES_PER_LTS),
            None => matches!(self.feature, 8 | 11),
        }
    }
}

impl FromStr for Version {
    type Err = ParseIntError;

    /// Takes `21`, `21.0.5+11-LTS`, `1.8.0_472-b08` and `8u472`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let without_build = text.split_once(['+', '-']).map_or(text, |(version, _)| version);
        let dotted = without_build.replace('u', ".0.");
        let parts = without_old_prefix(&dotted).split(['.', '_']);
        let numbers: Vec<u32> = parts.map(str::parse).collect::<Result<_, _>>()?;
        // Missing numbers are 0, and those that a vendor adds after the fourth are ignored.
        let mut numbers = numbers.into_iter();
        let mut next = || numbers.next().unwrap_or(0);
        Ok(Self { feature: next(), interim: next(), update: next(), patch: next() })
    }
}

fn without_old_prefix(version: &str) -> &str {
    version.strip_prefix("1.").unwrap_or(version)
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { feature, interim, update, patch } = *self;
        if feature <= LAST_WITH_OLD_FORM {
            write!(formatter, "1.{feature}.0_{update}")
        } else if patch == 0 {
            write!(formatter, "{feature}.{interim}.{update}")
        } else {
            write!(formatter, "{feature}.{interim}.{update}.{patch}")
        }
    }
}

/// What `--jdk` asks for by number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Any version of this feature release will do.
    Feature(u32),
    Exact(Version),
}

impl Wanted {
    pub fn parse(text: &str) -> Option<Self> {
        let version: Version = text.parse().ok()?;
        let is_feature = without_old_prefix(text).parse::<u32>().is_ok();
        Some(if is_feature { Self::Feature(version.feature()) } else { Self::Exact(version) })
    }

    pub fn feature(self) -> u32 {
        match self {
            Self::Feature(feature) => feature,
            Self::Exact(version) => version.feature(),
        }
    }

    pub fn accepts(self, version: Version) -> bool {
        match self {
            Self::Feature(feature) => version.feature() == feature,
            Self::Exact(exact) => version == exact,
        }
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Feature(feature) => feature.fmt(formatter),
            Self::Exact(version) => version.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fourth_release_since_17_has_long_term_support() {
        let is_lts = |feature: &u32| feature.to_string().parse::<Version>().unwrap().is_lts();
        assert_eq!(Vec::from_iter((8..=30).filter(is_lts)), [8, 11, 17, 21, 25, 29]);
    }

    #[test]
    fn a_printed_version_pins_itself() {
        for (text, printed) in
            [("25+36-LTS", "25.0.0"), ("17.0.4.1+1", "17.0.4.1"), ("1.8.0_472-b08", "1.8.0_472"), ("8u9", "1.8.0_9")]
        {
            let version: Version = text.parse().unwrap();
            assert_eq!(version.to_string(), printed);
            assert_eq!(Wanted::parse(printed), Some(Wanted::Exact(version)));
        }
        assert_eq!(Wanted::parse("1.8"), Some(Wanted::Feature(8)));
        assert_eq!(Wanted::parse("jdk-21"), None);
    }
}
