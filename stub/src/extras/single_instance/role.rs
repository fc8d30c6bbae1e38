//! Finds out whether a launch is its app's first, and hands its arguments over if it is not.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;
use std::{env, io, mem, thread};

use rpack_contract::cache::folders;
use rpack_contract::digest::Digest;
use rpack_contract::retry;

use super::inbox::{Inbox, Message};
use crate::os;
use crate::plan::Plan;
use crate::support::dirs;
use crate::support::trace::trace;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub enum Role {
    /// This launch runs the app, and gets the arguments of later ones.
    First(Inbox),
    /// The running app has taken this launch's arguments.
    HandedOver,
    /// This launch runs the app and heeds no other. The app allows that, or there is no usable folder.
    Independent,
}

pub fn claim(plan: &Plan) -> Role {
    if !plan.app.settings.single_instance {
        return Role::Independent;
    }
    os::surviving_file_size_limit(|| try_claim(plan)).unwrap_or_else(|error| {
        trace!("single instance: {error}");
        Role::Independent
    })
}

fn try_claim(plan: &Plan) -> io::Result<Role> {
    let settings = &plan.app.settings;
    let name = format!("{}-{}", settings.identifier, Digest::default().add(&settings.name).short_hex());
    let folder = dirs::in_cache_or_temporary(folders::INSTANCES, &name)?;
    let lock_file = File::create(folder.join("lock"))?;
    if !try_lock(&lock_file)? {
        let message = Message {
            working_dir: env::current_dir().unwrap_or_default().into(),
            args: plan.args.iter().map(|arg| arg.text.clone()).collect(),
        };
        if is_taken(&message.send(&folder)?, &lock_file)? {
            return Ok(Role::HandedOver);
        }
    }
    // The lock lasts as long as this process.
    mem::forget(lock_file);
    Ok(Role::First(Inbox::open(folder)?))
}

/// Waits until the running app takes the message, or ends. If it has not taken it, this process now holds the lock.
fn is_taken(message: &Path, lock_file: &File) -> io::Result<bool> {
    while message.exists() {
        if try_lock(lock_file)? {
            // The app has ended, and may have taken the message as its last act.
            let removal = retry::while_held(|| fs::remove_file(message));
            return Ok(removal.is_err_and(|error| error.kind() == io::ErrorKind::NotFound));
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(true)
}

/// Returns `false` if another process holds the lock.
fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
