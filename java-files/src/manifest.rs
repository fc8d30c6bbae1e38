//! The main section of a jar's manifest, read as `java.util.jar.Manifest` reads it.

use std::ops::Range;

/// The manifest's name in a jar.
pub const ENTRY: &str = "META-INF/MANIFEST.MF";
/// The attribute that names the class which `java -jar` starts.
pub const MAIN_CLASS: &str = "Main-Class";
/// The attribute that names more jars for the class path.
pub const CLASS_PATH: &str = "Class-Path";

/// The specification allows a line this many bytes.
const LONGEST_WRITTEN_LINE: usize = 72;
/// Java's reader has a buffer of 512 bytes for a line and its end.
const LONGEST_READABLE_LINE: usize = 511;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Debug, Default, Clone)]
pub struct Manifest {
    attributes: Vec<Attribute>,
    /// The first reason why Java would refuse this manifest.
    pub defect: Option<Defect>,
    /// A last line with no line end, which Java ignores.
    pub unfinished_line: Option<String>,
}

/// Lines are numbered from 1.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Defect {
    #[error("it begins with a byte order mark (BOM)")]
    ByteOrderMark,
    #[error("line {line} continues nothing")]
    ContinuesNothing { line: usize },
    #[error("line {line} is not `Name: value`, with a space after the colon")]
    NotAnAttribute { line: usize },
    #[error("line {line} is too long: wrap it at {LONGEST_WRITTEN_LINE} bytes")]
    LineTooLong { line: usize },
}

#[derive(Debug, Clone)]
struct Attribute {
    name: String,
    /// The value is kept as bytes, since a line may be wrapped within a character.
    value: Vec<u8>,
    /// Where the attribute's lines are in the file, with their line ends.
    range: Range<usize>,
}

impl Manifest {
    /// Reads as much as it can. What Java would refuse is noted in [`Self::defect`].
    pub fn parse(bytes: &[u8]) -> Self {
        let mut manifest = Self::default();
        let mut start = 0;
        if bytes.starts_with(BYTE_ORDER_MARK) {
            manifest.defect = Some(Defect::ByteOrderMark);
            start = BYTE_ORDER_MARK.len();
        }
        for number in 1.. {
            let rest = &bytes[start..];
            let Some(length) = memchr::memchr2(b'\n', b'\r', rest) else {
                if !rest.is_empty() {
                    manifest.unfinished_line = Some(String::from_utf8_lossy(rest).into_owned());
                }
                break;
            };
            // A blank line ends the main section.
            if length == 0 {
                break;
            }
            let line_end_length = if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
            let end = start + length + line_end_length;
            if let Err(defect) = manifest.add_line(number, &rest[..length], start..end) {
                manifest.defect.get_or_insert(defect);
            }
            start = end;
        }
        manifest
    }

    fn add_line(&mut self, number: usize, line: &[u8], range: Range<usize>) -> Result<(), Defect> {
        if let Some(continuation) = line.strip_prefix(b" ") {
            let last = self.attributes.last_mut().ok_or(Defect::ContinuesNothing { line: number })?;
            last.value.extend(continuation);
            last.range.end = range.end;
        } else {
            let attribute = Attribute::parse(line, range).ok_or(Defect::NotAnAttribute { line: number })?;
            self.attributes.push(attribute);
        }
        if line.len() > LONGEST_READABLE_LINE {
            return Err(Defect::LineTooLong { line: number });
        }
        Ok(())
    }

    /// Returns an attribute's trimmed value, or `None` if it is absent or empty. If it is repeated, the last counts.
    pub fn get(&self, name: &str) -> Option<String> {
        let attribute = self.attributes.iter().rfind(|attribute| attribute.is_named(name))?;
        match String::from_utf8_lossy(&attribute.value).trim() {
            "" => None,
            value => Some(value.to_owned()),
        }
    }

