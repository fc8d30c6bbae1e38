//! Splits text into words, in the way that each source of options has.

use bstr::{BString, ByteSlice};

use super::parser::takes_value;
use super::word::Word;

const FORM_FEED: u8 = 0x0c;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Splits a variable such as `JDK_JAVA_OPTIONS`. White space separates, both quotes group, and nothing escapes.
pub fn variable(value: &[u8]) -> Result<Vec<BString>, &'static str> {
    let mut words = Vec::new();
    let mut current: Option<BString> = None;
    let mut quote = None;
    for &byte in value {
        match quote {
            Some(open) if byte == open => quote = None,
            None if byte.is_ascii_whitespace() => words.extend(current.take()),
            None if matches!(byte, b'"' | b'\'') => {
                current.get_or_insert_default();
                quote = Some(byte);
            }
            _ => current.get_or_insert_default().push(byte),
        }
    }
    words.extend(current);
    if quote.is_some() { Err("unmatched quote") } else { Ok(words) }
}

/// Splits an `@argfile` by the rules of `java`.
pub fn argfile(text: &[u8]) -> Vec<BString> {
    let mut words = Vec::new();
    let mut current: Option<BString> = None;
    let mut quote = None;
    // A comment takes with it the unquoted text just before it, so only this much of the word is left.
    let mut length_at_last_quote = 0;
    let mut bytes = without_bom(text).iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (_, b'\n' | b'\r') | (None, b' ' | b'\t' | FORM_FEED) => {
                words.extend(current.take());
                quote = None;
                length_at_last_quote = 0;
            }
            (None, b'#') => {
                while bytes.next_if(|byte| !is_line_end(byte)).is_some() {}
                if length_at_last_quote == 0 {
                    current = None;
                } else if let Some(word) = &mut current {
                    word.truncate(length_at_last_quote);
                }
            }
            (None, b'"' | b'\'') => {
                current.get_or_insert_default();
                quote = Some(byte);
            }
            (Some(open), _) if byte == open => {
                quote = None;
                length_at_last_quote = current.get_or_insert_default().len();
            }
            (Some(_), b'\\') => match bytes.next() {
                // The word goes on after the next line's indentation.
                Some(b'\n' | b'\r') => while bytes.next_if(u8::is_ascii_whitespace).is_some() {},
                escaped => current.get_or_insert_default().extend(escaped.map(unescape)),
            },
            _ => current.get_or_insert_default().push(byte),
        }
    }
    words.extend(current);
    words
}

fn unescape(after_backslash: u8) -> u8 {
    match after_backslash {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'f' => FORM_FEED,
        other => other,
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Splits a `.vmoptions` file, which has one option on each line, spaces and all, with no quoting.
pub fn vmoptions(text: &[u8], file: &str) -> Result<Vec<Word>, String> {
    if text.contains(&0) {
        return Err(format!("{file} is not UTF-8 text (UTF-16, perhaps). Save it as UTF-8."));
    }
    let mut words = Vec::new();
    let text = without_bom(text).replace("\r\n", "\n");
    for (index, line) in text.split(is_line_end).enumerate() {
        let line = line.trim_ascii();
        if line.is_empty() || line.starts_with(b"#") {
            continue;
        }
        let origin = format!("{file}, line {}", index + 1);
        if is_several_options(line) {
            return Err(format!("{origin}: `{}` is not one option. Put each on a line of its own.", line.as_bstr()));
        }
        words.extend(option(line).into_iter().map(|text| Word::new(text, &origin)));
    }
    Ok(words)
}

/// Whether the text is like `-Xms1g -Xmx2g`. A space is part of a value only after the `=` or `:` that begins one.
pub fn is_several_options(text: &[u8]) -> bool {
    let Some(space) = text.iter().position(u8::is_ascii_whitespace) else { return false };
    let first = &text[..space];
    let has_value = first.strip_prefix(b"-XX:").unwrap_or(first).find_byteset(b"=:").is_some();
    first.starts_with(b"-") && !has_value && !takes_value(first)
}

/// Splits one option as people write it: `--add-opens X` is two words, and `-Dk=a b` is one.
pub fn option(text: &[u8]) -> Vec<BString> {
    match text.iter().position(u8::is_ascii_whitespace) {
        Some(space) if takes_value(&text[..space]) => vec![text[..space].into(), text[space..].trim_ascii().into()],
        _ => vec![text.into()],
    }
}

fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn variables_group_with_either_quote() {
        assert_eq!(variable(br#" -Da="b c"  '-Dd="'  -De=\ "#).unwrap(), ["-Da=b c", "-Dd=\"", "-De=\\"]);
        assert_eq!(variable(b"-Da='b"), Err("unmatched quote"));
    }

    #[test]
    fn argfiles_follow_java() {
        let text = b"# comment\n-Da=\"b\\tc\" -Dlost=a#b\r\n'-Djoin=x\\\n   y' \"-Dopen=z\n-Dp=c:\\dir";
        assert_eq!(argfile(text), ["-Da=b\tc", "-Djoin=xy", "-Dopen=z", "-Dp=c:\\dir"]);
    }

    #[test]
    fn vmoptions_hold_one_option_a_line() {
        let words = vmoptions(b"\xef\xbb\xbf# c\r\n\r\n -Dk=a b#c \r\n--add-opens  a/b=c\r-Xmx1g", "f").unwrap();
        let texts: Vec<_> = words.iter().map(|word| word.text.to_string()).collect();
        assert_eq!(texts, ["-Dk=a b#c", "--add-opens", "a/b=c", "-Xmx1g"]);
        assert_eq!(words[0].origin, "f, line 3");
        assert!(vmoptions(b"\n-Xms1g -Xmx1g", "f").unwrap_err().starts_with("f, line 2:"));
        assert!(vmoptions(b"\xff\xfe-\0X\0", "f").unwrap_err().contains("UTF-16"));
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn quoted_argfile_words_come_back(words in prop::collection::vec("[a #'\"\\\\\n]{0,8}", 0..5)) {
            let escape = |word: &String| word.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            let text: String = words.iter().map(|word| format!("\"{}\"\n", escape(word))).collect();
            prop_assert_eq!(argfile(text.as_bytes()), words);
        }

        #[test]
        fn line_ends_do_not_change_vmoptions(
            lines in prop::collection::vec("(-D[a-c]=[a #]{0,4}|#[a -]{0,3}| *)", 0..6),
        ) {
            let read = |end: &str| vmoptions(lines.join(end).as_bytes(), "f");
            prop_assert_eq!(read("\r\n"), read("\n"));
        }
    }
}
