//! A copy of the app for the builder to work on. On Windows, a JVM that had the app's own files
//! open would block an upgrade or a removal.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::home::App;
use crate::os;

pub struct StandIn {
    /// Relative to the builder's folder, and exactly as long as the real home.
    pub home: PathBuf,
    pub runtime: PathBuf,
    real_home: PathBuf,
}

impl StandIn {
    pub fn make(app: &App, runtime: &Path, folder: &Path) -> io::Result<Self> {
        let length = os::c_text(&os::bytes(&app.home)).as_bytes().len();
        let home = PathBuf::from("rpack~".chars().cycle().take(length).collect::<String>());
        for entry in app.settings.code.iter().chain(&app.settings.class_path) {
            let original = app.path(entry);
            if original.exists() {
                copy(&original, &crate::home::resolve(&folder.join(&home), entry))?;
            }
        }
        let runtime_copy = folder.join("jre");
        copy(runtime, &runtime_copy)?;
        Ok(Self { home, runtime: runtime_copy, real_home: app.home.clone() })
    }

    /// An archive names its jars in plain text, and the JVM checks them by name, size and time.
    pub fn point_at_original(&self, archive: &Path) -> io::Result<()> {
        let lib_in = |home: &Path| os::c_text(&os::bytes(home.join("lib"))).into_bytes();
        let renamed = fs::read(archive)?.replace(lib_in(&self.home), lib_in(&self.real_home));
        fs::write(archive, renamed)
    }
}

/// Unlike `fs::copy`, this never keeps others from deleting or renaming `from`.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        let names = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        return names.iter().try_for_each(|name| copy(&from.join(name), &to.join(name)));
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    let (mut original, mut copy) = (File::open(from)?, File::create(to)?);
    io::copy(&mut io::BufReader::with_capacity(1 << 20, &mut original), &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}
