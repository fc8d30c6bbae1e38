use std::ffi::{CString, OsStr, OsString, c_int, c_uint, c_void};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::time::Duration;

use libloading::Library;
use windows_sys::Win32::Foundation::{CloseHandle, HANDLE, INVALID_HANDLE_VALUE, WAIT_TIMEOUT};
use windows_sys::Win32::Globalization::{CP_ACP, WideCharToMultiByte};
use windows_sys::Win32::Storage::FileSystem as files;
use windows_sys::Win32::System::Console as console;
use windows_sys::Win32::System::Environment::GetCommandLineW;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, SetDllDirectoryW};
use windows_sys::Win32::System::Threading as processes;
use windows_sys::Win32::UI::Controls::{INITCOMMONCONTROLSEX, InitCommonControlsEx};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MB_SETFOREGROUND, MessageBoxW};

use super::{Argument, EnvChanges, JavaText, change_env, folder_from_env};

pub const PATH_SEPARATOR: u8 = b';';
pub(super) const LINE_END: &[u8] = b"\r\n";
pub const LIBRARY_DIRS: [&str; 1] = ["bin"];
/// HotSpot's own `java.library.path` ends with this variable and then this folder.
pub const LIBRARY_PATH: (&str, &str) = ("PATH", ".");

// The Universal C Runtime, whose variables and streams the launcher shares with the JVM.
unsafe extern "C" {
    fn wcslen(text: *const u16) -> usize;
    fn _wputenv_s(name: *const u16, value: *const u16) -> c_int;
    fn __acrt_iob_func(index: c_uint) -> *mut c_void;
    fn _wfreopen(path: *const u16, mode: *const u16, stream: *mut c_void) -> *mut c_void;
    fn _fileno(stream: *mut c_void) -> c_int;
    fn _dup2(from: c_int, to: c_int) -> c_int;
    fn setvbuf(stream: *mut c_void, buffer: *mut u8, mode: c_int, size: usize) -> c_int;
}

fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

pub fn arguments() -> Vec<Argument> {
    // SAFETY: the command line is a terminated string that lives as long as the process.
    let line = unsafe {
        let start = GetCommandLineW();
        std::slice::from_raw_parts(start, wcslen(start))
    };
    let words = crate::windows_args::split(line).into_iter().skip(1);
    words.map(|word| Argument { text: OsString::from_wide(&word.text), wildcard: word.wildcard }).collect()
}

pub fn java_text(text: &OsStr) -> JavaText {
    JavaText::Utf16(text.encode_wide().collect())
}

pub fn text_from_bytes(text: &[u8]) -> OsString {
    String::from_utf8_lossy(text).into_owned().into()
}

/// An option or a path as the JVM's C code reads it: in the process's code page, which the
/// launcher's manifest sets to UTF-8 where Windows allows that.
pub fn c_text(text: &[u8]) -> CString {
    let text = wide(text_from_bytes(text));
    let mut encoded = vec![0; text.len() * 4];
    // SAFETY: the input is terminated, and the output's length is passed with it.
    unsafe {
        WideCharToMultiByte(
            CP_ACP,
            0,
            text.as_ptr(),
            -1,
            encoded.as_mut_ptr(),
            encoded.len() as i32,
            null(),
            null_mut(),
        )
    };
    std::ffi::CStr::from_bytes_until_nul(&encoded).unwrap_or_default().to_owned()
}

pub(super) fn set_env(name: &str, value: Option<&OsStr>) {
    // SAFETY: both strings are terminated. This changes the C runtime's copy and the process's.
    unsafe { _wputenv_s(wide(name).as_ptr(), wide(value.unwrap_or_default()).as_ptr()) };
}

/// This system has no path that is the same for every copy of an app.
pub fn alias_for_home(_: &Path, _for_children: bool) -> Option<PathBuf> {
    None
}

pub fn unicode_locale() -> EnvChanges {
    Vec::new()
}

