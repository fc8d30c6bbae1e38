//! `--single-instance`. The first launch holds a lock; a later one leaves its arguments as a file
//! beside that lock, in a folder that only this user can enter, and waits until they are taken.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io, process, thread};

use crate::digest::Digest;
use crate::dirs;
use crate::os::{self, Doorbell};
use crate::plan::Plan;
use crate::trace::trace;

const MESSAGE_EXTENSION: &str = "message";

pub enum Role {
    First(Inbox),
    HandedOver,
    /// There is no usable folder, and the app starts all the same.
    Alone,
}

pub struct Message {
    pub working_dir: OsString,
    pub args: Vec<OsString>,
}

pub struct Inbox {
    folder: PathBuf,
    doorbell: Doorbell,
}

pub fn claim(plan: &Plan) -> Role {
    try_claim(plan).inspect_err(|error| trace!("single instance: {error}")).unwrap_or(Role::Alone)
}

fn try_claim(plan: &Plan) -> io::Result<Role> {
    let settings = &plan.app.settings;
    let name = format!("{}-{}", settings.identifier, Digest::default().add(&settings.name).short_hex());
    let folder = dirs::private_or_temporary("instances-v1", &name)?;
    let lock = File::create(folder.join("lock"))?;
    let mut sent: Option<PathBuf> = None;
    loop {
        if sent.as_ref().is_some_and(|message| !message.exists()) {
            return Ok(Role::HandedOver);
        }
        match lock.try_lock() {
            Ok(()) => break,
            Err(fs::TryLockError::WouldBlock) if sent.is_none() => sent = Some(send(&folder, plan)?),
            Err(fs::TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(5)),
            Err(fs::TryLockError::Error(error)) => return Err(error),
        }
    }
    // The running app ended, and may have taken the message as its last act.
    if sent.is_some_and(|message| fs::remove_file(message).is_err()) {
        return Ok(Role::HandedOver);
    }
    std::mem::forget(lock);
    Ok(Role::First(Inbox { doorbell: Doorbell::install(&folder)?, folder }))
}

fn send(folder: &Path, plan: &Plan) -> io::Result<PathBuf> {
    let working_dir = env::current_dir().unwrap_or_default();
    let fields = [os::bytes(working_dir)].into_iter().chain(plan.args.iter().map(|arg| os::bytes(&arg.text)));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let draft = folder.join(format!("{now}-{}", process::id()));
    let message = draft.with_extension(MESSAGE_EXTENSION);
    fs::write(&draft, bstr::join("\0", fields))?;
    fs::rename(&draft, &message)?;
    Doorbell::ring(folder);
    Ok(message)
}

impl Inbox {
    /// Waits for the oldest message.
    pub fn receive(&mut self) -> Option<Message> {
        loop {
            let paths = fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
            match paths.filter(|path| path.extension().is_some_and(|extension| extension == MESSAGE_EXTENSION)).min() {
                None => self.doorbell.wait().ok()?,
                Some(path) => {
                    // What a launch that was ended left behind is no longer wanted.
                    let bytes = fs::read(&path).ok().filter(|_| sender_waits(&path));
                    fs::remove_file(&path).ok()?;
                    let Some(bytes) = bytes else { continue };
                    let mut fields = bytes.split(|&byte| byte == 0).map(os::text_from_bytes);
                    return Some(Message { working_dir: fields.next()?, args: fields.collect() });
                }
            }
        }
    }
}

fn sender_waits(message: &Path) -> bool {
    let sender = message.file_stem().and_then(|stem| stem.to_str()?.rsplit('-').next()?.parse().ok());
    sender.is_some_and(|sender| !os::wait_for_exit(sender, Duration::ZERO))
}
