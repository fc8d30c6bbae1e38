//! The cache folder of one launcher of one installed app, under one set of options.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::is_unchanged;
use crate::digest::{self, Digest};
use crate::home::App;
use crate::record::Record;
use crate::{dirs, os, retry};

pub const KIND: &str = "startup-v1";
/// How many kinds of command line are each recorded at first sight.
const MOST_USAGES: usize = 16;

pub struct Slot {
    pub folder: PathBuf,
}

/// Only a builder that holds the slot's lock writes this.
#[derive(Default)]
pub struct State {
    /// The launcher's settings file. When it is gone, so is the app.
    pub owner: String,
    /// The fingerprint of the files that the class list and the archive belong to.
    pub inputs: String,
    /// Its name is its digest.
    pub archive: Option<String>,
    pub archived_lines: usize,
    pub usages: Vec<String>,
    pub failures: u32,
    pub retry_at: u64,
}

impl State {
    pub fn wants_recording(&self, has_archive: bool, usage: &str, launches: u64) -> bool {
        let is_new_usage = self.usages.len() < MOST_USAGES && !self.usages.iter().any(|known| known == usage);
        // The same arguments may do other work on another day.
        let is_due = matches!(launches, 8 | 32 | 128) || launches.is_multiple_of(512);
        self.retry_at <= now() && (!has_archive || is_new_usage || is_due)
    }
}

pub fn now() -> u64 {
    seconds(SystemTime::now())
}

pub fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// The files that an archive is made from.
pub fn inputs(app: &App, libjvm: &Path, runtime: &Path) -> Vec<PathBuf> {
    let jars = app.settings.code.iter().map(|jar| app.path(jar));
    jars.chain([libjvm.to_owned(), runtime.join("lib").join("modules")]).collect()
}

/// Contents and, since the JVM drops an archive over them, modification times.
pub fn fingerprint(inputs: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    for input in inputs {
        digest.add(fs::metadata(input).and_then(|file| file.modified()).map_or(0, seconds).to_le_bytes());
    }
    digest.add(digest::of_files(inputs)).hex()
}

impl Slot {
    pub fn of(app: &App, archive_options: &[String]) -> io::Result<Self> {
        let mut key = Digest::default();
        key.add(os::bytes(&app.home)).add(app.index.to_le_bytes()).add(archive_options.join("\0"));
        let folder = dirs::private(KIND, &format!("{}-{}", app.settings.identifier, key.short_hex()))?;
        // In the JVM's options these separate archives, begin a pattern and end a file name.
        let is_special = |&byte: &u8| byte == os::PATH_SEPARATOR || byte == b'%' || byte == b'"';
        if os::bytes(&folder).iter().any(is_special) || !os::fits_code_page(folder.as_os_str()) {
            return Err(io::Error::other(format!("the JVM cannot use the path {}", folder.display())));
        }
        Ok(Self { folder })
    }

    pub fn state(&self) -> State {
        let text = fs::read_to_string(self.folder.join("state")).unwrap_or_default();
        let record = Record::parse(&text).unwrap_or_default();
        State {
            owner: record.optional("owner").unwrap_or_default(),
            inputs: record.optional("inputs").unwrap_or_default(),
            archive: record.optional("archive"),
            archived_lines: record.optional("archived-lines").unwrap_or(0),
            usages: record.all("usage"),
            failures: record.optional("failures").unwrap_or(0),
            retry_at: record.optional("retry-at").unwrap_or(0),
        }
    }

    pub fn save(&self, state: &State) -> io::Result<()> {
        let mut record = Record::default();
        record
            .put("owner", &state.owner)
            .put("inputs", &state.inputs)
            .put_all("archive", &state.archive)
            .put("archived-lines", state.archived_lines)
            .put_all("usage", state.usages.iter().take(MOST_USAGES))
            .put("failures", state.failures)
            .put("retry-at", state.retry_at);
        self.replace("state", record.to_string().as_bytes())
    }

    pub fn replace(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let draft = self.folder.join(format!("{name}.draft"));
        fs::write(&draft, contents)?;
        retry::while_held(|| fs::rename(&draft, self.folder.join(name)))
    }

    pub fn archive_path(&self, digest: &str) -> PathBuf {
        self.folder.join(digest).with_extension("jsa")
    }

    /// The archive, if neither it nor what it was made from has changed. Otherwise it is removed.
    pub fn intact_archive(&self, state: &State, inputs: &[PathBuf]) -> Option<PathBuf> {
        let archive_digest = state.archive.as_ref()?;
        let archive = Some(self.archive_path(archive_digest)).filter(|archive| archive.exists())?;
        let files = [inputs, std::slice::from_ref(&archive)].concat();
        let contents = || fingerprint(inputs) + &digest::of_file(&archive).unwrap_or_default();
        if is_unchanged(&files, &(state.inputs.clone() + archive_digest), Some(&self.folder.join("checked")), contents)
        {
            return Some(archive);
        }
        let _ = fs::remove_file(archive);
        None
    }

    pub fn launches_path(&self) -> PathBuf {
        self.folder.join("launches")
    }

    /// One appended byte a launch needs no lock, and leaves the time of last use on the file.
    pub fn count_launch(&self) -> u64 {
        let count = || {
            let mut file = OpenOptions::new().create(true).append(true).open(self.launches_path())?;
            file.write_all(b".")?;
            let launches = file.metadata()?.len();
            if launches > 4096 {
                fs::write(self.launches_path(), [b'.'; 513])?;
            }
            io::Result::Ok(launches)
        };
        count().unwrap_or(1)
    }

    /// Whoever builds in the slot or removes it holds this file's lock.
    pub fn lock_file(&self) -> io::Result<File> {
        File::create(self.folder.join("lock"))
    }

    pub fn files(&self, extension: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
    }
}

/// Seconds since the file was last written.
pub fn age(path: &Path) -> Option<u64> {
    Some(now().saturating_sub(seconds(fs::metadata(path).ok()?.modified().ok()?)))
}
