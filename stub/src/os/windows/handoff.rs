//! No process can become another on Windows, so the first starts the second and stands in for it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::JobObjects as jobs;
use windows_sys::Win32::System::Threading as processes;
use windows_sys::Win32::UI::WindowsAndMessaging::{AllowSetForegroundWindow, GetMessageW, MSG, PostMessageW, WM_NULL};

use super::{command_line, is_windowed, wide};
use crate::os::{EnvChanges, change_env};

/// Runs `program` with this process's command line and streams, and returns its exit status.
/// The caller keeps `_in_use` open until then.
pub fn run_in_place(program: &Path, variables: EnvChanges, _in_use: Option<&File>) -> io::Result<i32> {
    change_env(variables);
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
        end_together(&child);
        SetConsoleCtrlHandler(Some(leave_to_child), 1);
        AllowSetForegroundWindow(child.dwProcessId);
        processes::ResumeThread(child.hThread);
        if is_windowed() {
            // Windows shows the busy cursor until a windowed program takes its first message.
            PostMessageW(null_mut(), WM_NULL, 0, 0);
            GetMessageW(&mut MSG::default(), null_mut(), 0, 0);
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

/// Ending this process from outside ends the child too, but not the programs that the app has started.
fn end_together(child: &processes::PROCESS_INFORMATION) {
    const LAST_AT_LOG_OFF: u32 = 0x100;
    let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | jobs::JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    let size = size_of_val(&limits) as u32;
    // SAFETY: the buffer is the one for this class of information. If a call fails, the later ones
    // fail too, and the child just runs by itself.
    unsafe {
        let job = jobs::CreateJobObjectW(null(), null());
        jobs::SetInformationJobObject(job, jobs::JobObjectExtendedLimitInformation, (&raw const limits).cast(), size);
        jobs::AssignProcessToJobObject(job, child.hProcess);
        processes::SetProcessShutdownParameters(LAST_AT_LOG_OFF, 0);
    }
}

/// The child gets each of the console's signals too, and decides what they mean.
extern "system" fn leave_to_child(signal: u32) -> i32 {
    // After these Windows ends a process as soon as its handler returns, and the child may still run its hooks.
    if signal >= CTRL_CLOSE_EVENT {
        std::thread::sleep(std::time::Duration::MAX);
    }
    1
}
