//! `dir`: writes an app's folder where an earlier one may be. What has not changed is reused, and
//! nothing that somebody added to or edited in the old one is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rpack_contract::app::inventory::Inventory;
use rpack_contract::app::layout::{BUNDLE_APP_HOME, INVENTORY};
use rpack_contract::retry::while_held;
use walkdir::WalkDir;

use crate::error::fail;
use crate::layout::Layout;
use crate::tree::{self, Content, Tree};
use crate::ui;

/// Between an app folder's name and a number, it names the folder that saves the edited files.
const EDITED: &str = ".edited-";

/// The app that is there now. Paths are from its root.
#[derive(Default)]
pub struct Previous {
    root: PathBuf,
    recipe: String,
    /// All files that rpack wrote, with the digests that they had.
    written: BTreeMap<String, Option<String>>,
    /// The files that are as rpack wrote them.
    intact: BTreeMap<String, Content>,
    edited: BTreeSet<PathBuf>,
    /// Files, links and empty folders that rpack did not write.
    added: BTreeSet<PathBuf>,
}

fn inventory_path(root: &Path) -> Option<String> {
    [INVENTORY.to_owned(), tree::join(BUNDLE_APP_HOME, INVENTORY)].into_iter().find(|path| root.join(path).is_file())
}

pub fn is_app(folder: &Path) -> bool {
    inventory_path(folder).is_some()
}

/// Whether this is an app, the files that were saved from one, or a target's folder that holds only those.
pub fn is_from_packing(folder: &Path) -> bool {
    let is_app_or_edits = |path: &Path| is_app(path) || holds_edits(path);
    let entries: Vec<PathBuf> =
        fs_err::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    is_app_or_edits(folder) || (!entries.is_empty() && entries.iter().all(|entry| is_app_or_edits(entry)))
}

