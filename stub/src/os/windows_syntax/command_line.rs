//! Splits a Windows command line as `java.exe` does.
//!
//! The C runtime's splitter does not tell which wildcards were quoted, and only the others are expanded.

use std::iter::{self, Peekable};

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;
const BLANKS: [u16; 2] = [b' ' as u16, b'\t' as u16];
const WILDCARDS: [u16; 2] = [b'*' as u16, b'?' as u16];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub text: Vec<u16>,
    /// The word has a `*` or `?` outside quotes.
    pub is_pattern: bool,
    pub has_quotes: bool,
}

pub fn split(line: &[u16]) -> Vec<Word> {
    let mut words = Vec::new();
    let mut current: Option<Word> = None;
    let mut is_quoted = false;
    let mut units = line.iter().copied().peekable();
    while let Some(unit) = units.next() {
        if !is_quoted && BLANKS.contains(&unit) {
            words.extend(current.take());
            continue;
        }
        let word = current.get_or_insert_default();
        match unit {
            BACKSLASH => read_backslashes(&mut units, &mut word.text),
            // Within quotes, two quotes stand for one.
            QUOTE if is_quoted && units.peek() == Some(&QUOTE) => word.text.extend(units.next()),
            QUOTE => {
                is_quoted = !is_quoted;
                word.has_quotes = true;
            }
            _ => {
                if !is_quoted && WILDCARDS.contains(&unit) {
                    word.is_pattern = true;
                }
                word.text.push(unit);
            }
        }
    }
    words.extend(current);
    words
}

/// Reads a run of backslashes whose first has been taken already. They escape only before a quote:
/// there each pair stands for one, and one that is left over makes the quote plain text.
fn read_backslashes(units: &mut Peekable<impl Iterator<Item = u16>>, text: &mut Vec<u16>) {
    let mut count = 1;
    while units.next_if_eq(&BACKSLASH).is_some() {
        count += 1;
    }
    if units.peek() != Some(&QUOTE) {
        text.extend(iter::repeat_n(BACKSLASH, count));
        return;
    }
    text.extend(iter::repeat_n(BACKSLASH, count / 2));
    if count % 2 == 1 {
        text.extend(units.next());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    fn words(line: &str) -> Vec<(String, bool)> {
        let split = split(&line.encode_utf16().collect::<Vec<_>>());
        split.into_iter().map(|word| (String::from_utf16(&word.text).unwrap(), word.is_pattern)).collect()
    }

    #[test]
    fn quotes_and_backslashes_follow_java() {
        let texts: Vec<_> = words(r#"a "" "b c" d\\e \\\"f "g\\" "h""i""#).into_iter().map(|word| word.0).collect();
        assert_eq!(texts, ["a", "", "b c", r"d\\e", r#"\"f"#, r"g\", "h\"i"]);
    }

    #[test]
    fn only_unquoted_wildcards_count() {
        assert_eq!(words(r#"*.a "*.b" "c d"?"#), [("*.a".into(), true), ("*.b".into(), false), ("c d?".into(), true)]);
    }

    fn quote(text: &str) -> String {
        let mut quoted = String::from('"');
        for part in text.split_inclusive('"') {
            let body = part.trim_end_matches('"');
            let trailing = body.len() - body.trim_end_matches('\\').len();
            quoted += &format!("{body}{}{}", "\\".repeat(trailing), if body == part { "" } else { "\\\"" });
        }
        quoted + "\""
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn quoted_arguments_come_back(args in prop::collection::vec("[a \t\"\\\\*😀]{0,8}", 0..5)) {
            let line = args.iter().map(|arg| quote(arg)).collect::<Vec<_>>().join(" ");
            prop_assert_eq!(words(&line), args.into_iter().map(|arg| (arg, false)).collect::<Vec<_>>());
        }
    }
}
