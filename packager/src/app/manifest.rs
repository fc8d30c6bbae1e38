//! The main section of a jar's manifest, read as `java.util.jar.Manifest` reads it.

use std::ops::Range;

pub const ENTRY: &str = "META-INF/MANIFEST.MF";
const MAX_LINE: usize = 72;
/// Java's reader has a buffer of this size for a line and its end.
const LONGEST_READABLE_LINE: usize = 511;

#[derive(Debug, Default, Clone)]
pub struct Manifest {
    attributes: Vec<Attribute>,
    /// Why Java would refuse this manifest.
    pub defect: Option<String>,
    /// A last line with no line end, which Java ignores.
    pub unfinished_line: Option<String>,
}

#[derive(Debug, Clone)]
struct Attribute {
    name: String,
    /// Bytes, since a line may be wrapped within a character.
    value: Vec<u8>,
    place: Range<usize>,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Self {
        let mut manifest = Self::default();
        let mut start = 0;
        if bytes.starts_with(b"\xef\xbb\xbf") {
            (start, manifest.defect) = (3, Some("it begins with a byte order mark (BOM)".into()));
        }
        for number in 1.. {
            let rest = &bytes[start..];
            let Some(length) = memchr::memchr2(b'\n', b'\r', rest) else {
                manifest.unfinished_line = (!rest.is_empty()).then(|| String::from_utf8_lossy(rest).into_owned());
                break;
            };
            if length == 0 {
                break;
            }
            let end = start + length + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
            if let Err(defect) = manifest.add_line(&rest[..length], start..end) {
                manifest.defect.get_or_insert_with(|| format!("line {number} {defect}"));
            }
            start = end;
        }
        manifest
    }

    fn add_line(&mut self, line: &[u8], place: Range<usize>) -> Result<(), &'static str> {
        if let Some(more) = line.strip_prefix(b" ") {
            let last = self.attributes.last_mut().ok_or("continues nothing")?;
            last.value.extend(more);
            last.place.end = place.end;
        } else {
            let is_name = |name: &[u8]| {
                !name.is_empty() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
            };
            let (name, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(0));
            let value = rest
                .strip_prefix(b": ")
                .filter(|_| is_name(name))
                .ok_or("is not `Name: value`, with a space after the colon")?;
            self.attributes.push(Attribute {
                name: String::from_utf8_lossy(name).into_owned(),
                value: value.to_vec(),
                place,
            });
        }
        if line.len() > LONGEST_READABLE_LINE { Err("is too long: wrap it at 72 bytes") } else { Ok(()) }
    }

    /// Trimmed; `None` if absent or empty. Of repeated attributes the last counts.
    pub fn get(&self, name: &str) -> Option<String> {
        let attribute = self.attributes.iter().rfind(|attribute| attribute.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(&attribute.value).trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// `original`, the manifest's bytes, with a new value for an attribute that it has.
    pub fn replace(original: &[u8], name: &str, value: &str) -> Vec<u8> {
        let manifest = Self::parse(original);
        let mut result = Vec::new();
        let mut copied = 0;
        for attribute in manifest.attributes.iter().filter(|attribute| attribute.name.eq_ignore_ascii_case(name)) {
            result.extend(&original[copied..attribute.place.start]);
            if copied == 0 && !value.is_empty() {
                let line = format!("{name}: {value}");
                result.extend(line.as_bytes().chunks(MAX_LINE - 1).collect::<Vec<_>>().join(&b"\r\n "[..]));
                result.extend(b"\r\n");
            }
            // A lone CR before the gap must not pair with the LF of a blank line after it.
            if result.ends_with(b"\r") {
                result.push(b'\n');
            }
            copied = attribute.place.end;
        }
        result.extend(&original[copied..]);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn only_the_main_section_counts() {
        let manifest = Manifest::parse(b"main-class: a\nMAIN-CLASS: b \n\nName: x\nMain-Class: c\n");
        assert_eq!(manifest.get("Main-Class").as_deref(), Some("b"));
        assert_eq!(manifest.defect, None);
    }

    #[test]
    fn what_java_refuses_or_ignores_is_noted() {
        assert!(Manifest::parse(b"A: b\nMain-Class:a\n").defect.unwrap().starts_with("line 2"));
        assert!(Manifest::parse(b"\xef\xbb\xbfA: b\n").defect.unwrap().contains("BOM"));
        let unfinished = Manifest::parse(b"A: b\nMain-Class: a");
        assert_eq!((unfinished.get("Main-Class"), unfinished.unfinished_line.unwrap()), (None, "Main-Class: a".into()));
    }

    #[test]
    fn removing_an_attribute_keeps_the_end_of_the_main_section() {
        let replaced = Manifest::replace(b"A: b\rClass-Path: x\n\nClass-Path: of an entry\n", "Class-Path", "");
        assert_eq!(Manifest::parse(&replaced).get("Class-Path"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn wrapping_and_line_ends_do_not_matter(value in "[a-zé😀][a-zé😀 ]{0,90}[a-z]", width in 8..80usize, end in "\n|\r|\r\n") {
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
            prop_assert!(replaced.split(|&byte| byte == b'\n').all(|line| line.len() <= MAX_LINE + 1));
        }
    }
}
