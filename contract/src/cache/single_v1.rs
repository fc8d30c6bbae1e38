//! The single-file apps that rpack 0.1.0 packed.
//!
//! Each version lies in `single-v1/<identifier>/<key>` in the cache folder, together with whatever
//! the app has saved in its home. So such a folder is never simply removed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{folders, lock};
use crate::app::inventory::Inventory;
use crate::app::layout::{self, native_path, resolve};
use crate::app::shipped::Shipped;

/// One version of an app, which was unpacked whole.
pub struct Unpacked {
    pub folder: PathBuf,
    pub shipped: Shipped,
    /// The path to the app home from the app's root. It is empty or ends in `/`.
    home_prefix: String,
}

/// Removes the files of all idle apps in `cache`. What the apps have saved stays.
pub(super) fn remove_unpacked_files(cache: &Path) {
    for app_folder in folders::entries(&cache.join(folders::SINGLE_V1)) {
        for version in Unpacked::all_in(&app_folder) {
            if !version.is_in_use() {
                let _ = version.remove_all_but_data();
            }
        }
    }
}

impl Unpacked {
    /// The versions in the folder of one identifier.
    pub fn all_in(app_folder: &Path) -> Vec<Self> {
        folders::entries(app_folder).into_iter().filter_map(Self::read).collect()
    }

    /// Returns `None` if the folder was never unpacked whole.
    fn read(folder: PathBuf) -> Option<Self> {
        for root in folders::entries(&folder) {
            for home_prefix in [String::new(), format!("{}/", layout::BUNDLE_APP_HOME)] {
                let inventory_path = format!("{home_prefix}{}", layout::INVENTORY);
                let Ok(text) = fs::read_to_string(resolve(&root, &inventory_path)) else { continue };
                let shipped = Shipped::of_inventory(root, Inventory::parse(&text)?, &inventory_path);
                return Some(Self { folder, shipped, home_prefix });
            }
        }
        None
    }

    pub fn is_in_use(&self) -> bool {
        lock::is_held(&self.lock_path())
    }

    /// Whether its launcher's settings are there. Once removed, they come back when that app is started again.
    pub fn has_settings(&self) -> bool {
        self.shipped.root.join(self.path_from_root(&layout::settings_path(0))).exists()
    }

    /// The inventory stays beside any data, to show later whose it is.
    pub fn remove_all_but_data(mut self) -> io::Result<()> {
        if !self.shipped.users_files()?.is_empty() {
            self.shipped.forget(&self.path_from_root(layout::INVENTORY));
            return self.shipped.remove_unchanged();
        }
        fs::remove_dir_all(&self.shipped.root)?;
        fs::remove_dir(&self.folder)?;
        fs::remove_file(self.lock_path())
    }

    fn lock_path(&self) -> PathBuf {
        self.folder.with_extension(lock::IN_USE_EXTENSION)
    }

    fn path_from_root(&self, from_app_home: &str) -> PathBuf {
        native_path(&format!("{}{from_app_home}", self.home_prefix))
    }
}
