//! What a native library or program asks of the system's loader.

use object::elf::FileHeader64;
use object::macho::{LC_LOAD_WEAK_DYLIB, MachHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::read::macho::{FatArch, LoadCommandVariant, MachHeader, MachOFatFile32};
use object::{LittleEndian, Object};

use crate::tree;

/// Every Mac has what is in these folders, and nobody can add to them.
const MACOS_FOLDERS: [&str; 2] = ["/usr/lib/", "/System/"];
const LINUX_LOADER_FOLDERS: [&str; 4] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64"];

/// The libraries that an ELF, PE or Mach-O file links to. Any other file links to none.
pub fn linked_libraries(bytes: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    for file in architectures(bytes).into_iter().filter_map(|bytes| object::File::parse(bytes).ok()) {
        let libraries = file.import_libraries().into_iter().flatten().map_while(Result::ok);
        names.extend(libraries.map(|library| String::from_utf8_lossy(library.name()).into_owned()));
    }
    names
}

/// The parts of a universal Mach-O file, or else the file itself.
fn architectures(bytes: &[u8]) -> Vec<&[u8]> {
    match MachOFatFile32::parse(bytes) {
        Ok(universal) => universal.arches().iter().filter_map(|part| part.data(bytes).ok()).collect(),
        Err(_) => vec![bytes],
    }
}

/// Something that the binary cannot start without, that other machines lack, and that rpack cannot carry
/// along. `is_own` tells whether the runtime has a file of that name.
pub fn foreign_need(bytes: &[u8], is_own: impl Fn(&str) -> bool) -> Option<String> {
    foreign_linux_loader(bytes)
        .or_else(|| architectures(bytes).into_iter().find_map(|part| foreign_macos_library(part, &is_own)))
}

/// Homebrew on Linux and Nix give their programs a loader of their own.
fn foreign_linux_loader(bytes: &[u8]) -> Option<String> {
    let segments = FileHeader64::<LittleEndian>::parse(bytes).ok()?.program_headers(LittleEndian, bytes).ok()?;
    let loader = segments.iter().find_map(|segment| segment.interpreter(LittleEndian, bytes).ok()?)?;
    let loader = String::from_utf8_lossy(loader).into_owned();
    if LINUX_LOADER_FOLDERS.contains(&tree::parent(&loader)) { None } else { Some(loader) }
}

fn foreign_macos_library(bytes: &[u8], is_own: impl Fn(&str) -> bool) -> Option<String> {
    let header = MachHeader64::<LittleEndian>::parse(bytes, 0).ok()?;
    let mut commands = header.load_commands(LittleEndian, bytes, 0).ok()?;
    let mut needed = Vec::new();
    let mut searches_the_system = false;
    while let Ok(Some(command)) = commands.next() {
        let text =
            |place| String::from_utf8_lossy(command.string(LittleEndian, place).unwrap_or_default()).into_owned();
        match command.variant() {
            Ok(LoadCommandVariant::Dylib(library)) if command.cmd() != LC_LOAD_WEAK_DYLIB => {
                needed.push(text(library.dylib.name));
            }
            Ok(LoadCommandVariant::Rpath(folder)) => searches_the_system |= is_of_macos(&(text(folder.path) + "/")),
            _ => {}
        }
    }
    needed.into_iter().find(|library| match library.split_once('/') {
        Some(("@rpath", _)) => !is_own(tree::file_name(library)) && !searches_the_system,
        Some(("@loader_path" | "@executable_path", _)) => !is_own(tree::file_name(library)),
        Some(_) => !is_of_macos(library),
        None => !is_own(library),
    })
}

fn is_of_macos(path: &str) -> bool {
    MACOS_FOLDERS.iter().any(|folder| path.starts_with(folder))
}
