mod desktop;
mod handoff;
mod libraries;

use std::ffi::{OsStr, OsString, c_int, c_uint, c_void};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{CloseHandle, HANDLE, INVALID_HANDLE_VALUE, WAIT_TIMEOUT};
use windows_sys::Win32::Globalization::{CP_ACP, GetACP, MultiByteToWideChar};
use windows_sys::Win32::Storage::FileSystem as files;
use windows_sys::Win32::System::Console as console;
use windows_sys::Win32::System::Environment::GetCommandLineW;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::System::Threading as processes;

pub use desktop::{let_others_come_to_front, show_dialog};
pub use handoff::{end_with_stand_in, run_in_place};
pub use libraries::{after_loading_libjvm, before_loading_libjvm, load_library};

use super::{Argument, JavaText, c_text, change_env, wide};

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

fn command_line() -> &'static [u16] {
    // SAFETY: the command line is a terminated string that lives as long as the process.
    unsafe {
        let start = GetCommandLineW();
        std::slice::from_raw_parts(start, wcslen(start))
    }
}

pub fn arguments() -> Vec<Argument> {
    let words = crate::windows_args::split(command_line()).into_iter().skip(1);
    words.map(|word| Argument { text: OsString::from_wide(&word.text), wildcard: word.wildcard }).collect()
}

pub fn java_text(text: &OsStr) -> JavaText {
    JavaText::Utf16(text.encode_wide().collect())
}

pub fn code_page() -> Option<u32> {
    // SAFETY: GetACP has no preconditions.
    Some(unsafe { GetACP() })
}

/// Whether [`c_text`] keeps all of `text`. It turns what the code page lacks into `?` or a similar letter.
pub fn fits_code_page(text: &OsStr) -> bool {
    if text.is_ascii() {
        return true;
    }
    let (original, encoded) = (wide(text), c_text(text.as_encoded_bytes()));
    let mut decoded = vec![0; original.len()];
    // SAFETY: the input is terminated, and the output's length is passed with it.
    unsafe { MultiByteToWideChar(CP_ACP, 0, encoded.as_ptr().cast(), -1, decoded.as_mut_ptr(), decoded.len() as i32) };
    decoded == original
}

/// With its links resolved, in the plain form that every Java takes: `C:\app` or `\\server\share\app`.
pub fn real_path(path: PathBuf) -> PathBuf {
    let plain = |path: &Path| crate::windows_paths::plain(path.to_str()?).map(PathBuf::from);
    // Some virtual disks cannot tell a file's real path, or tell one with no plain form.
    let real = fs::canonicalize(&path).ok().and_then(|real| plain(&real));
    real.or_else(|| plain(&path)).unwrap_or(path)
}

/// Windows has no such limit.
pub fn surviving_file_size_limit<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The bytes that this user can still write to the disk of `folder`.
pub fn room_for_files(folder: &Path) -> Option<u64> {
    let mut room = 0;
    // SAFETY: the path is terminated, and the two other results may be null.
    let is_known = unsafe { files::GetDiskFreeSpaceExW(wide(folder).as_ptr(), &mut room, null_mut(), null_mut()) } != 0;
    is_known.then_some(room)
}

/// Making a symbolic link takes a privilege, so the copy is a second name for the same link.
pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    fs::hard_link(link, copy)
}

pub(super) fn set_env(name: &str, value: Option<&OsStr>) {
    // SAFETY: both strings are terminated. This changes the C runtime's copy and the process's.
    unsafe { _wputenv_s(wide(name).as_ptr(), wide(value.unwrap_or_default()).as_ptr()) };
}

pub fn run_beside_event_loop(launch: impl FnOnce() -> i32) -> i32 {
    launch()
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

/// A process that [`spawn_detached`] started has inherited none.
pub fn let_go_of_inherited_files() {}

/// An ended process leaves nothing to collect here.
pub fn orphans_are_collected() -> bool {
    true
}

/// Whether Windows Installer is installing, upgrading or removing anything. It holds this mutex meanwhile.
pub fn is_installer_running() -> bool {
    // SAFETY: the name is terminated. The handle is checked for null, and closed once.
    unsafe {
        let mutex =
            processes::OpenMutexW(processes::SYNCHRONIZATION_SYNCHRONIZE, 0, wide(r"Global\_MSIExecute").as_ptr());
        if mutex.is_null() {
            return io::Error::last_os_error().kind() == io::ErrorKind::PermissionDenied;
        }
        CloseHandle(mutex);
    }
    true
}

pub fn take_lowest_priority() {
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
