//! What a Linux binary asks of the dynamic loader, and edits to that which move no byte.

use std::ops::Range;

use anyhow::Result;
use object::elf::{DT_NEEDED, DT_RPATH, DT_RUNPATH, DT_SONAME, EM_AARCH64, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, pod};

use crate::tree::Content;

const ENDIAN: LittleEndian = LittleEndian;

pub struct Elf {
    pub is_arm: bool,
    pub needed: Vec<String>,
    pub search_path: Vec<String>,
    /// The newest version of glibc that it needs.
    pub glibc: (u32, u32),
    /// Where the names of the needed libraries and its own name are in the file.
    names: Vec<Range<usize>>,
    /// Where the tag of `DT_RUNPATH` is in the file.
    runpath_tag: Option<usize>,
    search_path_text: Range<usize>,
}

impl Elf {
    /// `None` for any other kind of file.
    pub fn of(content: &Content) -> Result<Option<Self>> {
        Ok(if content.head(4)? == b"\x7fELF" { content.inspect(Self::parse)? } else { None })
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let header = FileHeader64::<LittleEndian>::parse(bytes).ok()?;
        let sections = header.sections(ENDIAN, bytes).ok()?;
        let (entries, strings) = sections.dynamic(ENDIAN, bytes).ok()??;
        let strings = sections.strings(ENDIAN, bytes, strings).ok()?;
        let offset_of = |part: &[u8]| part.as_ptr().addr() - bytes.as_ptr().addr();
        let is_arm = header.e_machine(ENDIAN) == EM_AARCH64;
        let mut elf = Self {
            is_arm,
            needed: Vec::new(),
            search_path: Vec::new(),
            glibc: (0, 0),
            names: Vec::new(),
            runpath_tag: None,
            search_path_text: 0..0,
        };

        for entry in entries {
            let tag = entry.d_tag.get(ENDIAN);
            if ![DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH].contains(&tag) {
                continue;
            }
            let raw = strings.get(entry.d_val.get(ENDIAN).try_into().ok()?).ok()?;
            let text = str::from_utf8(raw).ok()?;
            let place = offset_of(raw)..offset_of(raw) + raw.len();
            match tag {
                DT_NEEDED | DT_SONAME => elf.names.push(place),
                _ => (elf.search_path, elf.search_path_text) = (text.split(':').map(str::to_owned).collect(), place),
            }
            elf.needed.extend((tag == DT_NEEDED).then(|| text.to_owned()));
            elf.runpath_tag = elf.runpath_tag.or((tag == DT_RUNPATH).then(|| offset_of(pod::bytes_of(entry))));
        }
        for (_, versions) in
            sections.gnu_verneed(ENDIAN, bytes).ok()?.into_iter().flat_map(|(needs, _)| needs).flatten()
        {
            for version in versions.flatten() {
                let name = str::from_utf8(version.name(ENDIAN, strings).ok()?).ok()?;
                let numbers = name
                    .strip_prefix("GLIBC_")
                    .into_iter()
                    .flat_map(|rest| rest.split('.'))
                    .map_while(|part| part.parse().ok());
                if let [major, minor, ..] = numbers.collect::<Vec<u32>>()[..] {
                    elf.glibc = elf.glibc.max((major, minor));
                }
            }
        }
        Some(elf)
    }

    /// Such a search path yields to `LD_LIBRARY_PATH`, and does not serve the libraries that it finds.
    pub fn has_runpath(&self) -> bool {
        self.runpath_tag.is_some()
    }

    /// Leaves only `/`, which is root's alone. An empty path could stand for the working directory.
    pub fn clear_search_path(&self, bytes: &mut [u8]) {
        bytes[self.search_path_text.clone()].fill(b'/');
    }

    /// Turns `DT_RUNPATH` into `DT_RPATH`, and renames libraries. A new name is as long as the old.
    pub fn edit(&self, bytes: &mut [u8], rename: impl Fn(&str) -> Option<String>) {
        const RPATH_TAG: u8 = 15;
        if let Some(tag) = self.runpath_tag {
            bytes[tag] = RPATH_TAG;
        }
        for name in &self.names {
            if let Some(new_name) = rename(&String::from_utf8_lossy(&bytes[name.clone()])) {
                bytes[name.clone()].copy_from_slice(new_name.as_bytes());
            }
        }
    }
}

/// Drops the table of internal symbols, where it follows all that is loaded. Only crash reports use it.
pub fn without_symbol_table(library: &Content) -> Result<Content> {
    Ok(match library.inspect(strip)? {
        Some(Stripped { header, kept, tail }) => library.spliced(header, kept, tail),
        None => library.clone(),
    })
}

struct Stripped {
    header: Vec<u8>,
    kept: Range<u64>,
    tail: Vec<u8>,
}

fn strip(bytes: &[u8]) -> Option<Stripped> {
    let header = FileHeader64::<LittleEndian>::parse(bytes).ok()?;
    let table = header.sections(ENDIAN, bytes).ok()?;
    let (symbols_index, symbols) = table.section_by_name(ENDIAN, b".symtab")?;
    let (cut, names_index) = (symbols.sh_offset(ENDIAN), usize::from(header.e_shstrndx.get(ENDIAN).0));
    let is_loaded_after_cut =
        |segment: &object::elf::ProgramHeader64<_>| segment.p_offset.get(ENDIAN) + segment.p_filesz.get(ENDIAN) > cut;
    if header.program_headers(ENDIAN, bytes).ok()?.iter().any(is_loaded_after_cut) {
        return None;
    }

    let mut tail = Vec::new();
    let mut sections: Vec<_> = table.iter().copied().collect();
    let dropped = [symbols_index.0, symbols.sh_link(ENDIAN) as usize];
    let unused = *sections.first()?;
    for (index, section) in sections.iter_mut().enumerate() {
        if dropped.contains(&index) && index != names_index {
            *section = unused;
        } else if section.sh_offset(ENDIAN) >= cut {
            let data = section.data(ENDIAN, bytes).ok()?;
            section.sh_offset.set(ENDIAN, cut + tail.len() as u64);
            tail.extend(data);
        }
    }
    let sections_offset = (cut + tail.len() as u64).next_multiple_of(8);
    tail.resize((sections_offset - cut) as usize, 0);
    tail.extend(pod::bytes_of_slice(&sections));
    let mut header = *header;
    header.e_shoff.set(ENDIAN, sections_offset);
    let kept = size_of_val(&header) as u64..cut;
    (kept.start < cut && cut <= bytes.len() as u64).then(|| Stripped {
        header: pod::bytes_of(&header).to_vec(),
        kept,
        tail,
    })
}
