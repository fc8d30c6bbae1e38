//! Reads a jar's manifest, with as little of the zip format as that takes.
//!
//! A jar that is unusual in any way, such as a Zip64 or one with a script before it, counts as
//! unreadable. The caller then leaves it to Java.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use bstr::ByteSlice;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

const MANIFEST_NAME: &[u8] = b"META-INF/MANIFEST.MF";
const LARGEST_MANIFEST: usize = 16 << 20;
const STORED: usize = 0;
const DEFLATED: usize = 8;

/// The records of a zip, each with the offsets of its fields as in PKWARE's APPNOTE.TXT.
mod end_record {
    pub const SIGNATURE: &[u8] = b"PK\x05\x06";
    pub const ENTRY_COUNT: usize = 10;
    pub const DIRECTORY_SIZE: usize = 12;
    pub const DIRECTORY_START: usize = 16;
    pub const SIZE: usize = 22;
}

mod directory_entry {
    pub const SIGNATURE: &[u8] = b"PK\x01\x02";
    pub const METHOD: usize = 10;
    pub const COMPRESSED_SIZE: usize = 20;
    pub const NAME_LENGTH: usize = 28;
    pub const EXTRA_LENGTH: usize = 30;
    pub const COMMENT_LENGTH: usize = 32;
    pub const HEADER_START: usize = 42;
    pub const SIZE: usize = 46;
}

mod local_header {
    pub const SIGNATURE: &[u8] = b"PK\x03\x04";
    pub const NAME_LENGTH: usize = 26;
    pub const EXTRA_LENGTH: usize = 28;
    pub const SIZE: usize = 30;
}

/// The lines of a manifest's main section, with those that were wrapped joined again.
#[derive(Default)]
pub struct Manifest(Vec<Vec<u8>>);

impl Manifest {
    /// A jar with no manifest gives an empty one.
    pub fn of_jar(jar: &Path) -> Option<Self> {
        Some(Self::parse(&read_manifest(&mut BufReader::new(File::open(jar).ok()?))?))
    }

    fn parse(text: &[u8]) -> Self {
        let mut lines: Vec<Vec<u8>> = Vec::new();
        let all_lines = text.lines().flat_map(|line| line.split(|&byte| byte == b'\r'));
        for line in all_lines.take_while(|line| !line.is_empty()) {
            match (line.strip_prefix(b" "), lines.last_mut()) {
                (Some(rest), Some(last)) => last.extend_from_slice(rest),
                _ => lines.push(line.to_vec()),
            }
        }
        Self(lines)
    }

    /// Of two attributes with this name, Java takes the last.
    pub fn get(&self, attribute: &str) -> Option<String> {
        let mut attributes = self.0.iter().filter_map(|line| line.split_once_str(": "));
        let (_, value) = attributes.rfind(|(name, _)| name.eq_ignore_ascii_case(attribute.as_bytes()))?;
        Some(value.to_str_lossy().into_owned())
    }
}

/// One of a zip's records, without the texts that follow it.
struct Fields(Vec<u8>);

impl Fields {
    fn read(zip: &mut impl Read, signature: &[u8], size: usize) -> Option<Self> {
        let bytes = read_bytes(zip, size)?;
        if bytes.starts_with(signature) { Some(Self(bytes)) } else { None }
    }

    fn short(&self, offset: usize) -> usize {
        u16::from_le_bytes([self.0[offset], self.0[offset + 1]]).into()
    }

    fn long(&self, offset: usize) -> u64 {
        self.short(offset) as u64 | (self.short(offset + 2) as u64) << u16::BITS
    }
}

