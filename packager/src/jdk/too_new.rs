//! Tells a JDK that is newer than this rpack from one that is damaged, since the user's way out differs.

use anyhow::Result;

use crate::error::Hint;

/// Something in a JDK that is not damaged, but was invented after this version of rpack.
#[derive(Debug, thiserror::Error)]
#[error("{0} is unknown to this version of rpack")]
pub struct TooNew(pub String);

/// The hint for a JDK whose files are damaged.
pub const REINSTALL: &str = "install the JDK again, or choose another with --jdk";

/// Adds `hint` to a failure. One that is [`TooNew`] gets the hint to update rpack instead.
pub fn hint_unless_too_new<T>(result: Result<T>, hint: &str) -> Result<T> {
    match &result {
        Err(error) if error.is::<TooNew>() => result.hint("update rpack, or choose an older JDK with --jdk"),
        _ => result.hint(hint),
    }
}
