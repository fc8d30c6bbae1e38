//! The per-user folders that rpack and its apps use.

use std::io;
use std::path::PathBuf;

use crate::os;

pub use rpack_contract::cache::folders::location as cache;

pub(crate) fn app_config(identifier: &str) -> Option<PathBuf> {
    Some(os::user_config_dir()?.join(identifier))
}

/// Makes `<cache>/<kind>/<name>`, and fails unless only this user can change what it holds.
pub(crate) fn private(kind: &str, name: &str) -> io::Result<PathBuf> {
    let cache = cache().ok_or_else(|| io::Error::other("this user has no home folder"))?;
    os::make_private_dir(&cache.join(kind).join(name))
}

/// As [`private`], for what an app cannot start without: where the cache folder is of no use, as
/// with a read-only home, the folder is made among the temporary files.
pub(crate) fn private_or_temporary(kind: &str, name: &str) -> io::Result<PathBuf> {
    private(kind, name).or_else(|_| os::make_private_dir(&os::user_temp_dir().join(kind).join(name)))
}

/// As [`private_or_temporary`], for what must not be lost: systems and users empty cache folders.
pub(crate) fn private_data(kind: &str, name: &str) -> io::Result<PathBuf> {
    let lasting = os::user_data_dir().map(|data| os::make_private_dir(&data.join("rpack-apps").join(kind).join(name)));
    match lasting {
        Some(Ok(folder)) => Ok(folder),
        _ => private_or_temporary(kind, name),
    }
}
