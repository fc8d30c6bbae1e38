//! Takes over the data that an app saved while it was packed by rpack 0.1.0.
//!
//! The data is copied, since that version of the app may still be started again.

use std::io;
use std::path::Path;

use rpack_contract::cache::folders;
use rpack_contract::cache::single_v1::Unpacked;

use super::install::Install;
use super::merge::{self, SetAside, Transfer};
use crate::os;

pub fn import(identifier: &str, install: &mut Install, set_aside: &SetAside) -> io::Result<()> {
    if let Some(cache) = folders::location() {
        import_from(&cache, identifier, install, set_aside)?;
    }
    import_from(&os::user_temp_dir(), identifier, install, set_aside)
}

fn import_from(parent: &Path, identifier: &str, install: &mut Install, set_aside: &SetAside) -> io::Result<()> {
    let app_folder = parent.join(folders::SINGLE_V1).join(identifier);
    // Another user may have made a folder of this name among the temporary files.
    if !app_folder.exists() || os::make_private_dir(&app_folder).is_err() {
        return Ok(());
    }
    for version in Unpacked::all_in(&app_folder) {
        let name = version.folder.to_string_lossy().into_owned();
        // An import removes the settings, so they show that the old version has run since.
        if install.has_imported(&name) && !version.has_settings() {
            continue;
        }
        if version.is_in_use() {
            merge::take_users_files(&version.shipped, &install.shipped(), Transfer::Share, set_aside)?;
            continue;
        }
        merge::take_users_files(&version.shipped, &install.shipped(), Transfer::Copy, set_aside)?;
        install.note_import(&name);
        let _ = version.remove_all_but_data();
    }
    Ok(())
}
