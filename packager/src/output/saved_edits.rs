//! Saves the user's files from an app folder that is replaced, in a folder such as `tool.edited-1` beside it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::ui;

/// This stands between the app folder's name and a number.
const NAME_INFIX: &str = ".edited-";

pub fn is_folder_of_edits(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once(NAME_INFIX).is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// The paths of `files` are from `app_root`.
pub fn save(app_root: &Path, files: &[PathBuf]) -> Result<()> {
    let folder = first_free_folder(app_root);
    for file in files {
        let original = app_root.join(file);
        let saved = folder.join(file);
        link_or_copy(&original, &saved)?;
        ui::warn(format_args!("{} was changed after packing; it is saved as {}", original.display(), saved.display()));
    }
    Ok(())
}

fn first_free_folder(app_root: &Path) -> PathBuf {
    let app_name = app_root.file_name().unwrap_or_default().to_string_lossy();
    let mut number = 1;
    loop {
        let folder = app_root.with_file_name(format!("{app_name}{NAME_INFIX}{number}"));
        if !folder.exists() {
            return folder;
        }
        number += 1;
    }
}

/// Takes a file, a link or an empty folder. The original stays where it is, in case the run goes no further.
pub fn link_or_copy(from: &Path, to: &Path) -> Result<()> {
    if fs_err::symlink_metadata(from)?.is_dir() {
        return Ok(fs_err::create_dir_all(to)?);
    }
    fs_err::create_dir_all(to.with_file_name(""))?;
    if fs_err::hard_link(from, to).is_err() {
        fs_err::copy(from, to)?;
    }
    Ok(())
}
