//! Classifies what follows a version's numbers, so that every format puts versions in the same order.

/// A version that ends with this word comes before its release, whatever stands between the two.
pub const SNAPSHOT: &str = "SNAPSHOT";
/// A service pack comes after its release, as in `1.0-SP1`.
pub const SERVICE_PACK: &str = "SP";
/// What follows one of these signs counts the builds of a release, as in `1.0+2` or `1.8.0_2`.
pub const BUILD_SIGNS: [char; 2] = ['+', '_'];
const RELEASE_WORDS: [&str; 3] = ["FINAL", "GA", "RELEASE"];

/// Whether the word, in any case, only says that this is the release itself: `1.0.Final` is `1.0`.
pub fn is_release(word: &str) -> bool {
    RELEASE_WORDS.iter().any(|release| word.eq_ignore_ascii_case(release))
}

/// Splits the text at everything but ASCII letters and digits.
pub fn split(text: &str) -> Vec<&str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
