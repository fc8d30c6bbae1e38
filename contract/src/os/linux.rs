//! What Linux does differently from macOS.

use std::env;
use std::ffi::CStr;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use super::common::{EnvChanges, folder_from_env};
pub use super::control_groups::{memory_limit, spare_memory};
use super::unix::text_from_bytes;

pub fn user_cache_dir() -> Option<PathBuf> {
    folder_from_env("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))
}

pub fn user_config_dir() -> Option<PathBuf> {
    folder_from_env("XDG_CONFIG_HOME").or_else(|| Some(env::home_dir()?.join(".config")))
}

pub fn user_data_dir() -> Option<PathBuf> {
    folder_from_env("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")))
}

/// Returns a path that is the same for every copy of an app, and leads to this one's home while the process lives.
///
/// With `for_children`, the path also works in the processes that this one starts.
pub fn alias_for_app_home(app_home: &Path, for_children: bool) -> Option<PathBuf> {
    /// Any number would do that a program is unlikely to have in use. Trained archives hold this one.
    const DESCRIPTOR: libc::c_int = 211;

    let folder = File::open(app_home).ok()?;
    let command = if for_children { libc::F_DUPFD } else { libc::F_DUPFD_CLOEXEC };
    // SAFETY: the folder is open. This takes the first free descriptor from that number on, so it closes none.
    let copy = unsafe { libc::fcntl(folder.as_raw_fd(), command, DESCRIPTOR) };
    if copy == DESCRIPTOR { Some(format!("/proc/self/fd/{DESCRIPTOR}").into()) } else { None }
}

/// If the user's locale is plain ASCII, this returns the changes that let the JVM open any file name.
pub fn unicode_locale() -> EnvChanges {
    const USERS_LOCALE: &CStr = c"";

    if has_more_than_ascii(libc::LC_ALL_MASK, USERS_LOCALE) {
        return Vec::new();
    }
    let usable = [c"C.UTF-8", c"en_US.UTF-8"].into_iter().find(|name| has_more_than_ascii(libc::LC_CTYPE_MASK, name));
    let Some(usable) = usable else { return Vec::new() };
    // The other variables are removed, since one that names a missing locale would void them all.
    let mut changes = Vec::new();
    for (name, _) in env::vars_os() {
        if let Ok(name) = name.into_string()
            && (name == "LANG" || name.starts_with("LC_"))
        {
            changes.push((name, None));
        }
    }
    changes.push(("LC_CTYPE".to_owned(), Some(text_from_bytes(usable.to_bytes()))));
    changes
}

fn has_more_than_ascii(categories: libc::c_int, name: &CStr) -> bool {
    // SAFETY: the name is terminated. The locale is checked for null, and is freed only after its text was read.
    unsafe {
        let locale = libc::newlocale(categories, name.as_ptr(), std::ptr::null_mut());
        if locale.is_null() {
            return false;
        }
        let is_ascii = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale)) == c"ANSI_X3.4-1968";
        libc::freelocale(locale);
        !is_ascii
    }
}