/// `java.exe` finds these libraries by lying beside them.
pub fn prepare_for_libjvm(libraries: &Path) {
    let controls = INITCOMMONCONTROLSEX { dwSize: size_of::<INITCOMMONCONTROLSEX>() as u32, dwICC: 0 };
    // SAFETY: both arguments outlive their calls.
    unsafe {
        SetDllDirectoryW(wide(libraries).as_ptr());
        InitCommonControlsEx(&controls);
    }
    for name in ["vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"] {
        std::mem::forget(load_library(&libraries.join(name), true));
    }
}

pub fn load_library(path: &Path, _bind_now: bool) -> Result<Library, libloading::Error> {
    // SAFETY: these are the runtime's own libraries, loaded as `java.exe` loads them.
    unsafe { Library::new(path) }
}

pub fn run_beside_event_loop(launch: impl FnOnce() -> i32) -> i32 {
    launch()
}

/// Java 8 never counted a Windows machine as one.
pub fn is_server_class() -> bool {
    false
}

pub fn user_cache_dir() -> Option<PathBuf> {
    folder_from_env("LOCALAPPDATA")
}

pub fn user_config_dir() -> Option<PathBuf> {
    folder_from_env("APPDATA")
}

pub fn user_temp_dir() -> PathBuf {
    std::env::temp_dir().join("rpack")
}

/// A folder in the user's profile inherits access for that user alone.
pub fn make_private_dir(path: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(path)?;
    Ok(path.to_owned())
}

/// Differs after any change to the file: the change time moves even if the write time is set back.
pub fn file_stamp(path: &Path) -> io::Result<[u64; 5]> {
    let file = OpenOptions::new().access_mode(files::FILE_READ_ATTRIBUTES).open(path)?;
    let mut times = files::FILE_BASIC_INFO::default();
    let size = size_of_val(&times) as u32;
    // SAFETY: the handle is open, and the buffer is the one for this class of information.
    if unsafe {
        files::GetFileInformationByHandleEx(file.as_raw_handle(), files::FileBasicInfo, (&raw mut times).cast(), size)
    } == 0
    {
        return Err(io::Error::last_os_error());
    }
    Ok([
        file.metadata()?.file_size(),
        0,
        times.CreationTime as u64,
        times.LastWriteTime as u64,
        times.ChangeTime as u64,
    ])
}

pub fn make_executable(_: &File) -> io::Result<()> {
    Ok(())
}

#[expect(clippy::permissions_set_readonly_false, reason = "here it gives nobody else any access")]
pub fn make_writable(path: &Path) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

/// Starts `program` with no console and no handle of ours, which `Command` cannot promise.
pub fn spawn_detached(program: &Path, variable: &str, value: &str) -> io::Result<()> {
    let (path, folder) = (wide(program), wide(std::env::temp_dir()));
    let flags = processes::DETACHED_PROCESS | processes::CREATE_NEW_PROCESS_GROUP;
    let startup = processes::STARTUPINFOW {
        cb: size_of::<processes::STARTUPINFOW>() as u32,
        dwFlags: processes::STARTF_FORCEOFFFEEDBACK,
        ..Default::default()
    };
    let mut child = processes::PROCESS_INFORMATION::default();
    let undo = change_env(vec![(variable.to_owned(), Some(value.into()))]);
    // SAFETY: every pointer is to a live value or is an allowed null; the handles are ours to close.
    let result = unsafe {
        match processes::CreateProcessW(
            path.as_ptr(),
            null_mut(),
            null(),
            null(),
            0,
            flags,
            null(),
            folder.as_ptr(),
            &startup,
            &mut child,
        ) {
            0 => Err(io::Error::last_os_error()),
            _ => {
                CloseHandle(child.hThread);
                CloseHandle(child.hProcess);
                Ok(())
            }
        }
    };
    change_env(undo);
    result
}

pub fn enter_background() {
    // SAFETY: the current process's handle is always valid.
    unsafe { processes::SetPriorityClass(processes::GetCurrentProcess(), processes::IDLE_PRIORITY_CLASS) };
}

/// Returns whether the process, which need not be a child, ended in time.
pub fn wait_for_exit(process: u32, limit: Duration) -> bool {
    // SAFETY: the handle is checked for null, and closed once.
    unsafe {
        let handle = processes::OpenProcess(processes::PROCESS_SYNCHRONIZE, 0, process);
        if handle.is_null() {
            return true;
        }
        let ended = processes::WaitForSingleObject(handle, limit.as_millis() as u32) != WAIT_TIMEOUT;
        CloseHandle(handle);
        ended
    }
}

