//! Runs another program in this one's place.
//!
//! No process can become another on Windows, so the first starts the second and stands in for it.

use std::fs::File;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Duration;
use std::{env, io, process, thread};

use rpack_contract::os::{EnvChanges, wide};
use windows_sys::Win32::Foundation::TRUE;
use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Threading as threading;

use super::c_runtime::change_env;
use super::desktop::{end_busy_cursor, is_windowed, let_others_come_to_front};
use super::processes::wait_for_exit;
use super::text::command_line;

/// This variable holds the id of the process that stands in.
const STAND_IN: &str = "_RPACK_STAND_IN";
/// Windows ends the processes of this level last, so the child can run its shutdown hooks first.
const LAST_AT_LOG_OFF: u32 = 0x100;
const FAILED: u32 = 1;
const DAY: Duration = Duration::from_hours(24);

/// Runs `program` with this process's command line and streams, and returns its exit status.
/// The caller keeps `_in_use` open until then.
pub fn run_in_place(program: &Path, variables: EnvChanges, _in_use: Option<&File>) -> io::Result<i32> {
    change_env(variables);
    change_env(vec![(STAND_IN.to_owned(), Some(process::id().to_string().into()))]);
    let child = create_suspended(program)?;
    leave_the_user_to_child();
    // SAFETY: the thread's handle is open.
    unsafe { threading::ResumeThread(child.hThread) };
    let mut status = FAILED;
    // SAFETY: the process's handle is open. It is never closed, since this process ends next.
    unsafe {
        threading::WaitForSingleObject(child.hProcess, threading::INFINITE);
        threading::GetExitCodeProcess(child.hProcess, &mut status);
    }
    Ok(status as i32)
}

/// From here on the console's signals, the end of the session and the desktop are for the child to deal with.
pub fn leave_the_user_to_child() {
    // SAFETY: the handler is a function of the right type.
    unsafe {
        threading::SetProcessShutdownParameters(LAST_AT_LOG_OFF, 0);
        SetConsoleCtrlHandler(Some(leave_signal_to_child), TRUE);
    }
    if is_windowed() {
        let_others_come_to_front();
        end_busy_cursor();
    }
}

fn create_suspended(program: &Path) -> io::Result<threading::PROCESS_INFORMATION> {
    let program = wide(program);
    let mut line: Vec<u16> = command_line().iter().copied().chain([0]).collect();
    let inherit_handles = TRUE;
    let mut flags = threading::CREATE_SUSPENDED;
    // The UTF-8 twin is a console program, and must not get a console where its user expects none.
    if is_windowed() {
        flags |= threading::DETACHED_PROCESS;
    }
    let startup = startup_info_for_child();
    let mut child = threading::PROCESS_INFORMATION::default();
    // SAFETY: both texts are terminated, and the call may write to the command line. The attributes,
    // the environment and the working directory may be null.
    let is_started = unsafe {
        threading::CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            inherit_handles,
            flags,
            null(),
            null(),
            &startup,
            &mut child,
        ) != 0
    };
    if is_started { Ok(child) } else { Err(io::Error::last_os_error()) }
}

fn startup_info_for_child() -> threading::STARTUPINFOW {
    let mut startup = threading::STARTUPINFOW::default();
    // SAFETY: the call only fills in the struct.
    unsafe { threading::GetStartupInfoW(&mut startup) };
    startup.lpReserved = null_mut();

    // A child with no console gets no stream by itself. A shell that passes none uses these fields for other things.
    let streams = [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    if streams.iter().any(|stream| !stream.is_null()) {
        startup.dwFlags |= threading::STARTF_USESTDHANDLES;
        [startup.hStdInput, startup.hStdOutput, startup.hStdError] = streams;
    }
    startup
}

/// If [`run_in_place`] started this process, this ends it when somebody ends the one that stands in for it.
pub fn end_with_stand_in() {
    let Ok(text) = env::var(STAND_IN) else { return };
    let Ok(stand_in) = text.parse() else { return };
    change_env(vec![(STAND_IN.to_owned(), None)]);
    let _ = thread::Builder::new().spawn(move || {
        while !wait_for_exit(stand_in, DAY) {}
        // SAFETY: the current process's handle is always valid.
        unsafe { threading::TerminateProcess(threading::GetCurrentProcess(), FAILED) };
    });
}

/// The child gets each of the console's signals too, and decides what they mean.
extern "system" fn leave_signal_to_child(signal: u32) -> i32 {
    // After a close, log-off or shutdown signal, Windows ends a process as soon as its handler
    // returns. The child may still be running its shutdown hooks then.
    if signal >= CTRL_CLOSE_EVENT {
        thread::sleep(Duration::MAX);
    }
    TRUE
}
