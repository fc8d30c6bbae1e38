//! Brings what an app saved under one version to another. Where two files meet, neither is lost.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rpack_contract::app::shipped::Shipped;
use rpack_contract::retry;

use crate::os;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    /// The source is a folder that is about to be removed.
    Move,
    /// The source is a version that is running. Both then have the same files open, as two jars in one folder would.
    Share,
    /// The source is a version that is idle, but may be started again.
    Copy,
}

/// A new folder for files that are in the way.
pub struct SetAside(PathBuf);

impl SetAside {
    pub fn new(folder: &Path) -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        Self(folder.join("set-aside").join(time.to_string()))
    }

    /// Moves the file at `path` below `root` out of the way.
    pub fn take(&self, root: &Path, path: &Path) -> io::Result<()> {
        let mut destination = self.0.join(path);
        while destination.symlink_metadata().is_ok() {
            destination.as_mut_os_string().push("~");
        }
        transfer(&root.join(path), &destination, Transfer::Move)
    }

    /// Moves away any file that is where a folder above `path` must be.
    pub fn clear_folders_for(&self, root: &Path, path: &Path) -> io::Result<()> {
        for folder in path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
            let on_disk = root.join(folder);
            if on_disk.is_dir() {
                break;
            }
            if on_disk.symlink_metadata().is_ok() {
                return self.take(root, folder);
            }
        }
        Ok(())
    }
}

/// Brings every file that rpack did not put into `from` to the same path in `to`.
pub fn take_users_files(from: &Shipped, to: &Shipped, how: Transfer, set_aside: &SetAside) -> io::Result<()> {
    for path in from.users_files()? {
        let source = from.root.join(&path);
        let destination = to.root.join(&path);
        // A running app may have removed the file since it was listed.
        let Ok(incoming) = source.symlink_metadata() else { continue };
        match occupant(to, &path, &incoming)? {
            Occupant::Nothing => {}
            Occupant::Same => continue,
            Occupant::Preferred => {
                if how == Transfer::Move {
                    set_aside.take(&from.root, &path)?;
                }
                continue;
            }
            Occupant::AsShipped => retry::while_held(|| fs::remove_file(&destination))?,
            Occupant::Older => set_aside.take(&to.root, &path)?,
        }
        set_aside.clear_folders_for(&to.root, &path)?;
        let result = transfer(&source, &destination, how);
        // A running app may keep a file to itself. It comes along once that version is idle.
        if how != Transfer::Share {
            result?;
        }
    }
    Ok(())
}

/// What lies at the path that an incoming file is to have.
enum Occupant {
    Nothing,
    /// It is the same file, or both are folders.
    Same,
    /// It is the version's own code, or somebody wrote it no earlier than the incoming file.
    Preferred,
    /// It is as rpack unpacked it, so nothing is lost with it.
    AsShipped,
    /// Somebody wrote it, but before the incoming file.
    Older,
}

fn occupant(app: &Shipped, path: &Path, incoming: &Metadata) -> io::Result<Occupant> {
    let Ok(present) = app.root.join(path).symlink_metadata() else { return Ok(Occupant::Nothing) };
    let is_same_file = incoming.len() == present.len() && incoming.modified()? == present.modified()?;
    let occupant = if is_same_file || (incoming.is_dir() && present.is_dir()) {
        Occupant::Same
    } else if app.is_program(path) {
        Occupant::Preferred
    } else if app.is_unchanged(path) {
        Occupant::AsShipped
    } else if present.modified()? >= incoming.modified()? {
        Occupant::Preferred
    } else {
        Occupant::Older
    };
    Ok(occupant)
}

fn transfer(source: &Path, destination: &Path, how: Transfer) -> io::Result<()> {
    fs::create_dir_all(destination.with_file_name(""))?;
    let original = source.symlink_metadata()?;
    if how == Transfer::Move {
        return retry::while_held(|| fs::rename(source, destination));
    }
    if original.is_dir() {
        return fs::create_dir_all(destination);
    }
    if how == Transfer::Share && fs::hard_link(source, destination).is_ok() {
        return Ok(());
    }
    if original.is_symlink() {
        return os::copy_link(source, destination);
    }
    // A socket or a pipe holds no data.
    if original.is_file() { copy_file(source, &original, destination) } else { Ok(()) }
}

/// The copy appears by a rename, since half of one must not pass for a file that was changed later than the original.
fn copy_file(source: &Path, original: &Metadata, destination: &Path) -> io::Result<()> {
    let draft = destination.with_file_name(".rpack-copy");
    let mut copy = File::create(&draft)?;
    io::copy(&mut File::open(source)?, &mut copy)?;
    copy.set_modified(original.modified()?)?;
    copy.set_permissions(original.permissions())?;
    drop(copy);
    retry::while_held(|| fs::rename(&draft, destination))
}
