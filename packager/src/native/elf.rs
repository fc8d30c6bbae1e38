//! Reads what a Linux binary asks of the dynamic loader, and edits that without moving a byte.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use anyhow::Result;
use object::elf::{DT_NEEDED, DT_RPATH, DT_RUNPATH, DT_SONAME, EM_AARCH64, EM_X86_64, FileHeader64};
use object::read::StringTable;
use object::read::elf::{FileHeader, SectionTable};
use object::{LittleEndian, pod};

use crate::target::Arch;
use crate::tree::Content;

const MAGIC: &[u8] = b"\x7fELF";
/// `DT_RPATH` differs from `DT_RUNPATH` in its lowest byte only, which comes first in the file.
const RPATH_LOWEST_BYTE: u8 = 15;

type Header = FileHeader64<LittleEndian>;

/// The methods that edit take the bytes that this was parsed from.
#[derive(Default)]
pub struct Elf {
    /// This is `None` for an architecture that rpack does not pack for.
    pub arch: Option<Arch>,
    /// The names of the libraries that the binary links to.
    pub needed: Vec<String>,
    /// The name by which other binaries link to this one, if it states one.
    pub own_name: Option<String>,
    /// The folders in which the binary has the loader look for them.
    pub search_path: Vec<String>,
    /// The newest version of glibc that the binary needs.
    pub glibc: GlibcVersion,
    /// Where the names of the needed libraries, and the binary's own name, are in the file.
    name_ranges: Vec<Range<usize>>,
    search_path_range: Range<usize>,
    /// Where the tag `DT_RUNPATH` is in the file.
    runpath_offset: Option<usize>,
}

impl Elf {
    /// Returns `None` for any file but a dynamically linked, 64-bit, little-endian ELF file.
    pub fn of(content: &Content) -> Result<Option<Self>> {
        if content.head(MAGIC.len() as u64)? != MAGIC {
            return Ok(None);
        }
        Ok(content.inspect(Self::parse)?)
    }

    /// Returns `None` where [`Self::of`] does.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let header = Header::parse(bytes).ok()?;
        let sections = header.sections(LittleEndian, bytes).ok()?;
        let (entries, strings_index) = sections.dynamic(LittleEndian, bytes).ok()??;
        let strings = sections.strings(LittleEndian, bytes, strings_index).ok()?;
        let offset_of = |part: &[u8]| part.as_ptr().addr() - bytes.as_ptr().addr();

        let mut elf =
            Self { arch: arch_of(header), glibc: newest_glibc(&sections, strings, bytes)?, ..Self::default() };
        for entry in entries {
            let tag = entry.d_tag.get(LittleEndian);
            if !matches!(tag, DT_NEEDED | DT_SONAME | DT_RPATH | DT_RUNPATH) {
                continue;
            }
            let string_offset = entry.d_val.get(LittleEndian).try_into().ok()?;
            let text = str::from_utf8(strings.get(string_offset).ok()?).ok()?;
            let start = offset_of(text.as_bytes());
            let range = start..start + text.len();
            match tag {
                DT_NEEDED => {
                    elf.needed.push(text.to_owned());
                    elf.name_ranges.push(range);
                }
                DT_SONAME => {
                    elf.own_name = Some(text.to_owned());
                    elf.name_ranges.push(range);
                }
                _ => {
                    elf.search_path = text.split(':').map(str::to_owned).collect();
                    elf.search_path_range = range;
                }
            }
            if tag == DT_RUNPATH && elf.runpath_offset.is_none() {
                elf.runpath_offset = Some(offset_of(pod::bytes_of(entry)));
            }
        }
        Some(elf)
    }

    /// A `DT_RUNPATH` yields to `LD_LIBRARY_PATH`, and does not serve the libraries that it finds.
    pub fn has_runpath(&self) -> bool {
        self.runpath_offset.is_some()
    }

    /// Makes the search path a `DT_RPATH`, which has neither of the weaknesses of a `DT_RUNPATH`.
    pub fn turn_runpath_into_rpath(&self, bytes: &mut [u8]) {
        if let Some(offset) = self.runpath_offset {
            bytes[offset] = RPATH_LOWEST_BYTE;
        }
    }

    /// Leaves only `/`, which is root's alone. An empty path could stand for the working directory.
    pub fn clear_search_path(&self, bytes: &mut [u8]) {
        bytes[self.search_path_range.clone()].fill(b'/');
    }

    /// Renames the needed libraries and the binary itself. Each new name must be as long as the old one.
    pub fn rename_libraries(&self, bytes: &mut [u8], new_names: &BTreeMap<String, String>) {
        for range in &self.name_ranges {
            let name = &mut bytes[range.clone()];
            if let Some(new_name) = new_names.get(&*String::from_utf8_lossy(name)) {
                name.copy_from_slice(new_name.as_bytes());
            }
        }
    }
}

fn arch_of(header: &Header) -> Option<Arch> {
    match header.e_machine(LittleEndian) {
        EM_X86_64 => Some(Arch::X64),
        EM_AARCH64 => Some(Arch::Arm64),
        _ => None,
    }
}

/// Returns the newest version of glibc among those of the symbols that the binary uses, or `None` if they
/// cannot be read.
fn newest_glibc(sections: &SectionTable<'_, Header>, strings: StringTable<'_>, bytes: &[u8]) -> Option<GlibcVersion> {
    let mut newest = GlibcVersion::default();
    let Some((libraries, _)) = sections.gnu_verneed(LittleEndian, bytes).ok()? else { return Some(newest) };
    for (_, versions) in libraries.flatten() {
        for version in versions.flatten() {
            let name = str::from_utf8(version.name(LittleEndian, strings).ok()?).ok()?;
            if let Some(glibc) = GlibcVersion::of_symbol_version(name) {
                newest = newest.max(glibc);
            }
        }
    }
    Some(newest)
}

/// The default is older than any real version.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct GlibcVersion {
    pub major: u32,
    pub minor: u32,
}

impl GlibcVersion {
    /// Reads the name of a symbol version, such as `GLIBC_2.17` or `GLIBC_2.2.5`.
    pub fn of_symbol_version(name: &str) -> Option<Self> {
        let mut numbers = name.strip_prefix("GLIBC_")?.split('.');
        let major = numbers.next()?.parse().ok()?;
        let minor = numbers.next()?.parse().ok()?;
        Some(Self { major, minor })
    }
}

impl fmt::Display for GlibcVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}
