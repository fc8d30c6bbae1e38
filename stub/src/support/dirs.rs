//! Makes the per-user folders in which the launcher keeps files. Only this user can change what they hold.
//!
//! Each is `<kind>/<name>` below some base, where `kind` is one of the names in [`folders`].

use std::io;
use std::path::PathBuf;

use rpack_contract::cache::folders;

use crate::os;

/// Makes a folder in the user's cache folder.
pub fn in_cache(kind: &str, name: &str) -> io::Result<PathBuf> {
    let cache = folders::location().ok_or_else(|| io::Error::other("this user has no home folder"))?;
    os::make_private_dir(&cache.join(kind).join(name))
}

/// Makes a folder that an app cannot start without. Where the cache folder is of no use, as with a
/// read-only home folder, it is made among the temporary files.
pub fn in_cache_or_temporary(kind: &str, name: &str) -> io::Result<PathBuf> {
    in_cache(kind, name).or_else(|_| os::make_private_dir(&os::user_temp_dir().join(kind).join(name)))
}

/// Makes a folder for what must not be lost. The cache folder is only a last resort, since systems and users empty it.
pub fn for_data(kind: &str, name: &str) -> io::Result<PathBuf> {
    if let Some(data) = os::user_data_dir()
        && let Ok(folder) = os::make_private_dir(&data.join("rpack-apps").join(kind).join(name))
    {
        return Ok(folder);
    }
    in_cache_or_temporary(kind, name)
}
