//! Drops the table of internal symbols from Linux libraries. Only crash reports and debuggers read it.

use std::ops::Range;

use anyhow::Result;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian, pod};
use rayon::prelude::*;

use crate::tree::Tree;

const SECTION_TABLE_ALIGNMENT: u64 = 8;

pub fn strip_libraries(runtime: &mut Tree) -> Result<()> {
    let libraries = runtime.files.par_iter_mut().filter(|(path, _)| path.contains(".so"));
    libraries.try_for_each(|(_, file)| {
        if let Some(Stripped { header, kept, tail }) = file.content.inspect(strip)? {
            file.content = file.content.spliced(header, kept, tail);
        }
        Ok(())
    })
}

/// A stripped library is a new header, a range of the old file, and a new tail.
struct Stripped {
    header: Vec<u8>,
    kept: Range<u64>,
    tail: Vec<u8>,
}

/// Cuts the file where its symbol table begins, and appends again what else came after that.
/// Returns `None` if the file has no such table, or if a part that is loaded would have to move.
fn strip(bytes: &[u8]) -> Option<Stripped> {
    let mut header = *FileHeader64::<LittleEndian>::parse(bytes).ok()?;
    let section_table = header.sections(LittleEndian, bytes).ok()?;
    let (symbols_index, symbols) = section_table.section_by_name(LittleEndian, b".symtab")?;
    let cut = symbols.sh_offset(LittleEndian);
    let kept = size_of_val(&header) as u64..cut;
    if kept.is_empty() || cut > bytes.len() as u64 {
        return None;
    }
    for segment in header.program_headers(LittleEndian, bytes).ok()? {
        let (offset, size) = segment.file_range(LittleEndian);
        if offset + size > cut {
            return None;
        }
    }

    let symbol_names_index = symbols.sh_link(LittleEndian) as usize;
    // Some linkers keep the names of the sections in one table with those of the symbols.
    let section_names_index = usize::from(header.e_shstrndx.get(LittleEndian).0);
    let mut sections: Vec<_> = section_table.iter().copied().collect();
    // A dropped section becomes a copy of the first, which is always empty. So no index changes.
    let empty_section = *sections.first()?;
    let mut tail = Vec::new();
    for (index, section) in sections.iter_mut().enumerate() {
        let is_of_symbols = index == symbols_index.0 || index == symbol_names_index;
        if is_of_symbols && index != section_names_index {
            *section = empty_section;
        } else if section.sh_offset(LittleEndian) >= cut {
            let data = section.data(LittleEndian, bytes).ok()?;
            section.sh_offset.set(LittleEndian, cut + tail.len() as u64);
            tail.extend(data);
        }
    }

    let section_table_offset = (cut + tail.len() as u64).next_multiple_of(SECTION_TABLE_ALIGNMENT);
    tail.resize((section_table_offset - cut) as usize, 0);
    tail.extend(pod::bytes_of_slice(&sections));
    header.e_shoff.set(LittleEndian, section_table_offset);
    Some(Stripped { header: pod::bytes_of(&header).to_vec(), kept, tail })
}
