//! Makes the fullest archive that the JVM accepts, in a folder that lasts for one build.

use std::path::PathBuf;
use std::{fs, io};

use rpack_contract::class_archive::class_list::ClassList;
use rpack_contract::class_archive::dump::{self, Contents, Dump};
use rpack_contract::class_archive::fit::{Fit, Kind};

use super::{code_source, inputs};
use crate::os;
use crate::plan::{App, Runtime};

/// The JVM that makes an archive peaks at about this much memory, plus [`MEMORY_PER_CLASS`] for each class.
const BASE_MEMORY: u64 = 80 << 20;
const MEMORY_PER_CLASS: u64 = 16 << 10;
/// A build is given up when less memory than this is left for the app.
const RESERVED_MEMORY: u64 = 96 << 20;

pub struct Scratch<'a> {
    pub folder: PathBuf,
    pub app: &'a App,
    pub runtime: &'a Runtime,
    pub inputs: &'a [PathBuf],
    pub fit: &'a Fit,
    /// What [`inputs::metadata_digest`] gave when the build began.
    pub metadata_at_start: &'a str,
}

impl Scratch<'_> {
    /// Returns the path of the new archive.
    pub fn make_archive(&self, mut classes: ClassList) -> io::Result<PathBuf> {
        if has_less_memory_than(BASE_MEMORY + MEMORY_PER_CLASS * classes.line_count() as u64 + RESERVED_MEMORY) {
            return Err(io::Error::other("there is not enough free memory to build an archive"));
        }
        let _ = fs::remove_dir_all(&self.folder);
        fs::create_dir(&self.folder)?;
        let dump = Dump {
            settings: &self.app.settings,
            runtime: &self.runtime.root,
            app_home: &self.app.home,
            fit: self.fit,
            folder: &self.folder,
            must_give_way: &|| self.must_give_way(),
        };

        // The `java` command may run code from anywhere, and then has none of the app's.
        let has_code = !self.app.settings.code.is_empty();
        let may_hold_app = has_code && self.fit.kind != Kind::Jdk && code_source::survives_archiving(self.app);
        if may_hold_app && make_with_app_classes(&dump, &mut classes)? {
            return Ok(dump.archive());
        }
        classes.drop_hints_beyond_jdk();
        if make_with_or_without_hints(&dump, &mut classes, Contents::Jdk)? {
            return Ok(dump.archive());
        }
        Err(io::Error::other("the JVM made no archive"))
    }

    /// On Windows the JVM's open files would block an upgrade, so the build also gives way to one.
    fn must_give_way(&self) -> bool {
        has_less_memory_than(RESERVED_MEMORY)
            || os::is_installer_running()
            || inputs::metadata_digest(self.inputs) != self.metadata_at_start
    }

    /// Returns what the JVM has printed, and removes the folder. On a full disk that makes room for the slot's state.
    pub fn into_log(self) -> Vec<u8> {
        let log = fs::read(self.folder.join(dump::LOG_FILE)).unwrap_or_default();
        let _ = fs::remove_dir_all(&self.folder);
        log
    }
}

/// Returns whether an archive was made.
fn make_with_app_classes(dump: &Dump<'_>, classes: &mut ClassList) -> io::Result<bool> {
    if classes.has_own_loaders() && dump.make(classes, Contents::OwnLoaders)? {
        return Ok(true);
    }
    make_with_or_without_hints(dump, classes, Contents::App)
}

fn make_with_or_without_hints(dump: &Dump<'_>, classes: &mut ClassList, contents: Contents) -> io::Result<bool> {
    if dump.make(classes, contents)? {
        return Ok(true);
    }
    // The JVM stops at a hint that it cannot follow, such as one for a class that it does not find.
    let had_hints = classes.drop_hints();
    Ok(had_hints && dump.make(classes, contents)?)
}

fn has_less_memory_than(bytes: u64) -> bool {
    os::spare_memory().is_some_and(|spare| spare < bytes)
}
