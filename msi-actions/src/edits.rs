//! Carries edited configuration files over an upgrade, which removes the old version whole.
//!
//! Copies wait in a folder of the old version's home, where its removal leaves them alone. They stay
//! there if the upgrade fails, and the next attempt finds them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rpack_contract::app::inventory::Inventory;
use rpack_contract::app::layout;
use rpack_contract::record::Record;
use rpack_contract::{digest, retry};

/// The copies wait in this folder of the old version's home.
const COPIES_FOLDER: &str = ".rpack-upgrade";
/// This is added to the name of a new version's file, where an edited one takes its place.
const NEW_EXTENSION: &str = "rpack-new";

/// A file of the installed version, or one that the new version will add.
#[derive(Default)]
struct AppFile {
    path: String,
    /// The digest that the file was installed with. It is empty if that is not known, as for a new file.
    digest: String,
    is_config: bool,
}

/// Copies the edited files aside. `config_files` are the new version's. Returns what [`restore`] needs.
pub fn save(old_app_home: &Path, config_files: &[&str]) -> io::Result<Record> {
    let mut files = installed_files(old_app_home);
    for path in config_files {
        let file = files.entry(path.to_lowercase()).or_default();
        file.path = (*path).to_owned();
        file.is_config = true;
    }

    let mut saved = Record::default();
    saved.put("old-home", old_app_home.display());
    for file in files.values().filter(|file| file.is_config) {
        let present = old_app_home.join(&file.path);
        let copy = old_app_home.join(COPIES_FOLDER).join(&file.path);
        if present.is_file() {
            refresh_copy(&present, &copy, &file.digest).map_err(|error| cannot_keep(&present, &error))?;
        }
        if copy.is_file() {
            saved.put("file", format_args!("{} {}", file.digest, file.path));
        }
    }
    Ok(saved)
}

/// The keys are the paths in lower case, since Windows ignores the case of names.
fn installed_files(app_home: &Path) -> BTreeMap<String, AppFile> {
    let text = fs::read_to_string(app_home.join(layout::INVENTORY)).unwrap_or_default();
    let mut files = BTreeMap::new();
    for (path, digest) in Inventory::parse(&text).unwrap_or_default().digests {
        // The new version may have dropped a file, and then only its folder tells what it was.
        let is_config = !layout::is_in_runtime(&path) && layout::is_in_config_folder(&path);
        files.insert(path.to_lowercase(), AppFile { path, digest: digest.unwrap_or_default(), is_config });
    }
    files
}

/// Leaves a copy only if the file is edited.
fn refresh_copy(file: &Path, copy: &Path, shipped_digest: &str) -> io::Result<()> {
    let is_edited = digest::of_file(file)? != shipped_digest;
    if copy.exists() {
        retry::while_held(|| fs::remove_file(copy))?;
    }
    if is_edited {
        fs::create_dir_all(copy.with_file_name(""))?;
        fs::copy(file, copy)?;
    }
    Ok(())
}

/// Puts the copies in the places of the files that have just been installed in `app_home`.
pub fn restore(saved: &Record, app_home: &Path) -> io::Result<()> {
    let old_app_home: PathBuf = saved.required("old-home").map_err(io::Error::other)?;
    let copies = old_app_home.join(COPIES_FOLDER);
    for line in saved.all("file") {
        if let Some((shipped_digest, path)) = line.split_once(' ') {
            let copy = copies.join(path);
            put_back(&copy, &app_home.join(path), shipped_digest).map_err(|error| cannot_keep(&copy, &error))?;
        }
    }
    remove_empty_folders(&copies);
    // It is empty if the new version has another name, and so another home.
    let _ = fs::remove_dir(old_app_home);
    Ok(())
}

fn put_back(copy: &Path, file: &Path, shipped_digest: &str) -> io::Result<()> {
    if file.is_file() {
        let installed = digest::of_file(file)?;
        if installed != shipped_digest && installed != digest::of_file(copy)? {
            retry::while_held(|| fs::rename(file, file.with_added_extension(NEW_EXTENSION)))?;
        }
    }
    fs::create_dir_all(file.with_file_name(""))?;
    retry::while_held(|| fs::rename(copy, file))
}

fn remove_empty_folders(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_empty_folders(&entry.path());
        }
    }
    let _ = fs::remove_dir(folder);
}

fn cannot_keep(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("The edits in {} cannot be kept: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_outlive_an_upgrade_that_was_cut_short() {
        let folder = tempfile::tempdir().unwrap();
        let app_home = folder.path();
        fs::write(app_home.join("settings.ini"), "mine").unwrap();
        save(app_home, &["settings.ini"]).unwrap();
        fs::remove_file(app_home.join("settings.ini")).unwrap();

        let saved = save(app_home, &["settings.ini"]).unwrap();
        fs::write(app_home.join("settings.ini"), "new").unwrap();
        restore(&saved, app_home).unwrap();
        assert_eq!(fs::read_to_string(app_home.join("settings.ini")).unwrap(), "mine");
        assert_eq!(fs::read_to_string(app_home.join("settings.ini.rpack-new")).unwrap(), "new");
        assert!(!app_home.join(COPIES_FOLDER).exists());
    }

    #[test]
    fn a_copy_from_a_failed_upgrade_does_not_undo_later_edits() {
        let folder = tempfile::tempdir().unwrap();
        let app_home = folder.path();
        fs::write(app_home.join("settings.ini"), "first").unwrap();
        save(app_home, &["settings.ini"]).unwrap();
        fs::write(app_home.join("settings.ini"), "second").unwrap();

        restore(&save(app_home, &["settings.ini"]).unwrap(), app_home).unwrap();
        assert_eq!(fs::read_to_string(app_home.join("settings.ini")).unwrap(), "second");
    }
}
