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

/// Adds to an error what the user can try.
pub trait Hint<T> {
    fn hint(self, hint: impl Display) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> Hint<T> for Result<T, E> {
    fn hint(self, hint: impl Display) -> anyhow::Result<T> {
        self.map_err(|source| Hinted { hint: hint.to_string(), source: source.into() }.into())
    }
}

/// Returns an error: `fail!("what went wrong"; "what to try")`. Both are format strings.
macro_rules! fail {
    ($message:literal $(, $value:expr)*; $($hint:tt)+) => {
        return $crate::error::Hint::hint(Err(anyhow::anyhow!($message $(, $value)*)), format_args!($($hint)+))
    };
}

/// Returns an error as [`fail`] does, for a request that makes no sense.
macro_rules! misuse {
    ($message:literal $(, $value:expr)*; $($hint:tt)+) => {{
        let usage = $crate::error::Usage(format!($message $(, $value)*));
        return $crate::error::Hint::hint(Err(usage), format_args!($($hint)+))
    }};
}
pub(crate) use {fail, misuse};

/// Returns the candidate that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// On a scale where 1 means equal, words less alike than this are taken to be unrelated.
    const LEAST_LIKENESS: f64 = 0.55;
    let typed = typed.to_lowercase().replace('_', "-");
    let mut best = None;
    let mut best_likeness = LEAST_LIKENESS;
    for candidate in candidates {
        let likeness = strsim::normalized_damerau_levenshtein(&typed, candidate);
        if likeness >= best_likeness {
            best = Some(candidate);
            best_likeness = likeness;
        }
    }
    best
}
