//! `key=value` lines, the syntax of the launcher's settings and of its cache state. A key may
//! repeat. In a value, `\\`, `\n` and `\r` stand for a backslash and the line ends.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Record(Vec<(String, String)>);

impl Record {
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = text.lines().enumerate();
        lines
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .map(|(index, line)| {
                let field = line.split_once('=').and_then(|(key, value)| Some((key.to_owned(), unescape(value)?)));
                field.ok_or_else(|| format!("line {} is not a valid key=value", index + 1))
            })
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn put(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.0.push((key.to_owned(), value.to_string()));
        self
    }

    pub fn put_all(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) -> &mut Self {
        for value in values {
            self.put(key, value);
        }
        self
    }

    fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a String> {
        self.0.iter().filter(move |field| field.0 == key).map(|field| &field.1)
    }

    pub fn all(&self, key: &str) -> Vec<String> {
        self.values(key).cloned().collect()
    }

    pub fn optional<T: FromStr>(&self, key: &str) -> Option<T> {
        self.values(key).next()?.parse().ok()
    }

    pub fn required<T: FromStr>(&self, key: &str) -> Result<T, String> {
        self.optional(key).ok_or_else(|| format!("`{key}` is missing or not valid"))
    }
}

impl Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (key, value) in &self.0 {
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
