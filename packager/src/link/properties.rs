//! Java's `.properties` format, as `Properties.load` reads it from bytes.

use std::fmt::Write;

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    pub key: String,
    pub value: String,
}

#[derive(Debug, Default)]
pub struct Properties {
    /// In the file's order. Of two with one key, the later one counts.
    pub settings: Vec<Setting>,
    /// Each without its `#` or `!`.
    pub comments: Vec<String>,
}

impl Properties {
    pub fn parse(bytes: &[u8]) -> Self {
        let latin_1: String = bytes.iter().copied().map(char::from).collect();
        let text = latin_1.replace("\r\n", "\n");
        let mut lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS));
        let mut properties = Self::default();
        while let Some(line) = lines.next() {
            if let Some(comment) = line.strip_prefix(['#', '!']) {
                properties.comments.push(comment.to_owned());
                continue;
            }
            let mut joined = line.to_owned();
            while joined.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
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

impl Setting {
    fn parse(line: &str) -> Self {
        let mut is_escaped = false;
        let ends_key = |letter: char| {
            let is_end = !is_escaped && (BLANKS.contains(&letter) || letter == '=' || letter == ':');
            is_escaped = !is_escaped && letter == '\\';
            is_end
        };
        let (key, rest) = line.split_at(line.find(ends_key).unwrap_or(line.len()));
        let rest = rest.trim_start_matches(BLANKS);
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS);
        Self { key: unescape(key), value: unescape(value) }
    }
}

fn unescape(text: &str) -> String {
    let mut units: Vec<u16> = Vec::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            units.push(letter as u16);
            continue;
        }
        units.push(match letters.next() {
            Some('u') => u16::from_str_radix(&letters.by_ref().take(4).collect::<String>(), 16).unwrap_or(0xfffd),
            Some('t') => 0x09,
            Some('n') => 0x0a,
            Some('f') => 0x0c,
            Some('r') => 0x0d,
            Some(other) => other as u16,
            None => break,
        });
    }
    String::from_utf16_lossy(&units)
}

/// A line for each setting, in ASCII.
pub fn write(settings: &[Setting]) -> String {
    let mut text = String::new();
    for Setting { key, value } in settings {
        escape(key, " =:#!", &mut text);
        text.push('=');
        if value.starts_with(' ') {
            text.push('\\');
        }
        escape(value, "", &mut text);
        text.push('\n');
    }
    text
}

fn escape(text: &str, special: &str, output: &mut String) {
    for unit in text.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok(letter) if letter == '\\' || special.contains(letter) => output.extend(['\\', letter]),
            Ok(letter @ ' '..='~') => output.push(letter),
            _ => {
                let _ = write!(output, "\\u{unit:04x}");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn separators_escapes_and_continued_lines_read_as_in_java() {
        let text = b"# one\\\n a = 1 \r\nb:2\rc  3\n! two\nd\\\n  e=f\\\r\n  #g\\\\\nh\\ \\u00e9\xe9\n\ni==\\";
        let properties = Properties::parse(text);
        let pairs: Vec<_> = properties.settings.iter().map(|setting| (&*setting.key, &*setting.value)).collect();
        assert_eq!(pairs, [("a", "1 "), ("b", "2"), ("c", "3"), ("de", "f#g\\"), ("h éé", ""), ("i", "=")]);
        assert_eq!(properties.comments, [" one\\", " two"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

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
