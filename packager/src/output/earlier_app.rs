//! Writes an app's folder where an earlier one may be. What has not changed is reused, and
//! nothing that somebody added to or edited in the old one is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rpack_contract::app::inventory::Inventory;
use rpack_contract::app::layout::{BUNDLE_APP_HOME, INVENTORY, native_path};
use rpack_contract::retry::while_held;
use walkdir::WalkDir;

use super::saved_edits::{self, link_or_copy};
use crate::error::fail;
use crate::layout::Layout;
use crate::tree::{self, Content, File, Tree};
use crate::ui;

/// The app folder that an earlier run made. It has no files if there is none.
///
/// All paths in it are from its root. Those of the user's files need not be Unicode, and so are no strings.
#[derive(Default)]
pub struct EarlierApp {
    root: PathBuf,
    /// It lists all files that rpack wrote, with the digests that they had.
    inventory: Inventory,
    /// The files that are as rpack wrote them.
    intact: BTreeMap<String, Content>,
    /// The files that rpack wrote and somebody has changed.
    edited: BTreeSet<PathBuf>,
    /// The files, links and empty folders that rpack did not write.
    added: BTreeSet<PathBuf>,
}

/// A file that the inventory lists with a digest.
struct ListedFile {
    name: String,
    content: Content,
    is_intact: bool,
}

pub fn is_app(folder: &Path) -> bool {
    find_inventory(folder).is_some()
}

/// Returns the inventory's path from `root`, which depends on whether the app is a bundle.
fn find_inventory(root: &Path) -> Option<String> {
    [INVENTORY.to_owned(), tree::join(BUNDLE_APP_HOME, INVENTORY)].into_iter().find(|path| root.join(path).is_file())
}

fn is_empty_folder(folder: &Path) -> Result<bool> {
    Ok(fs_err::read_dir(folder)?.next().is_none())
}

impl EarlierApp {
    /// Refuses anything at `root` that is neither an app of rpack's nor an empty folder.
    pub fn read(root: &Path) -> Result<Self> {
        let mut app = Self { root: root.to_owned(), ..Self::default() };
        let Ok(metadata) = root.symlink_metadata() else { return Ok(app) };
        if metadata.is_dir() && is_empty_folder(root)? {
            return Ok(app);
        }
        if metadata.is_dir()
            && let Some(inventory_path) = find_inventory(root)
            && let Ok(text) = fs_err::read_to_string(root.join(&inventory_path))
            && let Some(inventory) = Inventory::parse(&text)
        {
            app.inventory = inventory;
            let listed = app.walk(&inventory_path)?;
            app.compare_with_inventory(listed)?;
            return Ok(app);
        }
        fail!("{} exists, and rpack did not make it", root.display();
              "move it away, or choose another folder with -o or another --name");
    }

    /// Notes all that plainly is the user's. Returns the names of the files for which only their digests can tell.
    fn walk(&mut self, inventory_path: &str) -> Result<Vec<String>> {
        let mut listed = Vec::new();
        for entry in WalkDir::new(&self.root).min_depth(1) {
            let entry = entry?;
            let path = entry.path().strip_prefix(&self.root)?.to_owned();
            let name = tree::portable(&path).unwrap_or_default();
            if entry.file_type().is_dir() {
                if !self.inventory.folders.contains(&name) && is_empty_folder(entry.path())? {
                    self.added.insert(path);
                }
                continue;
            }
            let Some(digest) = self.inventory.digests.get(&name) else {
                if name != inventory_path {
                    self.added.insert(path);
                }
                continue;
            };
            // A file that was signed after the inventory was made has no digest, and counts as rpack's.
            if digest.is_none() {
                continue;
            }
            if entry.file_type().is_file() {
                listed.push(name);
            } else {
                self.edited.insert(path);
            }
        }
        Ok(listed)
    }

    fn compare_with_inventory(&mut self, names: Vec<String>) -> Result<()> {
        let compare = |name: String| {
            let content = Content::from_disk(&self.root.join(native_path(&name)))?;
            let is_intact = self.written_digest(&name) == Some(content.digest()?);
            Ok(ListedFile { name, content, is_intact })
        };
        for file in names.into_par_iter().with_max_len(1).map(compare).collect::<Result<Vec<_>>>()? {
            if file.is_intact {
                self.intact.insert(file.name, file.content);
            } else {
                self.edited.insert(native_path(&file.name));
            }
        }
        Ok(())
    }

