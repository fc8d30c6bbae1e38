//! Wakes a process when another has put a file into a folder, through a change notification.

use std::io;
use std::path::Path;

use rpack_contract::os::wide;
use windows_sys::Win32::Foundation::{FALSE, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_NOTIFY_CHANGE_FILE_NAME, FindFirstChangeNotificationW, FindNextChangeNotification,
};
use windows_sys::Win32::System::Threading::{INFINITE, WaitForSingleObject};

pub struct Doorbell(HANDLE);

// SAFETY: a change notification's handle may be used from any thread.
unsafe impl Send for Doorbell {}

impl Doorbell {
    pub fn install(folder: &Path) -> io::Result<Self> {
        let folder = wide(folder);
        let watch_subfolders = FALSE;
        // SAFETY: the path is terminated.
        let handle =
            unsafe { FindFirstChangeNotificationW(folder.as_ptr(), watch_subfolders, FILE_NOTIFY_CHANGE_FILE_NAME) };
        if handle == INVALID_HANDLE_VALUE { Err(io::Error::last_os_error()) } else { Ok(Self(handle)) }
    }

    pub fn wait(&mut self) -> io::Result<()> {
        // SAFETY: the handle is a change notification's, and is never closed.
        let is_watching_again = unsafe {
            WaitForSingleObject(self.0, INFINITE);
            FindNextChangeNotification(self.0) != 0
        };
        if is_watching_again { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// The new file rings by itself.
    pub fn ring(_folder: &Path) {}
}
