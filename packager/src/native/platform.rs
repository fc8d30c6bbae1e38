//! Tells from a library's first bytes which platforms it is built for.

use std::fmt;

use object::elf::{self, FileHeader32};
use object::macho::{self, CpuType, MachHeader64};
use object::pe::{self, ImageDosHeader, ImageNtHeaders32};
use object::read::macho::{FatArch, MachOFatFile32};
use object::read::pe::{ImageNtHeaders, ImageOptionalHeader};
use object::{FileKind, LittleEndian, pod};

use crate::target::{Arch, Os, Target};

/// The headers that tell the platform lie within this many bytes.
pub const HEAD_LENGTH: u64 = 2048;
/// AIX's libraries begin with these bytes, for 32 and for 64 bits.
const XCOFF_MAGICS: [&[u8]; 2] = [b"\x01\xdf", b"\x01\xf7"];

/// A field is `None` for a system or a processor that rpack does not pack for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Platform {
    pub os: Option<Os>,
    pub arch: Option<Arch>,
}

impl Platform {
    pub fn of_target(target: Target) -> Self {
        Self { os: Some(target.os()), arch: Some(target.arch()) }
    }

    /// Returns several platforms for a universal Mach-O file, and none for a file that is no binary.
    pub fn all_of(head: &[u8]) -> Vec<Self> {
        match FileKind::parse(head) {
            Ok(FileKind::Elf32 | FileKind::Elf64) => Vec::from_iter(of_elf(head)),
            Ok(FileKind::Pe32 | FileKind::Pe64) => Vec::from_iter(of_pe(head)),
            Ok(FileKind::MachO32) => vec![Self { os: Some(Os::Macos), arch: None }],
            Ok(FileKind::MachO64) => Vec::from_iter(of_macho(head)),
            Ok(FileKind::MachOFat32) => of_universal_macho(head),
            _ if XCOFF_MAGICS.iter().any(|magic| head.starts_with(magic)) => vec![Self { os: None, arch: None }],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.os, self.arch) {
            (Some(os), Some(Arch::X64)) => write!(formatter, "{}-x64", os.name()),
            (Some(os), Some(Arch::Arm64)) => write!(formatter, "{}-arm64", os.name()),
            (Some(os), None) => write!(formatter, "{} on other processors", os.name()),
            (None, _) => formatter.write_str("other systems"),
        }
    }
}

/// Builds for Android, musl and some BSDs have the header of one for Linux. What they link to tells them apart.
fn of_elf(head: &[u8]) -> Option<Platform> {
    // The fields that matter are at the same places in the 64-bit header.
    let (header, _) = pod::from_bytes::<FileHeader32<LittleEndian>>(head).ok()?;
    let os = match header.e_ident.os_abi {
        elf::ELFOSABI_NONE | elf::ELFOSABI_GNU => Some(Os::Linux),
        _ => None,
    };
    let arch = match (header.e_ident.class, header.e_machine.get(LittleEndian)) {
        (elf::ELFCLASS64, elf::EM_X86_64) => Some(Arch::X64),
        (elf::ELFCLASS64, elf::EM_AARCH64) => Some(Arch::Arm64),
        _ => None,
    };
    Some(Platform { os, arch })
}

fn of_pe(head: &[u8]) -> Option<Platform> {
    let offset = ImageDosHeader::parse(head).ok()?.nt_headers_offset();
    // The machine is at the same place in the 64-bit headers.
    let (headers, _) = pod::from_bytes::<ImageNtHeaders32>(head.get(offset as usize..)?).ok()?;
    let arch = match headers.file_header.machine.get(LittleEndian) {
        pe::IMAGE_FILE_MACHINE_AMD64 => Some(Arch::X64),
        pe::IMAGE_FILE_MACHINE_ARM64 => Some(Arch::Arm64),
        _ => None,
    };
    Some(Platform { os: Some(Os::Windows), arch })
}

/// A DLL has the header of one for 32 bits if it holds only resources, or .NET code for any processor.
pub fn serves_any_processor(head: &[u8]) -> bool {
    let Ok(dos_header) = ImageDosHeader::parse(head) else { return false };
    let Ok((headers, tables)) = ImageNtHeaders32::parse(head, &mut dos_header.nt_headers_offset().into()) else {
        return false;
    };
    headers.optional_header.size_of_code() == 0 || tables.get(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR).is_some()
}

fn of_macho(head: &[u8]) -> Option<Platform> {
    let (header, _) = pod::from_bytes::<MachHeader64<LittleEndian>>(head).ok()?;
    Some(macos_on(header.cputype.get(LittleEndian)))
}

fn of_universal_macho(head: &[u8]) -> Vec<Platform> {
    let Ok(file) = MachOFatFile32::parse(head) else { return Vec::new() };
    file.arches().iter().map(|part| macos_on(part.cputype())).collect()
}

fn macos_on(processor: CpuType) -> Platform {
    let arch = match processor {
        macho::CPU_TYPE_X86_64 => Some(Arch::X64),
        macho::CPU_TYPE_ARM64 => Some(Arch::Arm64),
        _ => None,
    };
    Platform { os: Some(Os::Macos), arch }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    static MAGICS: [&[u8]; 4] = [b"\x7fELF\x02", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0"];

    fn names_of(bytes: &[u8]) -> Vec<String> {
        let head = &bytes[..bytes.len().min(HEAD_LENGTH as usize)];
        Platform::all_of(head).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn each_launcher_is_for_its_target() {
        for target in Target::ALL {
            let launcher = fs_err::read(format!("{}/launchers/{target}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            assert_eq!(names_of(&launcher), [target.to_string()]);
        }
        assert!(names_of(b"INPUT(libfoo.so.1), as a linker script has it").is_empty());
    }

    #[test]
    fn a_universal_file_is_for_each_of_its_processors() {
        let words: [u32; 12] = [0xcafe_babe, 2, 0x0100_0007, 3, 0x4000, 9, 14, 0x0100_000c, 0, 0x8000, 9, 14];
        assert_eq!(names_of(&words.map(u32::to_be_bytes).concat()), ["macos-x64", "macos-arm64"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_head_gives_no_more_platforms_than_it_has_room_for(
            magic in prop::sample::select(&MAGICS[..]),
            rest in prop::collection::vec(any::<u8>(), 0..200),
        ) {
            prop_assert!(Platform::all_of(&[magic, &rest].concat()).len() <= rest.len());
        }
    }
}
