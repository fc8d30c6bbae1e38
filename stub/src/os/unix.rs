//! What Linux and macOS share.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use libloading::Library;
use libloading::os::unix::{self as loader, RTLD_GLOBAL, RTLD_LAZY, RTLD_NOW};

use super::{Argument, EnvChanges, JavaText, bytes, c_text, change_env};

pub(super) const LINE_END: &[u8] = b"\n";

pub fn arguments() -> Vec<Argument> {
    std::env::args_os().skip(1).map(|text| Argument { text, wildcard: false }).collect()
}

pub fn java_text(text: &OsStr) -> JavaText {
    JavaText::Platform(bytes(text))
}

pub(super) fn set_env(name: &str, value: Option<&OsStr>) {
    // SAFETY: the launcher changes variables before the JVM has threads, and once more as soon as
    // it is made, to undo that. No app code runs by then, and the JVM's own threads are idle.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value),
            None => std::env::remove_var(name),
        }
    }
}

/// With `bind_now`, as the JVM's library needs.
pub fn load_library(path: &Path, bind_now: bool) -> Result<Library, libloading::Error> {
    let flags = if bind_now { RTLD_NOW } else { RTLD_LAZY } | RTLD_GLOBAL;
    // SAFETY: these are the runtime's and the system's own libraries, loaded as `java` loads them.
    unsafe { loader::Library::open(Some(path), flags) }.map(Library::from)
}

/// With its links resolved.
pub fn real_path(path: PathBuf) -> PathBuf {
    fs::canonicalize(&path).unwrap_or(path)
}

/// Only Windows has code pages. Here the JVM takes any bytes.
pub fn code_page() -> Option<u32> {
    None
}

pub fn fits_code_page(_: &OsStr) -> bool {
    true
}

/// Under `ulimit -f`, a write past the limit fails in `work` instead of ending the process.
pub fn surviving_file_size_limit<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: no handler is installed yet, so the caller's choice is only "default" or "ignore".
    let callers_choice = unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let result = work();
    // SAFETY: this puts that choice back.
    unsafe { libc::signal(libc::SIGXFSZ, callers_choice) };
    result
}

/// The bytes that one new file in `folder` can have, by its disk and by `ulimit -f`.
#[allow(clippy::useless_conversion, reason = "the fields' types differ between systems")]
pub fn room_for_files(folder: &Path) -> Option<u64> {
    // SAFETY: the path is a C string, and both structs are plain numbers that the calls fill in.
    unsafe {
        let (mut disk, mut limit): (libc::statvfs, libc::rlimit) = std::mem::zeroed();
        if libc::statvfs(c_text(&bytes(folder)).as_ptr(), &mut disk) != 0
            || libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) != 0
        {
            return None;
        }
        Some(u64::from(disk.f_bavail).saturating_mul(disk.f_frsize).min(limit.rlim_cur))
    }
}

pub fn after_loading_libjvm(_libraries: &Path, _needs_jawt: bool) {}

pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(fs::read_link(link)?, copy)
}

fn user_id() -> u32 {
    // SAFETY: geteuid has no preconditions.
    unsafe { libc::geteuid() }
}

pub fn user_temp_dir() -> PathBuf {
    std::env::temp_dir().join(format!("rpack-{}", user_id()))
}

/// Returns the folder's real path, once sure that nobody else can write it or swap it for another.
pub fn make_private_dir(path: &Path) -> io::Result<PathBuf> {
    let user = user_id();
    let require = |folder: &Path, is_private: &dyn Fn(&fs::Metadata) -> bool| match is_private(&fs::metadata(folder)?) {
        true => Ok(()),
        false => Err(io::Error::other(format!("other users can write to {}", folder.display()))),
    };
    let is_safe_parent = |folder: &fs::Metadata| {
        // Many systems give each user a group of their own, with the user's number.
        let others_may_write = folder.mode() & if folder.gid() == user { 0o002 } else { 0o022 } != 0;
        let sticky = folder.mode() & 0o1000 != 0;
        [0, user].contains(&folder.uid()) && (sticky || !others_may_write)
    };
    let require_safe_parents = |real: &Path| real.ancestors().try_for_each(|folder| require(folder, &is_safe_parent));

    let real = match fs::canonicalize(path) {
        Ok(real) => real,
        Err(error) => {
            // Look first, or root would leave folders of its own in the home that `sudo` kept.
            require_safe_parents(&path.ancestors().find_map(|folder| fs::canonicalize(folder).ok()).ok_or(error)?)?;
            DirBuilder::new().recursive(true).mode(0o700).create(path)?;
            fs::canonicalize(path)?
        }
    };
    require_safe_parents(&real)?;
    require(&real, &|folder| folder.uid() == user && folder.mode() & 0o022 == 0)?;
    Ok(real)
}