    /// Whether Java looks for the jar's classes in `META-INF/versions/` too.
    pub fn is_multi_release(&self) -> bool {
        self.get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Returns the manifest `original` with a new value for an attribute, which is added if it is absent. An empty
    /// value removes the attribute. All other lines keep their bytes.
    pub fn replace(original: &[u8], name: &str, value: &str) -> Vec<u8> {
        let manifest = Self::parse(original);
        let occurrences = manifest.attributes.iter().filter(|attribute| attribute.is_named(name));
        let mut ranges: Vec<Range<usize>> = occurrences.map(|attribute| attribute.range.clone()).collect();
        if ranges.is_empty() && !value.is_empty() {
            let end_of_section = manifest.attributes.last().map_or(0, |attribute| attribute.range.end);
            ranges.push(end_of_section..end_of_section);
        }
        let mut result = Vec::new();
        let mut copied_up_to = 0;
        for (index, range) in ranges.into_iter().enumerate() {
            result.extend(&original[copied_up_to..range.start]);
            if index == 0 && !value.is_empty() {
                write_wrapped(&format!("{name}: {value}"), &mut result);
            }
            // A lone CR before the removed lines must not pair with the LF of a blank line after them.
            if result.ends_with(b"\r") {
                result.push(b'\n');
            }
            copied_up_to = range.end;
        }
        result.extend(&original[copied_up_to..]);
        result
    }
}

impl Attribute {
    /// Reads an attribute's first line, which must be `Name: value`.
    fn parse(line: &[u8], range: Range<usize>) -> Option<Self> {
        let (name, rest) = line.split_at(memchr::memchr(b':', line)?);
        let value = rest.strip_prefix(b": ")?;
        let is_allowed_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        if name.is_empty() || !name.iter().all(is_allowed_in_name) {
            return None;
        }
        Some(Self { name: String::from_utf8_lossy(name).into_owned(), value: value.to_vec(), range })
    }

    fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// Appends a line in pieces that are short enough. A space marks each piece after the first as a continuation.
fn write_wrapped(line: &str, output: &mut Vec<u8>) {
    for (index, piece) in line.as_bytes().chunks(LONGEST_WRITTEN_LINE - 1).enumerate() {
        if index > 0 {
            output.push(b' ');
        }
        output.extend(piece);
        output.extend(b"\r\n");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::seeded;

    #[test]
    fn only_the_main_section_counts() {
        let manifest = Manifest::parse(b"main-class: a\nMAIN-CLASS: b \n\nName: x\nMain-Class: c\n");
        assert_eq!(manifest.get("Main-Class").as_deref(), Some("b"));
        assert_eq!(manifest.defect, None);
    }

    #[test]
    fn what_java_refuses_or_ignores_is_noted() {
        assert_eq!(Manifest::parse(b"A: b\nMain-Class:a\n").defect, Some(Defect::NotAnAttribute { line: 2 }));
        assert_eq!(Manifest::parse(b" a\n").defect, Some(Defect::ContinuesNothing { line: 1 }));
        assert_eq!(Manifest::parse(b"\xef\xbb\xbfA: b\n").defect, Some(Defect::ByteOrderMark));
        let unfinished = Manifest::parse(b"A: b\nMain-Class: a");
        assert_eq!(unfinished.get("Main-Class"), None);
        assert_eq!(unfinished.unfinished_line.as_deref(), Some("Main-Class: a"));
    }

    #[test]
    fn removing_an_attribute_keeps_the_end_of_the_main_section() {
        let replaced = Manifest::replace(b"A: b\rClass-Path: x\n\nClass-Path: of an entry\n", "Class-Path", "");
        assert_eq!(Manifest::parse(&replaced).get("Class-Path"), None);
    }

    #[test]
    fn a_new_attribute_ends_the_main_section() {
        let replaced = Manifest::replace(b"A: b\n c\n\nName: n\n", "Class-Path", "x");
        assert_eq!(replaced, b"A: b\n c\nClass-Path: x\r\n\nName: n\n");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn wrapping_and_line_ends_do_not_matter(
            value in "[a-zé😀][a-zé😀 ]{0,90}[a-z]",
            width in 8..80usize,
            end in "\n|\r|\r\n",
        ) {
            let line = format!("Key: {value}");
            let wrapped = line.as_bytes().chunks(width).collect::<Vec<_>>().join(format!("{end} ").as_bytes());
            prop_assert_eq!(Manifest::parse(&[&wrapped, end.as_bytes()].concat()).get("key"), Some(value));
        }

        #[test]
        fn replacing_changes_one_attribute(value in "[a-z][a-z ]{0,300}[a-z]") {
            let replaced = Manifest::replace(b"A: 1\nclass-path: x\n y\nB: 2\n\nName: n\n", "Class-Path", &value);
            let manifest = Manifest::parse(&replaced);
            prop_assert_eq!(manifest.get("Class-Path"), Some(value));
            prop_assert!(replaced.starts_with(b"A: 1\n") && replaced.ends_with(b"\nB: 2\n\nName: n\n"));
            prop_assert!(replaced.split(|&byte| byte == b'\n').all(|line| line.len() <= LONGEST_WRITTEN_LINE + 1));
        }
    }
}
