//! The version resource of a Windows program or DLL. The File table must state it: Windows
//! Installer takes a file with none for older than any versioned file that is already there.

use std::io;

use object::LittleEndian;
use object::pe::{self, ImageNtHeaders32, ImageNtHeaders64};
use object::read::pe::{ImageNtHeaders, PeFile};

use crate::tree::Content;

/// The Language column is this wide.
const LANGUAGES_LIMIT: usize = 20;
const NEUTRAL_LANGUAGE: &str = "0";

#[derive(Default)]
pub struct FileVersion {
    /// Four numbers with dots between them.
    pub version: String,
    /// Decimal ids with commas between them.
    pub languages: String,
}

/// Goes by the content, as Windows does. `None` also for a damaged file.
pub fn of(content: &Content) -> io::Result<Option<FileVersion>> {
    if content.head(2)? != b"MZ" {
        return Ok(None);
    }
    content.inspect(|file| parse(resource::<ImageNtHeaders64>(file).or_else(|| resource::<ImageNtHeaders32>(file))?))
}

/// Resources are sorted by type, then by name, then by language.
fn resource<Headers: ImageNtHeaders>(file: &[u8]) -> Option<&[u8]> {
    let image = PeFile::<Headers>::parse(file).ok()?;
    let sections = image.section_table();
    let directory = image.data_directories().resource_directory(file, &sections).ok()??;
    let types = directory.root().ok()?;
    let versions = types.entries.iter().find(|entry| entry.name_or_id().id() == Some(pe::RT_VERSION))?;
    let names = versions.data(directory).ok()?.table()?;
    let languages = names.entries.first()?.data(directory).ok()?.table()?;
    let place = languages.entries.first()?.data(directory).ok()?.data()?;
    sections.pe_data_at(file, place.offset_to_data.get(LittleEndian))?.get(..place.size.get(LittleEndian) as usize)
}

/// A node of the resource's tree.
struct Block<'a> {
    key: String,
    value: &'a [u8],
    children: &'a [u8],
}

fn parse(resource: &[u8]) -> Option<FileVersion> {
    const SIGNATURE: [u8; 4] = 0xfeef_04bd_u32.to_le_bytes();
    let root = blocks(resource).into_iter().next()?;
    if !root.value.starts_with(&SIGNATURE) {
        return None;
    }
    // The version is two little-endian words of 32 bits, each with its more significant number on top.
    let [minor, major, build, patch] = [8, 10, 12, 14].map(|offset| word(root.value, offset));
    let version = format!("{}.{}.{}.{}", major?, minor?, patch?, build?);
    Some(FileVersion { version, languages: languages(&root).unwrap_or_else(|| NEUTRAL_LANGUAGE.into()) })
}

fn languages(root: &Block<'_>) -> Option<String> {
    let variables = blocks(root.children).into_iter().find(|block| block.key == "VarFileInfo")?;
    let translation = blocks(variables.children).into_iter().find(|block| block.key == "Translation")?;
    let mut ids: Vec<String> = Vec::new();
    // Each language is followed by a code page.
    for pair in translation.value.chunks_exact(4) {
        let id = word(pair, 0)?.to_string();
        if !ids.contains(&id) && ids.join(",").len() + 1 + id.len() <= LANGUAGES_LIMIT {
            ids.push(id);
        }
    }
    if ids.is_empty() { None } else { Some(ids.join(",")) }
}

/// The blocks that follow each other in `bytes`, up to the first that is damaged.
fn blocks(mut bytes: &[u8]) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    while let Some(length) = word(bytes, 0).map(usize::from)
        && let Some(block) = block(&bytes[..length.min(bytes.len())])
    {
        blocks.push(block);
        bytes = bytes.get(length.next_multiple_of(4)..).unwrap_or_default();
    }
    blocks
}

/// Its length, its value's length, a type, a key that ends in NUL, the value, and the children. The
/// last two begin at multiples of four.
fn block(bytes: &[u8]) -> Option<Block<'_>> {
    const KEY_START: usize = 6;
    let units = (KEY_START..).step_by(2).map_while(|offset| word(bytes, offset));
    let key: Vec<u16> = units.take_while(|unit| *unit != 0).collect();
    let value_start = (KEY_START + 2 * (key.len() + 1)).next_multiple_of(4).min(bytes.len());
    let value_end = value_start + usize::from(word(bytes, 2)?);
    Some(Block {
        key: String::from_utf16_lossy(&key),
        value: bytes.get(value_start..value_end)?,
        children: bytes.get(value_end.next_multiple_of(4)..).unwrap_or_default(),
    })
}

fn word(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

#[cfg(test)]
mod tests {
    use editpe::VersionInfo;
    use editpe::types::{FixedFileInfo, VersionU16, VersionU32};
    use proptest::prelude::*;

    use super::*;

    fn written_by_editpe([major, minor, patch, build]: [u16; 4], languages: &[u16]) -> Vec<u8> {
        let join = |high: u16, low: u16| u32::from(high) << 16 | u32::from(low);
        let file_version = VersionU32 { major: join(major, minor), minor: join(patch, build) };
        VersionInfo {
            info: FixedFileInfo { file_version, ..FixedFileInfo::default() },
            strings: Vec::new(),
            vars: languages.iter().map(|language| VersionU16 { major: *language, minor: 1200 }).collect(),
        }
        .build()
    }

    #[test]
    fn languages_are_listed_once_and_fit_their_column() {
        let languages = |ids: &[u16]| parse(&written_by_editpe([1; 4], ids)).unwrap().languages;
        assert_eq!(languages(&[]), "0");
        assert_eq!(languages(&[1033, 1033, 1031]), "1033,1031");
        assert_eq!(languages(&[1031, 1032, 1033, 1034, 1035]), "1031,1032,1033,1034");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_version_is_read(numbers: [u16; 4], language: u16) {
            let found = parse(&written_by_editpe(numbers, &[language])).unwrap();
            prop_assert_eq!(found.version, numbers.map(|number| number.to_string()).join("."));
            prop_assert_eq!(found.languages, language.to_string());
        }

        #[test]
        fn a_damaged_resource_gives_a_valid_version_or_none(place: prop::sample::Index, byte: u8, end in 0..200usize) {
            let mut resource = written_by_editpe([1, 2, 3, 4], &[1033]);
            *place.get_mut(&mut resource) = byte;
            resource.truncate(end);
            if let Some(found) = parse(&resource) {
                prop_assert!(found.version.split('.').count() == 4 && !found.languages.is_empty());
            }
        }
    }
}
