//! Reads and writes `key=value` lines, the syntax of all small files that rpack and its launcher keep.
//!
//! A key may repeat. In a value, `\\`, `\n` and `\r` stand for a backslash and the line ends. A line
//! that begins with `#` is a comment.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Record(Vec<Field>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Field {
    key: String,
    value: String,
}

impl Field {
    fn parse(line: &str) -> Option<Self> {
        let (key, value) = line.split_once('=')?;
        Some(Self { key: key.to_owned(), value: unescape(value)? })
    }
}

impl Record {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut fields = Vec::new();
        for (index, line) in text.lines().enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            fields.push(Field::parse(line).ok_or_else(|| format!("line {} is not a valid key=value", index + 1))?);
        }
        Ok(Self(fields))
    }

    pub fn put(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.0.push(Field { key: key.to_owned(), value: value.to_string() });
        self
    }

    /// Adds a line for each value. For an `Option`, that is one line or none.
    pub fn put_all(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) -> &mut Self {
        for value in values {
            self.put(key, value);
        }
        self
    }

    fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a String> {
        self.0.iter().filter(move |field| field.key == key).map(|field| &field.value)
    }

    pub fn all(&self, key: &str) -> Vec<String> {
        self.values(key).cloned().collect()
    }

    /// The key's first value. One that is no valid `T` counts as missing.
    pub fn optional<T: FromStr>(&self, key: &str) -> Option<T> {
        self.values(key).next()?.parse().ok()
    }

    pub fn required<T: FromStr>(&self, key: &str) -> Result<T, String> {
        self.optional(key).ok_or_else(|| format!("`{key}` is missing or not valid"))
    }
}

impl Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Field { key, value } in &self.0 {
            write!(formatter, "{key}=")?;
            for character in value.chars() {
                match character {
                    '\\' => formatter.write_str("\\\\")?,
                    '\n' => formatter.write_str("\\n")?,
                    '\r' => formatter.write_str("\\r")?,
                    other => formatter.write_char(other)?,
                }
            }
            formatter.write_char('\n')?;
        }
        Ok(())
    }
}

/// Returns `None` for an unknown escape.
fn unescape(value: &str) -> Option<String> {
    let mut text = String::with_capacity(value.len());
    let mut rest = value;
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        text.push(match after.bytes().next()? {
            b'\\' => '\\',
            b'n' => '\n',
            b'r' => '\r',
            _ => return None,
        });
        rest = &after[1..];
    }
    Some(text + rest)
}
