//! Gives a Linux library a new search path, in which the loader looks for the libraries that it needs.
//!
//! The file has no room for a longer text or another entry. So it gets one more segment at its end, with new copies of
//! the program headers, the dynamic entries and their strings. All code and data stay where they are.

use object::elf::{self, Dyn64, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{I64, LittleEndian as LE, U32, U64, pod};

/// This is the largest size of a memory page on the targets.
const PAGE_SIZE: u64 = 64 << 10;
const TABLE_ALIGNMENT: usize = 8;

type Header = FileHeader64<LE>;

/// Where something is in the file and in memory.
#[derive(Clone, Copy)]
struct Extent {
    offset: u64,
    address: u64,
    size: u64,
}

impl Extent {
    /// Returns the extent that begins where this one ends.
    fn next(self, size: usize) -> Self {
        Self { offset: self.offset + self.size, address: self.address + self.size, size: size as u64 }
    }

    fn assign_to_segment(self, segment: &mut ProgramHeader64<LE>) {
        segment.p_offset.set(LE, self.offset);
        segment.p_vaddr.set(LE, self.address);
        segment.p_paddr.set(LE, self.address);
        segment.p_filesz.set(LE, self.size);
        segment.p_memsz.set(LE, self.size);
    }

    fn assign_to_section(self, section: &mut SectionHeader64<LE>) {
        section.sh_offset.set(LE, self.offset);
        section.sh_addr.set(LE, self.address);
        section.sh_size.set(LE, self.size);
    }
}

/// The parts of the file that are written anew.
struct Tables {
    header: Header,
    segments: Vec<ProgramHeader64<LE>>,
    sections: Vec<SectionHeader64<LE>>,
    /// The dynamic entries, without the one that ends them.
    entries: Vec<Dyn64<LE>>,
    strings: Vec<u8>,
    /// The index of the section that has the strings.
    strings_section: usize,
}

/// Returns the changed library, or `None` if it is malformed. The folders of `search_path` have `:` between them.
pub fn replace(library: &[u8], search_path: &str) -> Option<Vec<u8>> {
    let mut tables = Tables::read(library)?;
    tables.set_search_path(search_path);
    let mut bytes = library.to_vec();
    bytes.resize(bytes.len().next_multiple_of(TABLE_ALIGNMENT), 0);
    tables.place_at(bytes.len() as u64)?;

    let sections = pod::bytes_of_slice(&tables.sections);
    let sections_offset = usize::try_from(tables.header.e_shoff.get(LE)).ok()?;
    bytes.get_mut(sections_offset..)?.get_mut(..sections.len())?.copy_from_slice(sections);
    bytes[..size_of::<Header>()].copy_from_slice(pod::bytes_of(&tables.header));
    bytes.extend(pod::bytes_of_slice(&tables.segments));
    bytes.extend(pod::bytes_of_slice(&tables.entries));
    bytes.extend(tables.strings);
    Some(bytes)
}

impl Tables {
    fn read(library: &[u8]) -> Option<Self> {
        let header = Header::parse(library).ok()?;
        let sections = header.sections(LE, library).ok()?;
        let (entries, strings_section) = sections.dynamic(LE, library).ok()??;
        Some(Self {
            header: *header,
            segments: header.program_headers(LE, library).ok()?.to_vec(),
            sections: sections.iter().copied().collect(),
            entries: entries.iter().take_while(|entry| entry.d_tag.get(LE) != elf::DT_NULL).copied().collect(),
            strings: sections.section(strings_section).ok()?.data(LE, library).ok()?.to_vec(),
            strings_section: strings_section.0,
        })
    }

    /// A library that has a search path keeps its kind. Any other gets the kind that yields to `LD_LIBRARY_PATH`.
    fn set_search_path(&mut self, search_path: &str) {
        let has_one = self.entries.iter().any(|entry| matches!(entry.d_tag.get(LE), elf::DT_RPATH | elf::DT_RUNPATH));
        if !has_one {
            self.add_entry(elf::DT_RUNPATH);
        }
        self.add_entry(elf::DT_NULL);
        self.set_entries(elf::DT_RPATH, self.strings.len() as u64);
        self.set_entries(elf::DT_RUNPATH, self.strings.len() as u64);
        self.strings.extend(search_path.as_bytes());
        self.strings.push(0);
    }

    fn add_entry(&mut self, tag: elf::DynamicTag) {
        self.entries.push(Dyn64 { d_tag: I64::new(LE, tag), d_val: U64::new(LE, 0) });
    }

    fn set_entries(&mut self, tag: elf::DynamicTag, value: u64) {
        for entry in self.entries.iter_mut().filter(|entry| entry.d_tag.get(LE) == tag) {
            entry.d_val.set(LE, value);
        }
    }

    /// Adds the segment that begins at this offset of the file, and points all that names a table to its copy there.
    fn place_at(&mut self, offset: u64) -> Option<()> {
        // A segment's address and its offset must be equally far into a page.
        let start = Extent { offset, address: self.first_free_page()? + offset % PAGE_SIZE, size: 0 };
        let segments = start.next((self.segments.len() + 1) * size_of::<ProgramHeader64<LE>>());
        let entries = segments.next(size_of_val(&self.entries[..]));
        let strings = entries.next(self.strings.len());

        let mut added = *self.segments.first()?;
        added.p_type = U32::new(LE, elf::PT_LOAD);
        // The loader writes to the dynamic entries.
        added.p_flags = U32::new(LE, elf::PF_R | elf::PF_W);
        added.p_align = U64::new(LE, PAGE_SIZE);
        Extent { size: segments.size + entries.size + strings.size, ..start }.assign_to_segment(&mut added);
        self.segments.push(added);
        self.header.e_phoff.set(LE, segments.offset);
        self.header.e_phnum.set(LE, self.segments.len().try_into().ok()?);

        for segment in &mut self.segments {
            match segment.p_type.get(LE) {
                elf::PT_PHDR => segments.assign_to_segment(segment),
                elf::PT_DYNAMIC => entries.assign_to_segment(segment),
                _ => {}
            }
        }
        entries.assign_to_section(self.sections.iter_mut().find(|section| section.sh_type(LE) == elf::SHT_DYNAMIC)?);
        strings.assign_to_section(self.sections.get_mut(self.strings_section)?);
        self.set_entries(elf::DT_STRTAB, strings.address);
        self.set_entries(elf::DT_STRSZ, strings.size);
        Some(())
    }

    /// Returns the address of the first page after all segments, or `None` if that is beyond any real address.
    fn first_free_page(&self) -> Option<u64> {
        const ADDRESS_LIMIT: u64 = 1 << 48;
        let ends = self.segments.iter().map(|segment| segment.p_vaddr.get(LE).saturating_add(segment.p_memsz.get(LE)));
        let end = ends.max()?;
        if end > ADDRESS_LIMIT {
            return None;
        }
        Some(end.next_multiple_of(PAGE_SIZE))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::native::elf::Elf;

    const BINARY: &[u8] = include_bytes!("../../launchers/linux-arm64");

    #[test]
    fn only_the_search_path_changes() {
        let before = Elf::parse(BINARY).unwrap();
        let once = replace(BINARY, "$ORIGIN").unwrap();
        let after = Elf::parse(&replace(&once, "$ORIGIN/../a:/b").unwrap()).unwrap();
        assert_eq!(after.search_path, ["$ORIGIN/../a", "/b"]);
        assert_eq!(after.needed, before.needed);
        assert_eq!(after.glibc, before.glibc);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_file_is_refused_or_grows(place in any::<Index>(), byte in any::<u8>(), at_end in any::<bool>()) {
            // The headers are at the two ends of the file.
            let mut bytes = BINARY.to_vec();
            let distance = place.index(1024);
            bytes[if at_end { BINARY.len() - 1 - distance } else { distance }] = byte;
            prop_assert!(replace(&bytes, "$ORIGIN").is_none_or(|changed| changed.len() > bytes.len()));
        }
    }
}
