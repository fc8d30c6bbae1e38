//! Apps that rpack 0.1.0 packed lie in `single-v1/<identifier>/<key>` in the cache folder, and what
//! they saved lies there too. It is copied, since such an app may still be started again.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::is_held;
use super::merge::{self, SetAside, Transfer};
use super::place::Place;
use super::shipped::Shipped;
use crate::home::resolve;
use crate::record::Record;
use crate::{dirs, os};

const KIND: &str = "single-v1";
/// Where the list of an app's files is from its root: in a plain folder, and in a macOS bundle.
const INVENTORIES: [&str; 2] = ["lib/rpack/files.txt", "Contents/Resources/lib/rpack/files.txt"];

struct Unpacked {
    folder: PathBuf,
    shipped: Shipped,
    /// From the root.
    inventory: PathBuf,
}

pub fn import(identifier: &str, place: &mut Place, set_aside: &SetAside) -> io::Result<()> {
    for parent in dirs::cache().into_iter().chain([os::user_temp_dir()]) {
        let versions = parent.join(KIND).join(identifier);
        // Another user may have made a folder of this name among the temporary files.
        if !versions.exists() || os::make_private_dir(&versions).is_err() {
            continue;
        }
        for version in subfolders(&versions).filter_map(Unpacked::read) {
            let name = version.folder.to_string_lossy().into_owned();
            // Its settings are back if that app has been started since its files were removed.
            let has_run_again = version.shipped.root.join(&version.inventory).with_file_name("launcher-0.cfg").exists();
            if place.has_imported(&name) && !has_run_again {
                continue;
            }
            if version.is_in_use() {
                merge::take_users_files(&version.shipped, &place.shipped(), Transfer::Share, set_aside)?;
                continue;
            }
            merge::take_users_files(&version.shipped, &place.shipped(), Transfer::Copy, set_aside)?;
            place.note_import(&name);
            let _ = version.remove_all_but_data();
        }
    }
    Ok(())
}

/// For `rpack cache clean`. What the apps have saved stays.
pub fn remove_unpacked_files(cache: &Path) {
    for app in subfolders(&cache.join(KIND)) {
        for version in subfolders(&app).filter_map(Unpacked::read).filter(|version| !version.is_in_use()) {
            let _ = version.remove_all_but_data();
        }
    }
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_dir())
}

impl Unpacked {
    /// `None` if it was never unpacked whole.
    fn read(folder: PathBuf) -> Option<Self> {
        for root in subfolders(&folder) {
            for inventory in INVENTORIES {
                let Ok(text) = fs::read_to_string(resolve(&root, inventory)) else { continue };
                let record = Record::parse(&text).ok()?;
                let mut shipped = Shipped::new(root);
                for line in record.all("file") {
                    let (digest, path) = line.split_once(' ')?;
                    // A file that was signed after the list was made has `-` for its digest.
                    shipped.add_file(path, Some(digest.to_owned()).filter(|digest| digest != "-"), false);
                }
                record.all("folder").iter().for_each(|folder| shipped.add_folder(folder));
                shipped.add_file(inventory, None, true);
                return Some(Self { folder, shipped, inventory: resolve(Path::new(""), inventory) });
            }
        }
        None
    }

    fn is_in_use(&self) -> bool {
        is_held(&self.folder.with_extension("in-use"))
    }

    /// The inventory stays beside any data, to show later whose it is.
    fn remove_all_but_data(mut self) -> io::Result<()> {
        if !self.shipped.users_files()?.is_empty() {
            self.shipped.forget(&self.inventory);
            return self.shipped.remove_unchanged();
        }
        fs::remove_dir_all(&self.shipped.root)?;
        fs::remove_dir(&self.folder)?;
        fs::remove_file(self.folder.with_extension("in-use"))
    }
}
