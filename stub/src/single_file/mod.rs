//! Single-file apps. The file unpacks its app into a folder of the user's, and runs it from there.
//!
//! That folder is the app's home from one version to the next, as the folder of a jar is. So rpack
//! replaces only the files that it put there and that nobody has changed.

mod first_release;
mod merge;
mod place;
mod unpack;

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use merge::{SetAside, Transfer};
use place::Place;
use rpack_contract::app::shipped;
use rpack_contract::cache::lock::{is_held, open as open_lock};
use unpack::Payload;

use crate::failure::Failure;
use crate::home::resolve;
use crate::payload::Index;
use crate::trace::trace;
use crate::{dirs, handoff, os};

const KIND: &str = "single-v2";

/// Runs the app in `executable`, whose payload begins at `offset`, and returns its exit status.
pub fn run(executable: &Path, offset: u64) -> Result<i32, Failure> {
    let read_payload = || {
        let mut file = File::open(executable)?;
        file.seek(SeekFrom::Start(offset))?;
        let index = Index::read(&mut file)?;
        io::Result::Ok(Payload { executable, index, first_file: file.stream_position()? })
    };
    let payload = read_payload().map_err(|error| Failure::unreadable(executable, error).of_damaged_app())?;
    let folder = dirs::private_data(KIND, &payload.index.identifier)
        .map_err(|error| Failure::new(format!("found no private folder to unpack the app into: {error}")))?;

    let unpack_and_run = || {
        let (launcher, in_use) = os::surviving_file_size_limit(|| prepare(&payload, &folder))?;
        os::run_in_place(&launcher, handoff::from_single_file(executable), Some(&in_use))
    };
    unpack_and_run().map_err(|error| {
        let (from, into) = (executable.display(), folder.display());
        Failure::new(format!(
            "cannot unpack and run {from} in {into}: {error}\n\
             That folder needs free space and must allow programs. If it does, get this file again."
        ))
    })
}

/// Returns the unpacked launcher, and a file that marks its place as in use while it is open.
fn prepare(payload: &Payload<'_>, folder: &Path) -> io::Result<(PathBuf, File)> {
    let index = &payload.index;
    // Launches take turns here, so nothing below can meet another launch's half-done work.
    let turn = open_lock(&folder.join("lock"))?;
    turn.lock()?;
    let set_aside = SetAside::new(folder);

    let mut others = Place::of_app(folder, index, payload.executable)?;
    let running_this_version = others.iter().position(|place| place.holds(index) && place.is_in_use());
    // The first idle place is taken, so that the home stays the same wherever it can.
    let mut place = match running_this_version.or_else(|| others.iter().position(|place| !place.is_in_use())) {
        Some(position) => others.remove(position),
        None => Place::create(folder)?,
    };
    let is_new = !place.holds(index);
    if is_new {
        trace!("unpacking into {}", place.folder.display());
        place.install(payload, &set_aside)?;
    } else {
        payload.repair(&place.root(), &place.draft_prefix(), &set_aside)?;
    }

    for other in others {
        place.inherit_history(&other);
        if !other.is_in_use() {
            merge::take_users_files(&other.shipped(), &place.shipped(), Transfer::Move, &set_aside)?;
            other.remove()?;
        } else if is_new {
            merge::take_users_files(&other.shipped(), &place.shipped(), Transfer::Share, &set_aside)?;
        }
    }
    first_release::import(&index.identifier, &mut place, &set_aside)?;
    place.note_launch(index, payload.executable)?;
    Ok((resolve(&place.root(), &index.launcher), place.mark_in_use()?))
}
