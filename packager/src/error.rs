//! Errors say what failed, on which file, and what to try.

use std::fmt::Display;

/// A link in an error's chain that is printed after the causes.
#[derive(Debug, thiserror::Error)]
#[error("{hint}")]
pub struct Hinted {
    hint: String,
    source: anyhow::Error,
}

/// The request itself makes no sense, which is exit status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub trait Hint<T> {
    fn hint(self, hint: impl Display) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> Hint<T> for Result<T, E> {
    fn hint(self, hint: impl Display) -> anyhow::Result<T> {
        self.map_err(|source| Hinted { hint: hint.to_string(), source: source.into() }.into())
    }
}

/// Returns an error: `fail!("what went wrong"; "what to try")`, both format strings.
macro_rules! fail {
    ($message:literal $(, $value:expr)*; $($hint:tt)+) => {
        return $crate::error::Hint::hint(Err(anyhow::anyhow!($message $(, $value)*)), format_args!($($hint)+))
    };
}

/// As [`fail`], for a request that makes no sense.
macro_rules! misuse {
    ($message:literal $(, $value:expr)*; $($hint:tt)+) => {
        return $crate::error::Hint::hint(Err($crate::error::Usage(format!($message $(, $value)*))), format_args!($($hint)+))
    };
}
pub(crate) use {fail, misuse};

/// The candidate that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase().replace('_', "-");
    let scored =
        candidates.into_iter().map(|candidate| (strsim::normalized_damerau_levenshtein(&typed, candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.55).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}
