//! The files in which later launches leave their arguments for the running app.
//!
//! Each is named `<time>-<sender's process id>.message`. It holds the working directory and then the
//! arguments, with a NUL between them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, process, thread};

use rpack_contract::cache::folders::entries_with_extension;
use rpack_contract::retry;

use crate::os::{self, Doorbell};

const MESSAGE_EXTENSION: &str = "message";
const FIELD_SEPARATOR: u8 = 0;
const PAUSE_BEFORE_RETRY: Duration = Duration::from_millis(50);

pub struct Message {
    pub working_dir: OsString,
    pub args: Vec<OsString>,
}

impl Message {
    /// Returns the message's file, which is gone once the message has arrived.
    pub fn send(&self, folder: &Path) -> io::Result<PathBuf> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let draft = folder.join(format!("{now}-{}", process::id()));
        let path = draft.with_extension(MESSAGE_EXTENSION);
        fs::write(&draft, self.to_bytes())?;
        os::let_others_come_to_front();
        retry::while_held(|| fs::rename(&draft, &path))?;
        Doorbell::ring(folder);
        Ok(path)
    }

    fn to_bytes(&self) -> Vec<u8> {
        let fields = [&self.working_dir].into_iter().chain(&self.args);
        bstr::join([FIELD_SEPARATOR], fields.map(os::bytes))
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        let mut fields = bytes.split(|&byte| byte == FIELD_SEPARATOR).map(os::text_from_bytes);
        Self { working_dir: fields.next().unwrap_or_default(), args: fields.collect() }
    }
}

pub struct Inbox {
    folder: PathBuf,
    doorbell: Doorbell,
}

impl Inbox {
    pub(super) fn open(folder: PathBuf) -> io::Result<Self> {
        Ok(Self { doorbell: Doorbell::install(&folder)?, folder })
    }

    /// Waits for the oldest message. Once the app is shutting down, this leaves the message and returns `None`.
    pub(super) fn receive(&mut self, is_shutting_down: impl Fn() -> bool) -> Option<Message> {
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
                Err(_) => thread::sleep(PAUSE_BEFORE_RETRY),
            }
        }
    }

    fn oldest_message(&self) -> Option<PathBuf> {
        entries_with_extension(&self.folder, MESSAGE_EXTENSION).into_iter().filter(|path| path.is_file()).min()
    }
}

/// Removes the file, which tells its sender that it has arrived. Returns `None` if that launch has been ended.
fn take(path: &Path) -> io::Result<Option<Message>> {
    let bytes = fs::read(path)?;
    let sender_waits = sender_of(path).is_some_and(|sender| !os::wait_for_exit(sender, Duration::ZERO));
    fs::remove_file(path)?;
    if sender_waits { Ok(Some(Message::from_bytes(&bytes))) } else { Ok(None) }
}

fn sender_of(message: &Path) -> Option<u32> {
    message.file_stem()?.to_str()?.rsplit('-').next()?.parse().ok()
}
