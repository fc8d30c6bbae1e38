//! Java's `.properties` format, read as `Properties.load` reads it from bytes, and written.

const FORM_FEED: char = '\x0c';
const BLANKS: [char; 3] = [' ', '\t', FORM_FEED];
const SEPARATORS: [char; 2] = ['=', ':'];
const COMMENT_STARTS: [char; 2] = ['#', '!'];
/// Unless they are escaped, these would end a key or make its line a comment.
const SPECIAL_IN_KEYS: [char; 5] = [' ', '=', ':', '#', '!'];
/// `\u` is followed by this many hex digits.
const UNICODE_ESCAPE_DIGITS: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    pub key: String,
    pub value: String,
}

#[derive(Debug, Default)]
pub struct Properties {
    /// The settings are in the file's order. Of two with one key, the later one counts.
    pub settings: Vec<Setting>,
    /// The comments do not have their `#` or `!`.
    pub comments: Vec<String>,
}

impl Properties {
    pub fn parse(bytes: &[u8]) -> Self {
        let latin_1: String = bytes.iter().copied().map(char::from).collect();
        let text = latin_1.replace("\r\n", "\n");
        let mut lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS));
        let mut properties = Self::default();
        while let Some(line) = lines.next() {
            if let Some(comment) = line.strip_prefix(COMMENT_STARTS) {
                properties.comments.push(comment.to_owned());
                continue;
            }
            let mut joined = line.to_owned();
            while is_continued(&joined) {
                joined.pop();
                joined += lines.next().unwrap_or_default();
            }
            if !joined.is_empty() {
                properties.settings.push(Setting::parse(&joined));
            }
        }
        properties
    }
}

/// Whether the line ends in a backslash that is not itself escaped.
fn is_continued(line: &str) -> bool {
    let backslashes = line.bytes().rev().take_while(|&byte| byte == b'\\').count();
    backslashes % 2 == 1
}

impl Setting {
    fn parse(line: &str) -> Self {
        let (key, rest) = line.split_at(key_length(line));
        let rest = rest.trim_start_matches(BLANKS);
        let value = rest.strip_prefix(SEPARATORS).unwrap_or(rest).trim_start_matches(BLANKS);
        Self { key: unescape(key), value: unescape(value) }
    }
}

/// A key ends at the first blank or separator that is not escaped.
fn key_length(line: &str) -> usize {
    let mut letters = line.char_indices();
    while let Some((index, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if BLANKS.contains(&letter) || SEPARATORS.contains(&letter) {
            return index;
        }
    }
    line.len()
}

/// This works on UTF-16 code units, since a character beyond U+FFFF is escaped as two of them.
fn unescape(latin_1: &str) -> String {
    let mut units: Vec<u16> = Vec::new();
    let mut letters = latin_1.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            units.push(letter as u16);
            continue;
        }
        let unit = match letters.next() {
            Some('u') => {
                let digits: String = letters.by_ref().take(UNICODE_ESCAPE_DIGITS).collect();
                u16::from_str_radix(&digits, 16).unwrap_or(char::REPLACEMENT_CHARACTER as u16)
            }
            Some('t') => '\t' as u16,
            Some('n') => '\n' as u16,
            Some('f') => FORM_FEED as u16,
            Some('r') => '\r' as u16,
            Some(other) => other as u16,
            None => break,
        };
        units.push(unit);
    }
    String::from_utf16_lossy(&units)
}

/// Returns a line for each setting, in ASCII.
pub fn write(settings: &[Setting]) -> String {
    let mut text = String::new();
    for Setting { key, value } in settings {
        write_escaped(key, &SPECIAL_IN_KEYS, &mut text);
        text.push('=');
        // A reader skips the spaces in front of a value, unless the first is escaped.
        if value.starts_with(' ') {
            text.push('\\');
        }
        write_escaped(value, &[], &mut text);
        text.push('\n');
    }
    text
}

fn write_escaped(text: &str, special: &[char], output: &mut String) {
    for unit in text.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok(letter) if letter == '\\' || special.contains(&letter) => output.extend(['\\', letter]),
            Ok(printable @ ' '..='~') => output.push(printable),
            _ => *output += &format!("\\u{unit:04x}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::seeded;

    #[test]
    fn separators_escapes_and_continued_lines_read_as_in_java() {
        let text = b"# one\\\n a = 1 \r\nb:2\rc  3\n! two\nd\\\n  e=f\\\r\n  #g\\\\\nh\\ \\u00e9\xe9\n\ni==\\";
        let properties = Properties::parse(text);
        let pairs: Vec<_> = properties.settings.iter().map(|setting| (&*setting.key, &*setting.value)).collect();
        assert_eq!(pairs, [("a", "1 "), ("b", "2"), ("c", "3"), ("de", "f#g\\"), ("h éé", ""), ("i", "=")]);
        assert_eq!(properties.comments, [" one\\", " two"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn written_settings_read_back(pairs in prop::collection::vec(["[a=: #!\\\\\n\t\ré😀]{0,6}"; 2], 0..8)) {
            let settings: Vec<_> = pairs.into_iter().map(|[key, value]| Setting { key, value }).collect();
            prop_assert_eq!(Properties::parse(write(&settings).as_bytes()).settings, settings);
        }

        #[test]
        fn any_bytes_mean_the_same_once_written_again(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
            let settings = Properties::parse(&bytes).settings;
            prop_assert_eq!(Properties::parse(write(&settings).as_bytes()).settings, settings);
        }
    }
}
