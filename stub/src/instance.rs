//! `--single-instance`. The first launch holds a lock; a later one leaves its arguments as a file
//! beside that lock, in a folder that only this user can enter, and waits until they are taken.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io, process, thread};

use crate::digest::Digest;
use crate::os::{self, Doorbell};
use crate::plan::Plan;
use crate::trace::trace;
use crate::{dirs, retry};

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
    if let Some(message) = sent
        && retry::while_held(|| fs::remove_file(&message)).is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    {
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
    os::let_others_come_to_front();
    retry::while_held(|| fs::rename(&draft, &message))?;
    Doorbell::ring(folder);
    Ok(message)
}

impl Inbox {
    /// Waits for the oldest message. Once the app is shutting down, it leaves the message and returns `None`.
    pub fn receive(&mut self, is_shutting_down: impl Fn() -> bool) -> Option<Message> {
        loop {
            let Some(path) = self.oldest_message() else {
                self.doorbell.wait().ok()?;
                continue;
            };
            if is_shutting_down() {
                return None;
            }
            match take(&path) {
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                // Another program has the file open, and will let go of it.
                Err(_) => thread::sleep(Duration::from_millis(50)),
            }
        }
    }

    fn oldest_message(&self) -> Option<PathBuf> {
        let paths = fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
        let messages = paths.filter(|path| path.extension().is_some_and(|extension| extension == MESSAGE_EXTENSION));
        messages.filter(|path| path.is_file()).min()
    }
}

/// Removing the file tells its sender that it has arrived. `None` if that launch has been ended.
fn take(path: &Path) -> io::Result<Option<Message>> {
    let bytes = fs::read(path)?;
    let is_wanted = sender_waits(path);
    fs::remove_file(path)?;
    if !is_wanted {
        return Ok(None);
    }
    let mut fields = bytes.split(|&byte| byte == 0).map(os::text_from_bytes);
    Ok(Some(Message { working_dir: fields.next().unwrap_or_default(), args: fields.collect() }))
}

fn sender_waits(message: &Path) -> bool {
    let sender = message.file_stem().and_then(|stem| stem.to_str()?.rsplit('-').next()?.parse().ok());
    sender.is_some_and(|sender| !os::wait_for_exit(sender, Duration::ZERO))
}
