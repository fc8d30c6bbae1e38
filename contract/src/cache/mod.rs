//! The user's cache folder, which rpack shares with all packed apps, and how it is cleaned.

pub mod folders;
pub mod lock;
pub mod single_v1;
pub mod slots;

use std::fs;
use std::path::Path;

/// Removes what apps keep in `cache` and can make again. What a running app needs stays.
pub fn clean_app_caches(cache: &Path) {
    for slot in folders::entries(&cache.join(folders::STARTUP)) {
        slots::remove_if_idle(&slot);
    }
    let _ = fs::remove_dir_all(cache.join(folders::TRAINED));
    single_v1::remove_unpacked_files(cache);
    let _ = fs::remove_dir_all(cache.join(folders::LOGS));
}
