//! Lets the libraries outside jars find each other, wherever the app is. No loader looks beside a library unasked.

use anyhow::Result;
use rpack_contract::app::layout::RUNTIME_DIR;

use super::elf::Elf;
use super::library::Library;
use super::{search_path, system_needs};
use crate::jdk::binary;
use crate::tree::{self, Tree};
use crate::ui;

/// In a search path, this stands for the folder of the library itself.
const ORIGIN: &str = "$ORIGIN";

/// Adds the folders of the libraries that each one needs to its search path. One that finds them stays as it is.
pub fn connect_on_linux(libraries: &[&Library], app_home: &mut Tree) -> Result<()> {
    for library in libraries {
        let Some(elf) = &library.elf else { continue };
        let mut folders = folders_to_add(library, elf, libraries);
        if folders.is_empty() {
            continue;
        }
        let Some(file) = app_home.files.get_mut(&library.path) else { continue };
        // An empty folder would stand for the working directory.
        folders.extend(elf.search_path.iter().filter(|folder| !folder.is_empty()).cloned());
        match file.content.inspect(|bytes| search_path::replace(bytes, &folders.join(":")))? {
            Some(changed) => {
                file.content = changed.into();
                ui::note(format_args!("{} gets a search path, to find the app's other libraries", library.path));
            }
            None => ui::warn(format_args!(
                "{} will not find the app's other libraries; link it with -Wl,-rpath,'{}'",
                library.path, folders[0]
            )),
        }
    }
    Ok(())
}

fn folders_to_add(library: &Library, elf: &Elf, all: &[&Library]) -> Vec<String> {
    let own_folder = tree::parent(&library.path);
    let searched: Vec<String> = elf.search_path.iter().filter_map(|folder| place_of(folder, own_folder)).collect();
    let mut folders = Vec::new();
    for name in elf.needed.iter().filter(|name| !system_needs::is_always_there(name)) {
        let candidates: Vec<&Library> = all.iter().copied().filter(|other| other.file_name() == name).collect();
        if candidates.iter().any(|other| searched.iter().any(|folder| folder == tree::parent(&other.path))) {
            continue;
        }
        let Some(sibling) = choose(library, &candidates) else { continue };
        let folder = from_origin(own_folder, tree::parent(&sibling.path));
        // A search path has no way to write a colon.
        if !folder.contains(':') && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

/// Returns the place that a folder of a search path stands for, if it moves with the app.
fn place_of(folder: &str, own_folder: &str) -> Option<String> {
    let rest = folder.strip_prefix(ORIGIN).or_else(|| folder.strip_prefix("${ORIGIN}"))?;
    tree::normalize(&format!("{own_folder}{rest}"))
}

/// Returns the way from one folder of the app to another, as a search path has it.
fn from_origin(own_folder: &str, other_folder: &str) -> String {
    let mut way = ORIGIN.to_owned();
    let mut shared = own_folder;
    while !tree::is_within(other_folder, shared) {
        shared = tree::parent(shared);
        way += "/..";
    }
    tree::join(&way, tree::strip_folder(other_folder, shared).unwrap_or_default())
}

/// Of the libraries with the needed name, the one in the same folder is meant, or else the only one.
fn choose<'a>(library: &Library, candidates: &[&'a Library]) -> Option<&'a Library> {
    match candidates {
        [only] => Some(only),
        _ => candidates.iter().copied().find(|other| other.lies_beside(library)),
    }
}

/// Copies each DLL that another one needs to the launcher's folder, which is where Windows looks for it.
pub fn connect_on_windows(libraries: &[&Library], app_home: &mut Tree) -> Result<()> {
    for library in libraries {
        let Some(file) = app_home.files.get(&library.path) else { continue };
        for name in file.content.inspect(binary::linked_libraries)? {
            let has_the_name = |other: &&Library| other.file_name().eq_ignore_ascii_case(&name);
            let candidates: Vec<&Library> = libraries.iter().copied().filter(has_the_name).collect();
            let Some(sibling) = choose(library, &candidates) else { continue };
            // A copy must not stand in for the runtime's DLL of that name.
            let in_runtime = format!("{RUNTIME_DIR}/bin/{name}");
            let is_taken =
                |place: &String| place.eq_ignore_ascii_case(&name) || place.eq_ignore_ascii_case(&in_runtime);
            if app_home.files.keys().any(is_taken) {
                continue;
            }
            let Some(copy) = app_home.files.get(&sibling.path).cloned() else { continue };
            app_home.files.insert(sibling.file_name().to_owned(), copy);
            ui::note(format_args!("{} is also put beside the launcher, where Windows looks for it", sibling.path));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_between_two_folders_leads_there() {
        let folders = ["", "lib", "lib/native", "lib/native-2", "plugins/a/b"];
        for from in folders {
            for to in folders {
                assert_eq!(place_of(&from_origin(from, to), from).as_deref(), Some(to));
            }
        }
        assert_eq!(from_origin("lib", "lib"), "$ORIGIN");
        assert_eq!(from_origin("lib/a", "lib/b"), "$ORIGIN/../b");
    }
}