fn read_manifest(zip: &mut BufReader<impl Read + Seek>) -> Option<Vec<u8>> {
    let directory_end = zip.seek(SeekFrom::End(-(end_record::SIZE as i64))).ok()?;
    let end = Fields::read(zip, end_record::SIGNATURE, end_record::SIZE)?;
    let directory_start = end.long(end_record::DIRECTORY_START);
    if directory_start + end.long(end_record::DIRECTORY_SIZE) != directory_end {
        return None;
    }
    zip.seek(SeekFrom::Start(directory_start)).ok()?;
    for _ in 0..end.short(end_record::ENTRY_COUNT) {
        let entry = Fields::read(zip, directory_entry::SIGNATURE, directory_entry::SIZE)?;
        if read_bytes(zip, entry.short(directory_entry::NAME_LENGTH))?.eq_ignore_ascii_case(MANIFEST_NAME) {
            return read_contents(zip, &entry);
        }
        read_bytes(zip, entry.short(directory_entry::EXTRA_LENGTH) + entry.short(directory_entry::COMMENT_LENGTH))?;
    }
    Some(Vec::new())
}

fn read_contents(zip: &mut (impl Read + Seek), entry: &Fields) -> Option<Vec<u8>> {
    zip.seek(SeekFrom::Start(entry.long(directory_entry::HEADER_START))).ok()?;
    let header = Fields::read(zip, local_header::SIGNATURE, local_header::SIZE)?;
    read_bytes(zip, header.short(local_header::NAME_LENGTH) + header.short(local_header::EXTRA_LENGTH))?;
    let contents = read_bytes(zip, entry.long(directory_entry::COMPRESSED_SIZE) as usize)?;
    match entry.short(directory_entry::METHOD) {
        STORED => Some(contents),
        DEFLATED => decompress_to_vec_with_limit(&contents, LARGEST_MANIFEST).ok(),
        _ => None,
    }
}

fn read_bytes(zip: &mut impl Read, count: usize) -> Option<Vec<u8>> {
    if count > LARGEST_MANIFEST {
        return None;
    }
    let mut bytes = vec![0; count];
    zip.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    fn record(signature: &[u8], size: usize, fields: &[(usize, usize)]) -> Vec<u8> {
        let mut bytes = signature.to_vec();
        bytes.resize(size, 0);
        for &(offset, value) in fields {
            bytes[offset..offset + 2].copy_from_slice(&(value as u16).to_le_bytes());
        }
        bytes
    }

    fn jar_with(manifest: &[u8]) -> Vec<u8> {
        let mut zip = record(local_header::SIGNATURE, local_header::SIZE, &[]);
        zip.extend(manifest);
        let start = zip.len();
        let sizes =
            [(directory_entry::COMPRESSED_SIZE, manifest.len()), (directory_entry::NAME_LENGTH, MANIFEST_NAME.len())];
        zip.extend(record(directory_entry::SIGNATURE, directory_entry::SIZE, &sizes));
        zip.extend(MANIFEST_NAME);
        let directory = [
            (end_record::ENTRY_COUNT, 1),
            (end_record::DIRECTORY_START, start),
            (end_record::DIRECTORY_SIZE, zip.len() - start),
        ];
        zip.extend(record(end_record::SIGNATURE, end_record::SIZE, &directory));
        zip
    }

    fn read(zip: &[u8]) -> Option<Vec<u8>> {
        read_manifest(&mut BufReader::new(Cursor::new(zip)))
    }

    #[test]
    fn only_the_main_section_counts_and_its_lines_are_joined() {
        let manifest = Manifest::parse(b"A: 1\rclass-path: a.jar\r\n  b.j\n ar\n\nName: x\nB: 2\n");
        assert_eq!(manifest.get("Class-Path").unwrap(), "a.jar b.jar");
        assert_eq!(manifest.get("B"), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn damage_causes_no_panic(text in "[a: \n]{0,20}", place: prop::sample::Index, byte: u8) {
            let mut jar = jar_with(text.as_bytes());
            prop_assert_eq!(read(&jar), Some(text.into_bytes()));
            let place = place.index(jar.len());
            prop_assert_eq!(read(&jar[..place]), None);
            jar[place] = byte;
            read(&jar);
        }
    }
}