    fn written_digest(&self, name: &str) -> Option<&str> {
        self.inventory.digests.get(name)?.as_deref()
    }

    /// Returns the paths of all files that rpack wrote.
    pub fn written(&self) -> impl Iterator<Item = &String> {
        self.inventory.digests.keys()
    }

    /// Refuses to replace the folder if the app is to be made from files in it.
    pub fn check_holds_no_input(&self, inputs: &Tree, jdk_dir: &Path) -> Result<()> {
        let Ok(real_root) = dunce::canonicalize(&self.root) else { return Ok(()) };
        let sources = inputs.files.values().filter_map(|file| file.content.disk_path());
        if let Some(input) = sources.chain([jdk_dir]).find(|source| source.starts_with(&real_root)) {
            fail!("{} lies in {}, which packing would replace", input.display(), self.root.display();
                  "choose another folder with -o");
        }
        Ok(())
    }

    /// Writes the new app into the empty folder `staged`. Returns the user's files that have no place in it.
    pub fn stage(&self, layout: &Layout<'_>, staged: &Path) -> Result<Vec<PathBuf>> {
        layout.tree.save_reusing(staged, |path, file, destination| {
            self.has_same_file(path, file) && fs_err::hard_link(self.root.join(path), destination).is_ok()
        })?;
        let mut displaced = Vec::new();
        for path in self.added.iter().chain(&self.edited) {
            let was_kept = self.try_to_keep(path, layout, staged)?;
            if !was_kept {
                displaced.push(path.clone());
            }
        }
        Ok(displaced)
    }

    /// The mode and the date must be the same too: the old app shares a reused file, and must not change
    /// before it is replaced.
    fn has_same_file(&self, path: &str, new: &File) -> bool {
        let Some(old) = self.intact.get(path) else { return false };
        let (Ok(old_digest), Ok(new_digest)) = (old.digest(), new.content.digest()) else { return false };
        old_digest == new_digest && new.has_metadata_of(&self.root.join(path)).unwrap_or(false)
    }

    /// Carries one of the user's files over into the new app. Returns whether it has a place there.
    fn try_to_keep(&self, path: &Path, layout: &Layout<'_>, staged: &Path) -> Result<bool> {
        let old = self.root.join(path);
        let new = staged.join(path);
        if old.is_dir() && new.is_dir() {
            return Ok(true);
        }
        // A bundle's seal allows no other file.
        if layout.folder.is_bundle {
            return Ok(false);
        }
        let name = tree::portable(path).unwrap_or_default();
        let is_config = layout.config_files.contains(&name);
        if is_config && old.is_file() {
            while_held(|| fs_err::remove_file(&new))?;
            link_or_copy(&old, &new)?;
            self.tell_of_kept_edit(&name, &layout.tree.files[&name].content)?;
            return Ok(true);
        }
        let place_is_free = new.symlink_metadata().is_err();
        if self.added.contains(path) && place_is_free && link_or_copy(&old, &new).is_ok() {
            ui::note(format_args!("kept {}, which is not from rpack", old.display()));
            return Ok(true);
        }
        Ok(false)
    }

    /// `packed` is what the file would hold had it not been edited.
    fn tell_of_kept_edit(&self, name: &str, packed: &Content) -> Result<()> {
        let path = self.root.join(name);
        let has_news = self.written_digest(name) != Some(packed.digest()?);
        match packed.disk_path() {
            Some(source) if has_news => ui::warn(format_args!(
                "kept the edited {}, so it lacks what is new in {}; remove it to get that",
                path.display(),
                source.display()
            )),
            _ => ui::note(format_args!("kept {}, which was edited", path.display())),
        }
        Ok(())
    }

    /// Saves the files that [`Self::stage`] found no place for, in a new folder beside the app.
    pub fn set_aside(&self, displaced: &[PathBuf]) -> Result<()> {
        saved_edits::save(&self.root, displaced)
    }
}
