//! Splits a Windows command line as `java.exe` does. The C runtime's splitter does not tell which
//! wildcards were quoted, and only the others are expanded.

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub text: Vec<u16>,
    /// It has a `*` or `?` outside quotes.
    pub wildcard: bool,
}

pub fn split(line: &[u16]) -> Vec<Word> {
    let is_one_of = |unit: u16, set: &[u8]| set.iter().any(|&byte| u16::from(byte) == unit);
    let mut words = Vec::new();
    let mut current: Option<Word> = None;
    let mut quoted = false;
    let mut units = line.iter().copied().peekable();
    while let Some(unit) = units.next() {
        if !quoted && is_one_of(unit, b" \t") {
            words.extend(current.take());
            continue;
        }
        let word = current.get_or_insert_default();
        match unit {
            BACKSLASH => {
                let mut count = 1;
                while units.next_if_eq(&BACKSLASH).is_some() {
                    count += 1;
                }
                let before_quote = units.peek() == Some(&QUOTE);
                word.text.extend(std::iter::repeat_n(BACKSLASH, if before_quote { count / 2 } else { count }));
                if before_quote && count % 2 == 1 {
                    word.text.extend(units.next());
                }
            }
            QUOTE if quoted && units.peek() == Some(&QUOTE) => word.text.extend(units.next()),
            QUOTE => quoted = !quoted,
            _ => {
                word.wildcard |= !quoted && is_one_of(unit, b"*?");
                word.text.push(unit);
            }
        }
    }
    words.extend(current);
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn words(line: &str) -> Vec<(String, bool)> {
        let split = split(&line.encode_utf16().collect::<Vec<_>>());
        split.into_iter().map(|word| (String::from_utf16(&word.text).unwrap(), word.wildcard)).collect()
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
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_arguments_come_back(args in prop::collection::vec("[a \t\"\\\\*😀]{0,8}", 0..5)) {
            let line = args.iter().map(|arg| quote(arg)).collect::<Vec<_>>().join(" ");
            prop_assert_eq!(words(&line), args.into_iter().map(|arg| (arg, false)).collect::<Vec<_>>());
        }
    }
}
