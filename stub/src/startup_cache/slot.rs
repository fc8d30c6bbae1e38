//! A *slot* is the cache folder of one launcher of one installed app, under one set of options.
//!
//! The `java` command has a slot for each class path that it makes an archive for.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use rpack_contract::cache::{folders, slots};
use rpack_contract::class_archive::fit::Fit;
use rpack_contract::digest::{self, Digest};
use rpack_contract::retry;

use super::state::{LAUNCHES_PER_RECORDING, State};
use super::{clock, inputs};
use crate::os;
use crate::plan::App;
use crate::support::dirs;

pub const ARCHIVE_EXTENSION: &str = "jsa";
pub const DRAFT_EXTENSION: &str = "draft";
const STATE_FILE: &str = "state";
/// This file's length is the number of launches, and its modification time is that of the last one.
const LAUNCHES_FILE: &str = "launches";
const MOST_COUNTED_LAUNCHES: u64 = 8 * LAUNCHES_PER_RECORDING;
/// In the JVM's options these separate archives, begin a pattern and end a file name.
const SPECIAL_IN_OPTIONS: [u8; 3] = [os::PATH_SEPARATOR, b'%', b'"'];

pub struct Slot {
    /// Its name is `<identifier>-<key>`.
    pub folder: PathBuf,
}

impl Slot {
    /// Makes the folder if it is missing.
    pub fn open(app: &App, fit: &Fit) -> io::Result<Self> {
        let mut key = Digest::default();
        key.add(os::bytes(&app.home))
            .add(app.launcher_index.to_le_bytes())
            .add(fit.kind.name())
            .add(fit.options.join("\0"));
        if app.is_java_command() {
            key.add(app.settings.class_path.join("\0"));
        }
        let folder = dirs::in_cache(folders::STARTUP, &format!("{}-{}", app.settings.identifier, key.short_hex()))?;
        let has_special_byte = os::bytes(&folder).iter().any(|byte| SPECIAL_IN_OPTIONS.contains(byte));
        if has_special_byte || !os::fits_code_page(folder.as_os_str()) {
            return Err(io::Error::other(format!("the JVM cannot use the path {}", folder.display())));
        }
        Ok(Self { folder })
    }

    /// The identifier of the app that the slot belongs to.
    pub fn identifier(&self) -> String {
        let name = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let (identifier, _key) = name.rsplit_once('-').unwrap_or_default();
        identifier.to_owned()
    }

    pub fn state(&self) -> State {
        State::parse(&fs::read_to_string(self.folder.join(STATE_FILE)).unwrap_or_default())
    }

    pub fn save(&self, state: &State) -> io::Result<()> {
        self.replace_file(STATE_FILE, state.to_text().as_bytes())
    }

    /// The file appears by a rename, so that no launch reads half of it.
    pub fn replace_file(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let draft = self.folder.join(format!("{name}.{DRAFT_EXTENSION}"));
        fs::write(&draft, contents)?;
        retry::while_held(|| fs::rename(&draft, self.folder.join(name)))
    }

    pub fn archive_path(&self, digest: &str) -> PathBuf {
        self.folder.join(digest).with_extension(ARCHIVE_EXTENSION)
    }

    pub fn scratch_folder(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    /// Returns the archive, if neither it nor what it was made from has changed. Otherwise this removes it.
    pub fn intact_archive(&self, state: &State, inputs: &[PathBuf]) -> Option<PathBuf> {
        let archive_digest = state.archive_digest.as_ref()?;
        let archive = self.archive_path(archive_digest);
        if !archive.exists() {
            return None;
        }
        let mut files = inputs.to_vec();
        files.push(archive.clone());
        let expected = state.fingerprint.clone() + archive_digest;
        let read_digest = || inputs::fingerprint(inputs) + &digest::of_file(&archive).unwrap_or_default();
        if inputs::is_unchanged(&files, &expected, Some(&self.folder), read_digest) {
            return Some(archive);
        }
        let _ = fs::remove_file(archive);
        None
    }

    /// Returns how many launches there have been, with this one.
    pub fn count_launch(&self) -> u64 {
        self.try_to_count_launch().unwrap_or(1)
    }

    /// Appending one byte needs no lock.
    fn try_to_count_launch(&self) -> io::Result<u64> {
        let path = self.folder.join(LAUNCHES_FILE);
        let mut file = File::options().create(true).append(true).open(&path)?;
        file.write_all(b".")?;
        let launches = file.metadata()?.len();
        if launches > MOST_COUNTED_LAUNCHES {
            // The count goes back by whole periods, so recordings stay as far apart as before.
            fs::write(&path, [b'.'; LAUNCHES_PER_RECORDING as usize + 1])?;
        }
        Ok(launches)
    }

    pub fn seconds_since_last_use(&self) -> Option<u64> {
        clock::age(&self.folder.join(LAUNCHES_FILE)).or_else(|| clock::age(&self.folder))
    }

    /// Whoever builds in the slot or removes it holds this file's lock.
    pub fn open_lock_file(&self) -> io::Result<File> {
        slots::open_lock_file(&self.folder)
    }

    pub fn files_with_extension(&self, extension: &str) -> Vec<PathBuf> {
        folders::entries_with_extension(&self.folder, extension)
    }
}
