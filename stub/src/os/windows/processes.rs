//! Starts detached processes, and waits for other processes.

use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Duration;
use std::{env, io};

use rpack_contract::os::wide;
use windows_sys::Win32::Foundation::{CloseHandle, FALSE, WAIT_TIMEOUT};
use windows_sys::Win32::System::Threading as threading;

use super::c_runtime::change_env;

/// Starts `program` with one more variable, and with no console and no handle of ours, which `Command` cannot promise.
pub fn spawn_detached(program: &Path, variable: &str, value: &str) -> io::Result<()> {
    let undo = change_env(vec![(variable.to_owned(), Some(value.into()))]);
    let result = create_detached_process(program);
    change_env(undo);
    result
}

fn create_detached_process(program: &Path) -> io::Result<()> {
    let program = wide(program);
    let working_dir = wide(env::temp_dir());
    let inherit_handles = FALSE;
    let flags = threading::DETACHED_PROCESS | threading::CREATE_NEW_PROCESS_GROUP;
    let startup = threading::STARTUPINFOW {
        cb: size_of::<threading::STARTUPINFOW>() as u32,
        dwFlags: threading::STARTF_FORCEOFFFEEDBACK,
        ..Default::default()
    };
    let mut child = threading::PROCESS_INFORMATION::default();
    // SAFETY: both paths are terminated. The command line, the attributes and the environment may be null.
    let is_started = unsafe {
        threading::CreateProcessW(
            program.as_ptr(),
            null_mut(),
            null(),
            null(),
            inherit_handles,
            flags,
            null(),
            working_dir.as_ptr(),
            &startup,
            &mut child,
        ) != 0
    };
    if !is_started {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the call has opened both handles for us, and they are not used again.
    unsafe {
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    Ok(())
}

/// A process that [`spawn_detached`] started has inherited no handle.
pub fn let_go_of_inheritance() {}

/// An ended process leaves nothing to collect here.
pub fn orphans_are_collected() -> bool {
    true
}

pub fn take_lowest_priority() {
    // SAFETY: the current process's handle is always valid.
    unsafe { threading::SetPriorityClass(threading::GetCurrentProcess(), threading::IDLE_PRIORITY_CLASS) };
}

/// When memory runs out, Windows refuses more rather than ends a program.
pub fn volunteer_to_be_killed() {}

/// Whether Windows Installer is installing, upgrading or removing anything. It holds a mutex meanwhile.
pub fn is_installer_running() -> bool {
    let name = wide(r"Global\_MSIExecute");
    // SAFETY: the name is terminated.
    let mutex = unsafe { threading::OpenMutexW(threading::SYNCHRONIZATION_SYNCHRONIZE, FALSE, name.as_ptr()) };
    if mutex.is_null() {
        // A mutex that this user may not open exists all the same.
        return io::Error::last_os_error().kind() == io::ErrorKind::PermissionDenied;
    }
    // SAFETY: the handle is open, and is not used again.
    unsafe { CloseHandle(mutex) };
    true
}

/// Returns whether the process, which need not be a child, ended in time.
pub fn wait_for_exit(process: u32, limit: Duration) -> bool {
    // SAFETY: the handle is checked for null, and is closed after its last use.
    unsafe {
        let handle = threading::OpenProcess(threading::PROCESS_SYNCHRONIZE, FALSE, process);
        if handle.is_null() {
            return true;
        }
        let has_ended = threading::WaitForSingleObject(handle, limit.as_millis() as u32) != WAIT_TIMEOUT;
        CloseHandle(handle);
        has_ended
    }
}
