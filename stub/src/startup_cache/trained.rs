//! Checks the class archive that `--train` has put into the app.

use std::path::PathBuf;

use rpack_contract::app::settings::Trained;
use rpack_contract::cache::folders;
use rpack_contract::class_archive::fit::{Fit, Kind};
use rpack_contract::digest;

use super::{code_source, inputs};
use crate::os;
use crate::plan::App;
use crate::support::dirs;

/// Whether a launch with these needs may use the archive.
pub fn suits(trained: &Trained, fit: &Fit) -> bool {
    let is_allowed = match fit.kind {
        Kind::Jdk => !trained.has_app_classes && !trained.may_be_linked,
        Kind::App => !trained.may_be_linked,
        Kind::Linked => true,
    };
    is_allowed && trained.options == fit.options
}

/// Returns the path by which the JVM is to open the archive, if it fits this copy of the app.
pub fn archive_if_it_fits(app: &App, trained: &Trained) -> Option<PathBuf> {
    if trained.has_app_classes && !code_source::survives_archiving(app) {
        return None;
    }
    let archive = app.path(&trained.archive);
    let mut files = app.paths(&app.settings.code);
    files.push(archive.clone());
    let note_folder = dirs::in_cache(folders::TRAINED, &app.settings.identifier).ok();
    if !inputs::is_unchanged(&files, &trained.digest, note_folder.as_deref(), || digest::of_files(&files)) {
        return None;
    }
    if !trained.has_app_classes {
        return Some(archive);
    }
    // The archive names the jars by this alias.
    let for_children = false;
    let alias = os::alias_for_app_home(&app.home, for_children)?;
    Some(alias.join(&trained.archive))
}
