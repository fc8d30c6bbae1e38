use std::fmt;
use std::str::FromStr;

/// A Java version: feature, interim, update and patch numbers. Java 8's `1.8.0_472` is 8.0.472.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 4]);

impl Version {
    pub fn feature(self) -> u32 {
        self.0[0]
    }

    pub fn is_lts(self) -> bool {
        matches!(self.feature(), 8 | 11) || (self.feature() >= 17 && self.feature() % 4 == 1)
    }
}

impl FromStr for Version {
    type Err = ();

    /// Takes `21`, `21.0.5+11-LTS`, `1.8.0_472-b08` and `8u472`.
    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.split(['+', '-']).next().unwrap_or(text).replace('u', ".0.");
        let mut numbers = [0; 4];
        for (index, part) in text.strip_prefix("1.").unwrap_or(&text).split(['.', '_']).enumerate() {
            let number = part.parse().map_err(drop)?;
            if let Some(slot) = numbers.get_mut(index) {
                *slot = number;
            }
        }
        Ok(Self(numbers))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [feature @ ..=8, _, update, _] => write!(formatter, "1.{feature}.0_{update}"),
            [feature, interim, update, 0] => write!(formatter, "{feature}.{interim}.{update}"),
            [feature, interim, update, patch] => write!(formatter, "{feature}.{interim}.{update}.{patch}"),
        }
    }
}

/// What `--jdk` asks for by number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Feature(u32),
    Exact(Version),
}

impl Wanted {
    pub fn parse(text: &str) -> Option<Self> {
        let version: Version = text.parse().ok()?;
        let is_feature = text.strip_prefix("1.").unwrap_or(text).parse::<u32>().is_ok();
        Some(if is_feature { Self::Feature(version.feature()) } else { Self::Exact(version) })
    }

    pub fn feature(self) -> u32 {
        match self {
            Self::Feature(feature) => feature,
            Self::Exact(version) => version.feature(),
        }
    }

    pub fn accepts(self, version: Version) -> bool {
        self == Self::Exact(version) || self == Self::Feature(version.feature())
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