/// Differs after any change to the file: unlike the modification time, nobody can set ctime back.
pub fn file_stamp(path: &Path) -> io::Result<[u64; 5]> {
    let file = fs::metadata(path)?;
    Ok([file.size(), file.ino(), file.mtime() as u64, file.ctime() as u64, file.ctime_nsec() as u64])
}

pub fn make_executable(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o755))
}

/// Starts `program` as nobody's child, with no terminal and no stream of ours.
pub fn spawn_detached(program: &Path, variable: &str, value: &str) -> io::Result<()> {
    let mut command = Command::new(program);
    command.env(variable, value).current_dir("/").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: setsid, fork and _exit may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            if libc::fork() != 0 {
                libc::_exit(0);
            }
            Ok(())
        });
    }
    // The wait fails if the caller ignores SIGCHLD, and then there is nothing to reap.
    let _ = command.spawn()?.wait();
    Ok(())
}

/// So that no caller who waits for a pipe to close waits for this process too.
pub fn let_go_of_inherited_files() {
    let names = fs::read_dir("/dev/fd").or_else(|_| fs::read_dir("/proc/self/fd")).into_iter().flatten().flatten();
    let open: Vec<i32> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: this runs first in a new process, so no Rust value owns any of these descriptors.
    unsafe {
        for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
            libc::close(descriptor);
        }
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
    }
}

pub fn take_lowest_priority() {
    // SAFETY: setpriority has no preconditions.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, 19) };
    super::volunteer_to_be_killed();
}

/// An open file is in no installer's way here.
pub fn is_installer_running() -> bool {
    false
}

/// Whether a window comes to the front is for the window manager to say.
pub fn let_others_come_to_front() {}

/// Returns whether the process, which need not be a child, ended in time.
pub fn wait_for_exit(process: u32, limit: Duration) -> bool {
    let started = Instant::now();
    // SAFETY: signal 0 only asks whether the process exists.
    while unsafe { libc::kill(process as libc::pid_t, 0) } == 0 {
        if started.elapsed() > limit {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    true
}

/// Becomes `program`, which keeps `in_use` open. Returns only on failure.
pub fn run_in_place(program: &Path, variables: EnvChanges, in_use: Option<&File>) -> io::Result<i32> {
    let args: Vec<_> = std::env::args_os().map(|arg| c_text(&bytes(arg))).collect();
    let pointers: Vec<_> = args.iter().map(|arg| arg.as_ptr()).chain([std::ptr::null()]).collect();
    change_env(variables);
    // SAFETY: the descriptor is open; the strings outlive the call and their list ends in null.
    // `Command::exec` is not used because it would reset the caller's choice for SIGPIPE.
    unsafe {
        if let Some(in_use) = in_use {
            libc::fcntl(in_use.as_raw_fd(), libc::F_SETFD, 0);
        }
        libc::execv(c_text(&bytes(program)).as_ptr(), pointers.as_ptr());
    }
    Err(io::Error::last_os_error())
}

/// No process stands in for another here.
pub fn end_with_stand_in() {}

/// Wakes a process when another has put a file into a folder.
pub struct Doorbell(File);

impl Doorbell {
    pub fn install(folder: &Path) -> io::Result<Self> {
        let path = folder.join("doorbell");
        // SAFETY: the path is a C string. If the pipe exists already, the open below takes it.
        unsafe { libc::mkfifo(c_text(&bytes(&path)).as_ptr(), 0o600) };
        // Holding the writing end too keeps reads blocking between callers.
        OpenOptions::new().read(true).write(true).open(path).map(Self)
    }

    pub fn wait(&mut self) -> io::Result<()> {
        self.0.read_exact(&mut [0])
    }

    pub fn ring(folder: &Path) {
        let pipe =
            OpenOptions::new().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(folder.join("doorbell"));
        let _ = pipe.and_then(|mut pipe| pipe.write_all(&[1]));
    }
}

/// Only Windows has programs with nowhere to print.
pub fn is_windowed() -> bool {
    false
}

pub fn send_c_output_to(_: &Path) {}

pub fn show_dialog(_title: &str, _text: &str) {}
