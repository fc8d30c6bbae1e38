//! No process can become another on Windows, so the first starts the second and stands in for it.

use std::fs::File;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Duration;
use std::{env, io, process, thread};

use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Threading as processes;

use super::desktop::{end_busy_cursor, let_others_come_to_front};
use super::{command_line, is_windowed, wait_for_exit, wide};
use crate::os::{EnvChanges, change_env};

/// Holds the id of the process that stands in.
const STAND_IN: &str = "_RPACK_STAND_IN";
/// The level of the processes that Windows ends last, so that the child can run its hooks first.
const LAST_AT_LOG_OFF: u32 = 0x100;

/// Runs `program` with this process's command line and streams, and returns its exit status.
/// The caller keeps `_in_use` open until then.
pub fn run_in_place(program: &Path, variables: EnvChanges, _in_use: Option<&File>) -> io::Result<i32> {
    change_env(variables);
    change_env(vec![(STAND_IN.to_owned(), Some(process::id().to_string().into()))]);
    let path = wide(program);
    let mut line: Vec<u16> = command_line().iter().copied().chain([0]).collect();
    // The twin is a console program, and must not get a console where its user expects none.
    let flags = processes::CREATE_SUSPENDED | if is_windowed() { processes::DETACHED_PROCESS } else { 0 };
    let mut startup = processes::STARTUPINFOW::default();
    let mut child = processes::PROCESS_INFORMATION::default();
    let mut status = 1;
    // SAFETY: every pointer is to a live value or is an allowed null. The handles stay open until
    // this process ends, which is next.
    unsafe {
        processes::GetStartupInfoW(&mut startup);
        startup.lpReserved = null_mut();
        pass_on_streams(&mut startup);
        let (path, line) = (path.as_ptr(), line.as_mut_ptr());
        if processes::CreateProcessW(path, line, null(), null(), 1, flags, null(), null(), &startup, &mut child) == 0 {
            return Err(io::Error::last_os_error());
        }
        processes::SetProcessShutdownParameters(LAST_AT_LOG_OFF, 0);
        SetConsoleCtrlHandler(Some(leave_to_child), 1);
        processes::ResumeThread(child.hThread);
        if is_windowed() {
            let_others_come_to_front();
            end_busy_cursor();
        }
        processes::WaitForSingleObject(child.hProcess, processes::INFINITE);
        processes::GetExitCodeProcess(child.hProcess, &mut status);
    }
    Ok(status as i32)
}

/// A child with no console gets no stream by itself. A shell that passes none uses these fields for other things.
fn pass_on_streams(startup: &mut processes::STARTUPINFOW) {
    use std::os::windows::io::AsRawHandle;
    let streams = [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    if streams.iter().any(|stream| !stream.is_null()) {
        startup.dwFlags |= processes::STARTF_USESTDHANDLES;
        [startup.hStdInput, startup.hStdOutput, startup.hStdError] = streams;
    }
}

/// In a process that [`run_in_place`] started: ends it when somebody ends the one that stands in for it.
pub fn end_with_stand_in() {
    let Some(parent) = env::var(STAND_IN).ok().and_then(|id| id.parse().ok()) else { return };
    change_env(vec![(STAND_IN.to_owned(), None)]);
    let _ = thread::Builder::new().spawn(move || {
        while !wait_for_exit(parent, Duration::from_secs(24 * 60 * 60)) {}
        // SAFETY: the current process's handle is always valid.
        unsafe { processes::TerminateProcess(processes::GetCurrentProcess(), 1) };
    });
}

/// The child gets each of the console's signals too, and decides what they mean.
extern "system" fn leave_to_child(signal: u32) -> i32 {
    // After these Windows ends a process as soon as its handler returns, and the child may still run its hooks.
    if signal >= CTRL_CLOSE_EVENT {
        thread::sleep(Duration::MAX);
    }
    1
}
