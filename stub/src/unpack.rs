//! Unpacks a single-file app into `<cache>/single-v1/<identifier>/<key>`.
//!
//! Each launch looks for every file and writes those that are missing, each by a rename. So a
//! first run, a run after a kill and a run after files were deleted are all the same case.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, thread};

use crate::failure::Failure;
use crate::home::resolve;
use crate::payload::{Index, PackedFile};
use crate::trace::trace;
use crate::{dirs, os};

const KIND: &str = "single-v1";
/// Tells the unpacked launcher which file the user started. It removes the variable at once.
const OUTER_LAUNCHER: &str = "_RPACK_SINGLE_FILE";

pub fn take_outer_launcher() -> Option<PathBuf> {
    let path = env::var_os(OUTER_LAUNCHER)?;
    os::change_env(vec![(OUTER_LAUNCHER.into(), None)]);
    Some(path.into())
}

/// Where it can, this process becomes the unpacked launcher; else that launcher's path is returned.
pub fn enter(executable: &Path, offset: u64) -> Result<PathBuf, Failure> {
    let read_index = || {
        let mut file = File::open(executable)?;
        file.seek(SeekFrom::Start(offset))?;
        io::Result::Ok((Index::read(&mut file)?, file.stream_position()?))
    };
    let (index, start) = read_index().map_err(|error| Failure::unreadable(executable, error).of_damaged_app())?;
    let versions = dirs::private_or_temporary(KIND, &index.identifier)
        .map_err(|error| Failure::new(format!("found no private folder to unpack the app into: {error}")))?;
    let root = versions.join(&index.key);
    let launcher = resolve(&root, &index.launcher);

    let unpack_and_enter = || {
        let in_use = hold_in_use(&root)?;
        if index.files.iter().any(|file| is_missing(&root, file)) {
            trace!("unpacking into {}", root.display());
            let writing = lock_file(&versions.join("writing"))?;
            writing.lock()?;
            remove_idle_versions(&versions, &index.key);
            write_missing(executable, start, &index, &root)?;
        } else if fs::read_dir(&versions)?.count() > 3 {
            remove_idle_versions(&versions, &index.key);
        }
        os::become_program(&launcher, OUTER_LAUNCHER, executable, &in_use)?;
        std::mem::forget(in_use);
        io::Result::Ok(())
    };
    unpack_and_enter().map_err(|error| {
        let (from, into) = (executable.display(), root.display());
        Failure::new(format!(
            "cannot unpack and run {from} in {into}: {error}\n\
             That folder needs free space and must allow programs. If it does, get this file again."
        ))
    })?;
    Ok(launcher)
}

fn lock_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)
}

fn in_use_path(root: &Path) -> PathBuf {
    root.with_extension("in-use")
}

fn hold_in_use(root: &Path) -> io::Result<File> {
    loop {
        let file = lock_file(&in_use_path(root))?;
        file.lock_shared()?;
        // Whoever held the lock before may have removed this version, and its lock file too.
        if in_use_path(root).exists() {
            return Ok(file);
        }
    }
}

fn is_missing(root: &Path, file: &PackedFile) -> bool {
    // The options file is the user's to edit.
    let size_is_free = file.path.ends_with('/') || file.path.ends_with(".vmoptions");
    !fs::metadata(resolve(root, &file.path)).is_ok_and(|found| size_is_free || found.len() == file.size)
}

/// Of every app that is unpacked in rpack's cache folder.
pub fn remove_idle_single_file_apps(cache: &Path) {
    for app in fs::read_dir(cache.join(KIND)).into_iter().flatten().flatten() {
        remove_idle_versions(&app.path(), "");
    }
}

fn remove_idle_versions(versions: &Path, own_key: &str) {
    for entry in fs::read_dir(versions).into_iter().flatten().flatten() {
        let root = entry.path();
        if root.is_dir()
            && entry.file_name() != own_key
            && let Ok(in_use) = lock_file(&in_use_path(&root))
            && in_use.try_lock().is_ok()
            && fs::remove_dir_all(&root).is_ok()
        {
            let _ = fs::remove_file(in_use_path(&root));
        }
    }
}

fn write_missing(executable: &Path, start: u64, index: &Index, root: &Path) -> io::Result<()> {
    let offsets = index
        .files
        .iter()
        .scan(start, |next, file| Some(std::mem::replace(next, next.saturating_add(file.packed_size))));
    let mut missing: Vec<_> = index.files.iter().zip(offsets).filter(|(file, _)| is_missing(root, file)).collect();
    missing.sort_unstable_by_key(|(file, _)| file.size);
    let queue = Mutex::new(missing);
    let work = |worker: usize| {
        let (mut source, draft) = (File::open(executable)?, root.join(format!("draft-{worker}")));
        while let Some((file, offset)) = queue.lock().ok().and_then(|mut queue| queue.pop()) {
            source.seek(SeekFrom::Start(offset))?;
            write_file(file, (&source).take(file.packed_size), &draft, &resolve(root, &file.path))?;
        }
        Ok(())
    };
    fs::create_dir_all(root)?;
    thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..4).flat_map(|worker| thread::Builder::new().spawn_scoped(scope, move || work(worker))).collect();
        helpers.into_iter().fold(work(0), |result, helper| result.and(helper.join().unwrap_or(Ok(()))))
    })
}

fn write_file(file: &PackedFile, frames: impl Read, draft: &Path, destination: &Path) -> io::Result<()> {
    if file.path.ends_with('/') {
        return fs::create_dir_all(destination);
    }
    let mut output = BufWriter::with_capacity(1 << 20, File::create(draft)?);
    if io::copy(&mut zstd::Decoder::new(frames)?, &mut output)? != file.size {
        return Err(io::Error::other(format!("{} is damaged in it", file.path)));
    }
    output.flush()?;
    if file.executable {
        os::make_executable(output.get_ref())?;
    }
    drop(output);
    destination.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::rename(draft, destination)
}