fn holds_edits(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once(EDITED).is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

impl Previous {
    pub fn read(root: &Path) -> Result<Self> {
        let mut previous = Self { root: root.to_owned(), ..Self::default() };
        let Ok(metadata) = root.symlink_metadata() else { return Ok(previous) };
        if metadata.is_dir() && fs_err::read_dir(root)?.next().is_none() {
            return Ok(previous);
        }
        let own = inventory_path(root).filter(|_| metadata.is_dir());
        let Some((inventory, own)) =
            own.and_then(|own| Some((Inventory::parse(&fs_err::read_to_string(root.join(&own)).ok()?)?, own)))
        else {
            fail!("{} exists, and rpack did not make it", root.display();
                  "move it away, or choose another folder with -o or another --name");
        };
        previous.recipe = inventory.jimage_key;

        let mut listed = Vec::new();
        for entry in WalkDir::new(root).min_depth(1) {
            let entry = entry?;
            let path = entry.path().strip_prefix(root)?.to_owned();
            let name = tree::portable(&path).unwrap_or_default();
            match inventory.digests.get(&name) {
                _ if entry.file_type().is_dir() => {
                    if !inventory.folders.contains(&name) && fs_err::read_dir(entry.path())?.next().is_none() {
                        previous.added.insert(path);
                    }
                }
                Some(Some(digest)) if entry.file_type().is_file() => listed.push((name, path, digest)),
                Some(Some(_)) => drop(previous.edited.insert(path)),
                None if name != own => drop(previous.added.insert(path)),
                Some(None) | None => {}
            }
        }
        let check = |(name, path, digest): (String, PathBuf, &String)| {
            let content = Content::from_disk(&root.join(&path))?;
            Ok(if content.digest()? == digest { Ok((name, content)) } else { Err(path) })
        };
        for checked in listed.into_par_iter().with_max_len(1).map(check).collect::<Result<Vec<_>>>()? {
            match checked {
                Ok((name, content)) => drop(previous.intact.insert(name, content)),
                Err(path) => drop(previous.edited.insert(path)),
            }
        }
        previous.written = inventory.digests;
        Ok(previous)
    }

    pub fn written(&self) -> impl Iterator<Item = &String> {
        self.written.keys()
    }

    /// Refuses to replace the folder if the app is to be made from files in it.
    pub fn check_holds_no_input(&self, inputs: &Tree, jdk: &Path) -> Result<()> {
        let Ok(real) = dunce::canonicalize(&self.root) else { return Ok(()) };
        let sources = inputs.files.values().filter_map(|file| file.content.disk_path());
        if let Some(input) = sources.chain([jdk]).find(|source| source.starts_with(&real)) {
            fail!("{} lies in {}, which packing would replace", input.display(), self.root.display();
                  "choose another folder with -o");
        }
        Ok(())
    }

    /// The runtime's image at `path`, if it was made by this recipe.
    pub fn image(&self, path: &str, recipe: &str) -> Option<Content> {
        self.intact.get(path).filter(|_| self.recipe == recipe).cloned()
    }

    /// Fills the empty folder `staged`. Returns the user's files that have no place in the new app.
    pub fn stage(&self, layout: &Layout<'_>, staged: &Path) -> Result<Vec<PathBuf>> {
        layout.tree.save_reusing(staged, |path, file, destination| {
            let is_same =
                |old: &Content| old.digest().ok().zip(file.content.digest().ok()).is_some_and(|(old, new)| old == new);
            // The old app shares a reused file, and must not change before it is replaced.
            self.intact.get(path).is_some_and(is_same)
                && file.has_metadata_of(&self.root.join(path)).unwrap_or(false)
                && fs_err::hard_link(self.root.join(path), destination).is_ok()
        })?;

        let config_files = &layout.config_files;
        let mut displaced = Vec::new();
        for path in self.added.iter().chain(&self.edited) {
            let (old, new) = (self.root.join(path), staged.join(path));
            if old.is_dir() && new.is_dir() {
                continue;
            }
            let name = tree::portable(path).unwrap_or_default();
            let is_config = config_files.contains(&name);
            // A bundle's seal allows no other file.
            if layout.folder.is_bundle || !(is_config || self.added.contains(path)) {
                displaced.push(path.clone());
            } else if is_config && old.is_file() {
                while_held(|| fs_err::remove_file(&new))?;
                carry(&old, &new)?;
                self.tell_of_kept_edit(&name, &layout.tree.files[&name].content)?;
            } else if new.symlink_metadata().is_err() && carry(&old, &new).is_ok() {
                ui::note(format_args!("kept {}, which is not from rpack", old.display()));
            } else {
                displaced.push(path.clone());
            }
        }
        Ok(displaced)
    }

    /// `packed` is what the file would have held.
    fn tell_of_kept_edit(&self, name: &str, packed: &Content) -> Result<()> {
        let path = self.root.join(name);
        let is_as_before = self.written.get(name).and_then(Option::as_deref) == Some(packed.digest()?);
        match packed.disk_path() {
            Some(source) if !is_as_before => ui::warn(format_args!(
                "kept the edited {}, so it lacks what is new in {}; remove it to get that",
                path.display(),
                source.display()
            )),
            _ => ui::note(format_args!("kept {}, which was edited", path.display())),
        }
        Ok(())
    }

    /// Saves files of the old app in a new folder beside it.
    pub fn set_aside(&self, displaced: &[PathBuf]) -> Result<()> {
        let name = self.root.file_name().unwrap_or_default().to_string_lossy();
        let mut folders = (1..).map(|number| self.root.with_file_name(format!("{name}{EDITED}{number}")));
        let Some(folder) = folders.find(|folder| !folder.exists()).filter(|_| !displaced.is_empty()) else {
            return Ok(());
        };
        for path in displaced {
            carry(&self.root.join(path), &folder.join(path))?;
            ui::warn(format_args!(
                "{} was changed after packing; it is saved as {}",
                self.root.join(path).display(),
                folder.join(path).display()
            ));
        }
        Ok(())
    }
}

/// Leaves the original where it is, in case the run goes no further.
fn carry(from: &Path, to: &Path) -> Result<()> {
    if fs_err::symlink_metadata(from)?.is_dir() {
        return Ok(fs_err::create_dir_all(to)?);
    }
    fs_err::create_dir_all(to.with_file_name(""))?;
    Ok(fs_err::hard_link(from, to).or_else(|_| fs_err::copy(from, to).map(drop))?)
}
