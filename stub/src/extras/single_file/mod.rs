//! Runs a single-file app: the file unpacks its app into a folder of the user's, and runs it from there.
//!
//! That folder is the app's home from one version to the next, as the folder of a jar is. So rpack
//! replaces only the files that it put there and that nobody has changed.

mod first_release;
mod install;
mod merge;
mod unpack;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rpack_contract::app::layout::resolve;
use rpack_contract::cache::{folders, lock};
use rpack_contract::executable::payload::Index;

use crate::os;
use crate::support::failure::Failure;
use crate::support::trace::trace;
use crate::support::{dirs, handoff};
use install::Install;
use merge::{SetAside, Transfer};
use unpack::Payload;

/// An app that is ready to run.
struct Prepared {
    launcher: PathBuf,
    /// The app's install counts as in use while this file is open.
    in_use: File,
}

/// Runs the app in `executable`, whose payload begins at `offset`, and returns its exit status.
pub fn run(executable: &Path, offset: u64) -> Result<i32, Failure> {
    let payload = Payload::read(executable, offset)
        .map_err(|error| Failure::cannot_read(executable, error).with_advice_to_reinstall())?;
    let folder = dirs::for_data(folders::SINGLE_V2, &payload.index.identifier)
        .map_err(|error| Failure::new(format!("found no private folder to unpack the app into: {error}")))?;
    unpack_and_run(&payload, &folder).map_err(|error| {
        Failure::new(format!(
            "cannot unpack and run {} in {}: {error}\n\
             That folder needs free space and must allow programs. If it does, get this file again.",
            executable.display(),
            folder.display()
        ))
    })
}

fn unpack_and_run(payload: &Payload<'_>, folder: &Path) -> io::Result<i32> {
    let app = os::surviving_file_size_limit(|| prepare(payload, folder))?;
    os::run_in_place(&app.launcher, handoff::to_unpacked_launcher(payload.executable), Some(&app.in_use))
}

/// `folder` holds the installs of all apps with this identifier.
fn prepare(payload: &Payload<'_>, folder: &Path) -> io::Result<Prepared> {
    let index = &payload.index;
    // Launches take turns here, so nothing below can meet another launch's half-done work.
    let lock_file = lock::open(&folder.join("lock"))?;
    lock_file.lock()?;
    let set_aside = SetAside::new(folder);

    let mut others = Install::all_of_app(folder, index, payload.executable)?;
    let mut install = match best_install(&others, index) {
        Some(position) => others.remove(position),
        None => Install::create(folder)?,
    };
    let is_new_here = !install.holds(index);
    if is_new_here {
        trace!("unpacking into {}", install.folder.display());
        install.put_version(payload, &set_aside)?;
    } else {
        payload.repair(&install.root(), &install.draft_prefix(), &set_aside)?;
    }

    for other in others {
        install.inherit_history(&other);
        if !other.is_in_use() {
            merge::take_users_files(&other.shipped(), &install.shipped(), Transfer::Move, &set_aside)?;
            other.remove()?;
        } else if is_new_here {
            merge::take_users_files(&other.shipped(), &install.shipped(), Transfer::Share, &set_aside)?;
        }
    }
    first_release::import(&index.identifier, &mut install, &set_aside)?;
    install.note_launch(index, payload.executable)?;
    Ok(Prepared { launcher: resolve(&install.root(), &index.launcher), in_use: install.mark_in_use()? })
}

/// An install where this version is running is best. Next comes the first idle one, so that the app's
/// home stays the same wherever it can.
fn best_install(installs: &[Install], index: &Index) -> Option<usize> {
    let running_this_version = installs.iter().position(|install| install.holds(index) && install.is_in_use());
    running_this_version.or_else(|| installs.iter().position(|install| !install.is_in_use()))
}
