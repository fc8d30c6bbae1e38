//! The error that makes a Spring Boot jar ship as it is.

/// Its text ends a sentence that begins "the jar ships as it is, since".
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Obstacle(pub String);

/// Returns an [`Obstacle`] as an error. It takes a format string.
macro_rules! keep_nested {
    ($($reason:tt)+) => {
        return Err($crate::app::nested_jars::obstacle::Obstacle(format!($($reason)+)).into())
    };
}
pub(super) use keep_nested;
