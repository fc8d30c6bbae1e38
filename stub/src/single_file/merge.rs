//! Brings what an app saved under one version to another. Where two files meet, neither is lost.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::shipped::Shipped;
use crate::retry;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    /// From a folder that is about to be removed.
    Move,
    /// From a version that is running. Both then have the same files open, as two jars in one folder would.
    Share,
    Copy,
}

/// A new folder for files that are in the way.
pub struct SetAside(PathBuf);

impl SetAside {
    pub fn new(folder: &Path) -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        Self(folder.join("set-aside").join(time.to_string()))
    }

    /// Moves `path`, which is from `root`, out of the way.
    pub fn take(&self, root: &Path, path: &Path) -> io::Result<()> {
        let mut place = self.0.join(path);
        while place.symlink_metadata().is_ok() {
            place.as_mut_os_string().push("~");
        }
        transfer(&root.join(path), &place, Transfer::Move)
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

pub fn take_users_files(from: &Shipped, to: &Shipped, how: Transfer, set_aside: &SetAside) -> io::Result<()> {
    for path in from.users_files()? {
        let (source, destination) = (from.root.join(&path), to.root.join(&path));
        // A running app may have removed the file since it was listed.
        let Ok(incoming) = source.symlink_metadata() else { continue };
        if let Ok(present) = destination.symlink_metadata() {
            let is_same_file = incoming.len() == present.len() && incoming.modified()? == present.modified()?;
            if is_same_file || (incoming.is_dir() && present.is_dir()) {
                continue;
            }
            // The new version's own code wins, then what somebody wrote, and of two such files the later.
            let is_default = to.is_unchanged(&path);
            if to.is_program(&path) || (!is_default && present.modified()? >= incoming.modified()?) {
                if how == Transfer::Move {
                    set_aside.take(&from.root, &path)?;
                }
                continue;
            }
            if is_default {
                retry::while_held(|| fs::remove_file(&destination))?;
            } else {
                set_aside.take(&to.root, &path)?;
            }
        }
        set_aside.clear_folders_for(&to.root, &path)?;
        match transfer(&source, &destination, how) {
            // A running app may keep a file to itself. It comes along once that version is idle.
            Err(_) if how == Transfer::Share => {}
            result => result?,
        }
    }
    Ok(())
}

fn transfer(source: &Path, destination: &Path, how: Transfer) -> io::Result<()> {
    fs::create_dir_all(destination.with_file_name(""))?;
    let original = source.symlink_metadata()?;
    match how {
        Transfer::Move => retry::while_held(|| fs::rename(source, destination)),
        _ if original.is_dir() => fs::create_dir_all(destination),
        Transfer::Share if fs::hard_link(source, destination).is_ok() => Ok(()),
        _ if original.is_symlink() => crate::os::copy_link(source, destination),
        // A socket or a pipe holds no data.
        _ if !original.is_file() => Ok(()),
        _ => {
            // Half a copy must not pass for a file that was changed later than the original.
            let draft = destination.with_file_name(".rpack-copy");
            let mut copy = File::create(&draft)?;
            io::copy(&mut File::open(source)?, &mut copy)?;
            copy.set_modified(original.modified()?)?;
            copy.set_permissions(original.permissions())?;
            drop(copy);
            retry::while_held(|| fs::rename(&draft, destination))
        }
    }
}
