//! Separates what a generator filled in from the rest of a script, and recognises that rest.

use std::collections::HashMap;

use super::script::{Language, Script};
use crate::sha256;

const KNOWN_TEMPLATES: &str = include_str!("templates.txt");
/// The number of hex digits in a fingerprint.
const FINGERPRINT_LENGTH: usize = 24;

/// A place in a template that the generator fills in. It is the first line that fits.
pub struct Blank {
    pub name: &'static str,
    /// The line begins with this, and the value follows.
    pub after: &'static str,
    /// The value ends before this. If this is empty, it ends with the line.
    pub before: &'static str,
}

/// A script's lines without comments and indentation, and the values that have been taken out of them.
pub struct Outline {
    lines: Vec<String>,
    values: HashMap<&'static str, String>,
}

impl Outline {
    pub fn new(script: &Script, blanks: &[Blank]) -> Self {
        let lines = match script.language {
            Language::Shell => shell_lines(&script.text),
            Language::Batch => batch_lines(&script.text),
        };
        let mut outline = Self { lines, values: HashMap::new() };
        for blank in blanks {
            outline.take(blank);
        }
        outline
    }

    /// Several blanks may have one name, for the several releases of a template. The first that fits counts.
    fn take(&mut self, blank: &Blank) {
        if self.values.contains_key(blank.name) {
            return;
        }
        for line in &mut self.lines {
            let Some(rest) = line.strip_prefix(blank.after) else { continue };
            let length = if blank.before.is_empty() { Some(rest.len()) } else { rest.find(blank.before) };
            let Some(length) = length else { continue };
            let start = blank.after.len();
            self.values.insert(blank.name, line.drain(start..start + length).collect());
            return;
        }
    }

    /// Takes out the lines between the first that begins with `after` and the next that begins with `before`.
    pub fn take_lines(&mut self, name: &'static str, after: &str, before: &str) {
        let Some(opening) = self.lines.iter().position(|line| line.starts_with(after)) else { return };
        let start = opening + 1;
        let Some(count) = self.lines[start..].iter().position(|line| line.starts_with(before)) else { return };
        let taken: Vec<String> = self.lines.drain(start..start + count).collect();
        self.values.insert(name, taken.join("\n"));
    }

    /// Takes out the first line that is `whole`, which a template may or may not have.
    pub fn drop_line(&mut self, whole: &str) {
        if let Some(index) = self.lines.iter().position(|line| line == whole) {
            self.lines.remove(index);
        }
    }

    /// Replaces a value that the generator fills in at many places.
    pub fn replace(&mut self, value: &str, by: &str) {
        for line in &mut self.lines {
            *line = line.replace(value, by);
        }
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// The lines that are left. The releases of a template are told apart by them.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(String::as_str)
    }

    pub fn has(&self, text: &str) -> bool {
        self.lines().any(|line| line.contains(text))
    }

    pub fn fingerprint(&self) -> String {
        sha256::of_bytes(self.lines.join("\n").as_bytes())[..FINGERPRINT_LENGTH].to_owned()
    }

    pub fn is_of_known_template(&self) -> bool {
        let fingerprint = self.fingerprint();
        KNOWN_TEMPLATES.lines().any(|line| line.starts_with(&fingerprint))
    }
}

/// A line that ends in a backslash is one with the next, and keeps the backslash and the line break.
fn shell_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut is_continued = false;
    for line in text.lines() {
        let trimmed = line.trim_matches([' ', '\t']);
        if is_continued && let Some(last) = lines.last_mut() {
            last.push('\n');
            if line.starts_with([' ', '\t']) {
                last.push(' ');
            }
            last.push_str(trimmed);
        } else if trimmed.is_empty() || trimmed.starts_with('#') {
            continue;
        } else {
            lines.push(trimmed.to_owned());
        }
        is_continued = line.ends_with('\\');
    }
    lines
}

/// Spaces at the end of a line stay, since `set` makes them part of the value.
fn batch_lines(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for line in text.lines() {
        let line = line.trim_start().trim_end_matches('\r');
        let Some(command) = line.split_whitespace().next() else { continue };
        if !command.trim_start_matches('@').eq_ignore_ascii_case("rem") {
            lines.push(line.to_owned());
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const BLANKS: [Blank; 1] = [Blank { name: "main", after: "exec java ", before: " \"$@\"" }];

    fn outline(path: &str, text: &str) -> Outline {
        Outline::new(&Script::for_test(path, text), &BLANKS)
    }

    #[test]
    fn comments_indentation_and_values_do_not_count() {
        let plain = outline("a", "A=1\nexec java One \"$@\"\n");
        let other = outline("a", "# Why.\r\n\r\n  A=1\r\nexec java -ea \\\r\n   Two \"$@\"");
        assert_eq!(plain.fingerprint(), other.fingerprint());
        assert_eq!(other.value("main"), Some("-ea \\\n Two"));
        assert_eq!(outline("a.bat", "@REM Why.\r\nrem\r\n remove\r\n").lines, ["remove"]);
    }

    #[test]
    fn any_other_change_counts() {
        let plain = outline("a", "A=1\nexec java One \"$@\"\n").fingerprint();
        for text in [
            "export A=1\nexec java One \"$@\"",
            "exec java One \"$@\"",
            "exec java One \"$@\"\nA=1",
            "A=1\nexec java One \"$@\" >log",
            "A=1\n# Why. \\\ncd /\nexec java One \"$@\"",
            "A=1\nexec java One \"$@\"\nexec java Two \"$@\"",
        ] {
            assert_ne!(outline("a", text).fingerprint(), plain, "{text}");
        }
    }

    #[test]
    fn each_known_template_has_a_fingerprint_and_a_name() {
        for line in KNOWN_TEMPLATES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (fingerprint, name) = line.split_once(' ').unwrap();
            assert_eq!(hex::decode(fingerprint).unwrap().len() * 2, FINGERPRINT_LENGTH, "{name}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_comes_back(value in "[a-zé\\-$'][a-zé \\-$']{0,12}") {
            let outline = outline("a", &format!("exec java {value} \"$@\""));
            prop_assert_eq!(outline.value("main"), Some(value.as_str()));
        }
    }
}
