//! Starts other processes, and waits for them.

use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

const LOWEST_PRIORITY: libc::c_int = 19;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Starts `program` as nobody's child, with no terminal and no stream of ours, and with one more variable.
pub fn spawn_detached(program: &Path, variable: &str, value: &str) -> io::Result<()> {
    let mut command = Command::new(program);
    command.env(variable, value).current_dir("/").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // The child forks once more and ends, so that the program is an orphan from its start.
    // SAFETY: between fork and exec the closure only calls `setsid`, `fork` and `_exit`. It allocates
    // nothing, and the C library has just reset the locks that a second `fork` takes.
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

/// Drops what a detached process has inherited from the launcher's caller.
///
/// A caller that waits for a pipe to close would otherwise wait for this process too. And one that
/// ignores SIGCHLD would keep this process from learning how its own children end.
pub fn let_go_of_inheritance() {
    for descriptor in open_descriptors() {
        // SAFETY: this only reads the flags, and fails if the descriptor is not open.
        let flags = unsafe { libc::fcntl(descriptor, libc::F_GETFD) };
        let is_inherited = flags >= 0 && flags & libc::FD_CLOEXEC == 0;
        if is_inherited && descriptor > libc::STDERR_FILENO {
            // SAFETY: Rust opens every file with close-on-exec, so no value of ours owns this descriptor.
            unsafe { libc::close(descriptor) };
        }
    }
    // SAFETY: the default action runs no code of ours.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

fn open_descriptors() -> Vec<RawFd> {
    let Ok(entries) = fs::read_dir("/dev/fd").or_else(|_| fs::read_dir("/proc/self/fd")) else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub fn take_lowest_priority() {
    const THIS_PROCESS: libc::id_t = 0;
    // SAFETY: `setpriority` has no preconditions.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, THIS_PROCESS, LOWEST_PRIORITY) };
}

/// An open file is in no installer's way here.
pub fn is_installer_running() -> bool {
    false
}

/// Returns whether the process, which need not be a child, ended in time.
pub fn wait_for_exit(process: u32, limit: Duration) -> bool {
    let started = Instant::now();
    while exists(process) {
        if started.elapsed() > limit {
            return false;
        }
        thread::sleep(POLL_INTERVAL);
    }
    true
}

fn exists(process: u32) -> bool {
    // SAFETY: signal 0 is not delivered, and only asks whether the process exists.
    unsafe { libc::kill(process as libc::pid_t, 0) == 0 }
}