pub fn without_window(command: &mut Command) {
    command.creation_flags(processes::CREATE_NO_WINDOW);
}

/// An exit status does not tell.
pub fn was_killed(_: ExitStatus) -> bool {
    false
}

/// No process can become another here, so the caller carries on as that program would.
pub fn become_program(_: &Path, _variable: &str, _value: &Path, _in_use: &File) -> io::Result<()> {
    Ok(())
}

/// Wakes a process when another has put a file into a folder.
pub struct Doorbell(HANDLE);

// SAFETY: a change notification's handle may be used from any thread.
unsafe impl Send for Doorbell {}

impl Doorbell {
    pub fn install(folder: &Path) -> io::Result<Self> {
        // SAFETY: the path is terminated.
        let handle = unsafe {
            files::FindFirstChangeNotificationW(wide(folder).as_ptr(), 0, files::FILE_NOTIFY_CHANGE_FILE_NAME)
        };
        if handle == INVALID_HANDLE_VALUE { Err(io::Error::last_os_error()) } else { Ok(Self(handle)) }
    }

    pub fn wait(&mut self) -> io::Result<()> {
        // SAFETY: the handle stays open for the life of the process.
        let rearmed = unsafe {
            processes::WaitForSingleObject(self.0, processes::INFINITE);
            files::FindNextChangeNotification(self.0)
        };
        if rearmed == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    /// The new file rings by itself.
    pub fn ring(_: &Path) {}
}

/// Whether the packager marked this executable as one that gets no console.
pub fn is_windowed() -> bool {
    const GUI_SUBSYSTEM: u16 = 2;
    // SAFETY: a module's handle is the address of its PE headers, which stay mapped. Their offset
    // is at 0x3c, and the subsystem is 92 bytes into them.
    unsafe {
        let image = GetModuleHandleW(null()).cast::<u8>();
        let headers = image.add(image.add(0x3c).cast::<u32>().read_unaligned() as usize);
        headers.add(92).cast::<u16>().read_unaligned() == GUI_SUBSYSTEM
    }
}

/// Redirects what the JVM itself prints. `System.out` and `System.err` use other handles.
pub fn send_c_output_to(log: &Path) {
    const UNBUFFERED: c_int = 4;
    // Reopening a stream closes the handle that the caller gave, which Java still needs.
    let streams = [
        (1, console::STD_OUTPUT_HANDLE, io::stdout().as_handle().try_clone_to_owned()),
        (2, console::STD_ERROR_HANDLE, io::stderr().as_handle().try_clone_to_owned()),
    ];
    for (descriptor, standard_handle, callers) in streams {
        // SAFETY: the strings are terminated, and no other thread uses the streams yet.
        unsafe {
            let stream = _wfreopen(wide(log).as_ptr(), wide("a").as_ptr(), __acrt_iob_func(descriptor as c_uint));
            if !stream.is_null() {
                setvbuf(stream, null_mut(), UNBUFFERED, 0);
                _dup2(_fileno(stream), descriptor);
            }
            console::SetStdHandle(standard_handle, callers.map_or(null_mut(), IntoRawHandle::into_raw_handle));
        }
    }
}

pub fn show_dialog(title: &str, text: &str) {
    // SAFETY: both strings are terminated.
    unsafe { MessageBoxW(null_mut(), wide(text).as_ptr(), wide(title).as_ptr(), MB_ICONERROR | MB_SETFOREGROUND) };
}

/// Whether the error is one that Windows gives while another program has the file open.
pub fn is_held_by_another(error: &io::Error) -> bool {
    use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};
    let is_held =
        |code: i32| [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION].contains(&(code as u32));
    // An error that names its file has the system's own as its source.
    let source = std::error::Error::source(error).and_then(|source| source.downcast_ref::<io::Error>());
    source.unwrap_or(error).raw_os_error().is_some_and(is_held)
}
