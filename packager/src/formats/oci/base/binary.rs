//! What a Linux program or library needs from other libraries, and what it offers to them.

use std::collections::BTreeSet;

use object::LittleEndian;
use object::elf::{FileHeader64, VER_FLG_WEAK};
use object::read::elf::{FileHeader, SectionTable};

use crate::native::elf::Elf;
use crate::target::Arch;

const ENDIAN: LittleEndian = LittleEndian;

type Sections<'a> = SectionTable<'a, FileHeader64<LittleEndian>>;

#[derive(Clone)]
pub struct Binary {
    /// It is `None` for an architecture that rpack does not pack for.
    pub arch: Option<Arch>,
    pub needed_libraries: Vec<String>,
    pub needed_versions: Vec<NeededVersion>,
    pub defined_versions: BTreeSet<String>,
}

/// A symbol version, such as `GLIBC_2.34`, that a library must define.
#[derive(Clone)]
pub struct NeededVersion {
    pub library: String,
    pub version: String,
}

impl Binary {
    /// Returns `None` for any other kind of file, and for a damaged one.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let elf = Elf::parse(bytes)?;
        let sections = FileHeader64::<LittleEndian>::parse(bytes).ok()?.sections(ENDIAN, bytes).ok()?;
        Some(Self {
            arch: elf.arch,
            needed_libraries: elf.needed,
            needed_versions: needed_versions(&sections, bytes).ok()?,
            defined_versions: defined_versions(&sections, bytes)?,
        })
    }
}

fn needed_versions(sections: &Sections<'_>, bytes: &[u8]) -> object::Result<Vec<NeededVersion>> {
    let mut needed = Vec::new();
    let Some((libraries, strings_section)) = sections.gnu_verneed(ENDIAN, bytes)? else { return Ok(needed) };
    let strings = sections.strings(ENDIAN, bytes, strings_section)?;
    for (library, versions) in libraries.flatten() {
        let library = text(library.file(ENDIAN, strings)?);
        for version in versions.flatten() {
            // The loader does not insist on a weak version.
            if !version.vna_flags.get(ENDIAN).contains(VER_FLG_WEAK) {
                needed.push(NeededVersion { library: library.clone(), version: text(version.name(ENDIAN, strings)?) });
            }
        }
    }
    Ok(needed)
}

fn defined_versions(sections: &Sections<'_>, bytes: &[u8]) -> Option<BTreeSet<String>> {
    let mut defined = BTreeSet::new();
    let Some((definitions, strings_section)) = sections.gnu_verdef(ENDIAN, bytes).ok()? else { return Some(defined) };
    let strings = sections.strings(ENDIAN, bytes, strings_section).ok()?;
    for (_, names) in definitions.flatten() {
        // The further names are those of the versions that this one builds on.
        let own_name = names.flatten().next()?;
        defined.insert(text(own_name.name(ENDIAN, strings).ok()?));
    }
    Some(defined)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
