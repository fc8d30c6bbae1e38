//! Reads what a native library or program asks of the system's loader.

use object::elf::FileHeader64;
use object::macho::{LC_LOAD_WEAK_DYLIB, MachHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::read::macho::{FatArch, LoadCommandVariant, MachHeader, MachOFatFile32};
use object::{LittleEndian, Object};

use crate::tree;

/// Every Mac has what is in these folders, and nobody can add to them.
const MACOS_FOLDERS: [&str; 2] = ["/usr/lib/", "/System/"];
/// A distribution has its dynamic loader in one of these folders.
const LINUX_LOADER_FOLDERS: [&str; 4] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64"];

/// Returns the libraries that an ELF, PE or Mach-O file links to. Any other file links to none.
pub fn linked_libraries(bytes: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    for part in architectures(bytes) {
        let Ok(file) = object::File::parse(part) else { continue };
        let Ok(libraries) = file.import_libraries() else { continue };
        for library in libraries.map_while(Result::ok) {
            names.push(String::from_utf8_lossy(library.name()).into_owned());
        }
    }
    names
}

/// Returns the parts of a universal Mach-O file, or else the file itself.
fn architectures(bytes: &[u8]) -> Vec<&[u8]> {
    match MachOFatFile32::parse(bytes) {
        Ok(universal) => universal.arches().iter().filter_map(|part| part.data(bytes).ok()).collect(),
        Err(_) => vec![bytes],
    }
}

/// Returns something that the binary cannot start without, that other machines lack, and that rpack cannot carry
/// along. `is_own` tells whether the runtime has a file of that name.
pub fn foreign_need(bytes: &[u8], is_own: impl Fn(&str) -> bool) -> Option<String> {
    // Homebrew on Linux and Nix give their programs a loader of their own.
    if let Some(loader) = linux_loader(bytes)
        && !LINUX_LOADER_FOLDERS.contains(&tree::parent(&loader))
    {
        return Some(loader);
    }
    for part in architectures(bytes) {
        let Some(needs) = MacosNeeds::read(part) else { continue };
        if let Some(library) = needs.libraries.iter().find(|library| !needs.is_found_on_any_mac(library, &is_own)) {
            return Some(library.clone());
        }
    }
    None
}

/// Returns the path of the dynamic loader that an ELF program asks for.
fn linux_loader(bytes: &[u8]) -> Option<String> {
    let header = FileHeader64::<LittleEndian>::parse(bytes).ok()?;
    let segments = header.program_headers(LittleEndian, bytes).ok()?;
    let loader = segments.iter().find_map(|segment| segment.interpreter(LittleEndian, bytes).ok().flatten())?;
    Some(String::from_utf8_lossy(loader).into_owned())
}

/// What a Mach-O file for one architecture asks of the loader.
#[derive(Default)]
struct MacosNeeds {
    /// The libraries that must be there. Weakly linked ones are left out.
    libraries: Vec<String>,
    /// Whether `@rpath` may stand for a folder of macOS itself.
    searches_the_system: bool,
}

impl MacosNeeds {
    fn read(bytes: &[u8]) -> Option<Self> {
        let header = MachHeader64::<LittleEndian>::parse(bytes, 0).ok()?;
        let mut commands = header.load_commands(LittleEndian, bytes, 0).ok()?;
        let mut needs = Self::default();
        while let Ok(Some(command)) = commands.next() {
            let text_at = |place| String::from_utf8_lossy(command.string(LittleEndian, place).unwrap_or_default());
            match command.variant() {
                Ok(LoadCommandVariant::Dylib(library)) if command.cmd() != LC_LOAD_WEAK_DYLIB => {
                    needs.libraries.push(text_at(library.dylib.name).into_owned());
                }
                Ok(LoadCommandVariant::Rpath(folder)) => {
                    needs.searches_the_system |= is_part_of_macos(&format!("{}/", text_at(folder.path)));
                }
                _ => {}
            }
        }
        Some(needs)
    }

    fn is_found_on_any_mac(&self, library: &str, is_own: impl Fn(&str) -> bool) -> bool {
        match library.split_once('/') {
            Some(("@rpath", _)) => is_own(tree::file_name(library)) || self.searches_the_system,
            Some(("@loader_path" | "@executable_path", _)) => is_own(tree::file_name(library)),
            Some(_) => is_part_of_macos(library),
            None => is_own(library),
        }
    }
}

fn is_part_of_macos(path: &str) -> bool {
    MACOS_FOLDERS.iter().any(|folder| path.starts_with(folder))
}
