//! Reads the version resource of a Windows program or DLL. The File table must state it, since Windows
//! Installer takes a file with none for older than any versioned file that is already there.

use std::io;

use object::LittleEndian;
use object::pe::{self, ImageNtHeaders32, ImageNtHeaders64};
use object::read::pe::{ImageNtHeaders, PeFile};

use crate::tree::Content;

const PROGRAM_MAGIC: &[u8] = b"MZ";
/// The Language column is this wide.
const LANGUAGES_LIMIT: usize = 20;
const NEUTRAL_LANGUAGE: &str = "0";
/// A block, its value and its children each begin at a multiple of this.
const ALIGNMENT: usize = 4;
const WORD_SIZE: usize = size_of::<u16>();

#[derive(Default)]
pub struct FileVersion {
    /// It has four numbers, with dots between them.
    pub version: String,
    /// These are decimal ids, with commas between them.
    pub languages: String,
}

/// Goes by the content and not by the name, as Windows does. A damaged file has no version.
pub fn of(content: &Content) -> io::Result<Option<FileVersion>> {
    if content.head(PROGRAM_MAGIC.len() as u64)? != PROGRAM_MAGIC {
        return Ok(None);
    }
    content.inspect(|file| {
        let resource = find_resource::<ImageNtHeaders64>(file).or_else(|| find_resource::<ImageNtHeaders32>(file))?;
        parse(resource)
    })
}

/// Resources are sorted by type, then by name, then by language.
fn find_resource<Headers: ImageNtHeaders>(file: &[u8]) -> Option<&[u8]> {
    let program = PeFile::<Headers>::parse(file).ok()?;
    let sections = program.section_table();
    let directory = program.data_directories().resource_directory(file, &sections).ok()??;
    let types = directory.root().ok()?;
    let versions = types.entries.iter().find(|entry| entry.name_or_id().id() == Some(pe::RT_VERSION))?;
    let names = versions.data(directory).ok()?.table()?;
    let languages = names.entries.first()?.data(directory).ok()?.table()?;
    let place = languages.entries.first()?.data(directory).ok()?.data()?;
    let from_resource_on = sections.pe_data_at(file, place.offset_to_data.get(LittleEndian))?;
    from_resource_on.get(..place.size.get(LittleEndian) as usize)
}

/// A node of the resource's tree.
struct Block<'a> {
    key: String,
    value: &'a [u8],
    children: &'a [u8],
}

/// The value of the root block is a `VS_FIXEDFILEINFO`.
fn parse(resource: &[u8]) -> Option<FileVersion> {
    const SIGNATURE: [u8; 4] = 0xfeef_04bd_u32.to_le_bytes();
    // The version is two little-endian numbers of 32 bits, each with its more significant part on top.
    const MINOR_OFFSET: usize = 8;
    const MAJOR_OFFSET: usize = 10;
    const BUILD_OFFSET: usize = 12;
    const PATCH_OFFSET: usize = 14;
    let root = parse_blocks(resource).into_iter().next()?;
    if !root.value.starts_with(&SIGNATURE) {
        return None;
    }
    let major = word_at(root.value, MAJOR_OFFSET)?;
    let minor = word_at(root.value, MINOR_OFFSET)?;
    let patch = word_at(root.value, PATCH_OFFSET)?;
    let build = word_at(root.value, BUILD_OFFSET)?;
    Some(FileVersion {
        version: format!("{major}.{minor}.{patch}.{build}"),
        languages: languages(&root).unwrap_or_else(|| NEUTRAL_LANGUAGE.to_owned()),
    })
}

/// Returns as many of the languages as fit their column.
fn languages(root: &Block<'_>) -> Option<String> {
    let translation = root.child("VarFileInfo")?.child("Translation")?;
    let mut ids: Vec<String> = Vec::new();
    for language_and_code_page in translation.value.chunks_exact(2 * WORD_SIZE) {
        let id = word_at(language_and_code_page, 0)?.to_string();
        let fits = ids.join(",").len() + ",".len() + id.len() <= LANGUAGES_LIMIT;
        if fits && !ids.contains(&id) {
            ids.push(id);
        }
    }
    if ids.is_empty() { None } else { Some(ids.join(",")) }
}

/// Returns the blocks that follow each other in `bytes`, up to the first that is damaged.
fn parse_blocks(mut bytes: &[u8]) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    while let Some(length) = word_at(bytes, 0).map(usize::from)
        && let Some(block) = Block::parse(&bytes[..length.min(bytes.len())])
    {
        blocks.push(block);
        bytes = bytes.get(length.next_multiple_of(ALIGNMENT)..).unwrap_or_default();
    }
    blocks
}

impl<'a> Block<'a> {
    /// A block has its length, its value's length, a type, a key that ends in NUL, the value, and the children.
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        const VALUE_LENGTH_OFFSET: usize = 2;
        const KEY_OFFSET: usize = 6;
        let words = (KEY_OFFSET..).step_by(WORD_SIZE).map_while(|offset| word_at(bytes, offset));
        let key: Vec<u16> = words.take_while(|word| *word != 0).collect();
        let key_end = KEY_OFFSET + WORD_SIZE * (key.len() + 1);
        let value_start = key_end.next_multiple_of(ALIGNMENT).min(bytes.len());
        let value_end = value_start + usize::from(word_at(bytes, VALUE_LENGTH_OFFSET)?);
        Some(Self {
            key: String::from_utf16_lossy(&key),
            value: bytes.get(value_start..value_end)?,
            children: bytes.get(value_end.next_multiple_of(ALIGNMENT)..).unwrap_or_default(),
        })
    }

    fn child(&self, key: &str) -> Option<Self> {
        parse_blocks(self.children).into_iter().find(|block| block.key == key)
    }
}

fn word_at(bytes: &[u8], offset: usize) -> Option<u16> {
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
