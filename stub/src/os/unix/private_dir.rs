//! Makes folders that no other user can write to. The launcher runs the code that it keeps there.

use std::fs::{self, DirBuilder, Metadata};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, io};

const ROOT_USER: u32 = 0;
const OWNER_ONLY: u32 = 0o700;
const GROUP_MAY_WRITE: u32 = 0o020;
const OTHERS_MAY_WRITE: u32 = 0o002;
/// In a folder with this bit, such as `/tmp`, only its owner can rename or remove an entry.
const STICKY: u32 = 0o1000;

pub fn user_temp_dir() -> PathBuf {
    env::temp_dir().join(format!("rpack-{}", user_id()))
}

/// Returns the folder's real path, once sure that nobody else can write to it or swap it for another.
pub fn make_private_dir(path: &Path) -> io::Result<PathBuf> {
    let user = user_id();
    let real = match fs::canonicalize(path) {
        Ok(real) => real,
        Err(error) => {
            // This looks first, or root would leave folders of its own in the home folder that `sudo` kept.
            let nearest_existing = path.ancestors().find_map(|folder| fs::canonicalize(folder).ok()).ok_or(error)?;
            require_safe_ancestors(&nearest_existing, user)?;
            DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)?;
            fs::canonicalize(path)?
        }
    };
    require_safe_ancestors(&real, user)?;
    let folder = fs::metadata(&real)?;
    if folder.uid() != user || has_any(&folder, GROUP_MAY_WRITE | OTHERS_MAY_WRITE) {
        return Err(not_private(&real));
    }
    Ok(real)
}

/// Fails if another user could replace an entry of `folder` or of a folder above it.
fn require_safe_ancestors(folder: &Path, user: u32) -> io::Result<()> {
    for path in folder.ancestors() {
        let ancestor = fs::metadata(path)?;
        let has_trusted_owner = ancestor.uid() == user || ancestor.uid() == ROOT_USER;
        // Many systems give each user a group of their own, with the user's number.
        let strangers_may_write =
            has_any(&ancestor, OTHERS_MAY_WRITE) || (has_any(&ancestor, GROUP_MAY_WRITE) && ancestor.gid() != user);
        if !has_trusted_owner || (strangers_may_write && !has_any(&ancestor, STICKY)) {
            return Err(not_private(path));
        }
    }
    Ok(())
}

fn has_any(folder: &Metadata, mode_bits: u32) -> bool {
    folder.mode() & mode_bits != 0
}

fn not_private(folder: &Path) -> io::Error {
    io::Error::other(format!("other users can write to {}", folder.display()))
}

fn user_id() -> u32 {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}
