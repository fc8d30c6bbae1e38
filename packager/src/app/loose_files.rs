//! Reads the files that ship outside jars: those that are included, and those of class folders.
//!
//! Everybody can read a packed app. So a file that only its owner may read, which is how people keep
//! passwords and keys, does not ship just because it lies in a folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rpack_contract::app::layout::is_in_config_folder;

use super::scan::{JAR_EXTENSIONS, NATIVE_EXTENSIONS};
use crate::request::CodeRequest;
use crate::tree::{self, Tree};
use crate::{host, ui};

/// The warning of withheld files names no more than this many.
const MOST_LISTED: usize = 10;

const KEY_EXTENSIONS: [&str; 9] = ["jceks", "jks", "key", "keystore", "keytab", "p12", "pem", "pfx", "pkcs12"];

/// What put a file or folder into the app.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// The user named it.
    User,
    /// A `Class-Path` names a folder below the one that `main_jar` is in.
    ManifestInside { main_jar: &'a Path },
    /// A `Class-Path` names a folder elsewhere.
    ManifestOutside,
    /// It is a distribution, which ships but for these real paths.
    Distribution { left_out: &'a [PathBuf] },
}

pub struct LooseFiles<'a> {
    request: &'a CodeRequest,
    /// This tells rpack's own output, which a folder may hold.
    is_output: &'a dyn Fn(&Path) -> bool,
    /// The real paths of all that the user named.
    named: HashSet<PathBuf>,
    /// The sources of the private files that were left out, by the places that they would have had.
    withheld: BTreeMap<String, PathBuf>,
}

impl<'a> LooseFiles<'a> {
    /// `class_path` is the one that the user named.
    pub fn new(request: &'a CodeRequest, class_path: &[PathBuf], is_output: &'a dyn Fn(&Path) -> bool) -> Self {
        let included = request.includes.iter().map(|include| &include.source);
        let named = included.chain(class_path).filter_map(|path| dunce::canonicalize(path).ok()).collect();
        Self { request, is_output, named, withheld: BTreeMap::new() }
    }

    /// Returns a tree with the file `source` at `place`, or with the files of the folder `source` below `place`.
    pub fn read(&mut self, source: &Path, place: &str, origin: Origin<'_>) -> Result<Tree> {
        let is_left_out = |path: &Path| match origin {
            Origin::Distribution { left_out } => {
                left_out.iter().any(|left_out| left_out == path) || is_broken_link(path)
            }
            _ => false,
        };
        let mut files = Tree::from_disk(source, place, |path| is_left_out(path) || (self.is_output)(path))?;
        if source.is_dir() {
            self.withhold_private(&mut files, &dunce::canonicalize(source)?, origin)?;
        }
        // Servers and script engines tell by a file's date whether what they compiled from it is stale.
        files.keep_dates(self.request.latest_date)?;
        Ok(files)
    }

    /// Takes the private files out of `files`, which were read from `folder`.
    fn withhold_private(&mut self, files: &mut Tree, folder: &Path, origin: Origin<'_>) -> Result<()> {
        let origin = if self.named.contains(folder) { Origin::User } else { origin };
        let mut private = private_files(files, folder, origin)?;
        // With a umask of 077 every file is private, and the modes single out no secret.
        let is_all_private = private.len() == files.files.len();
        let ships_whole = match origin {
            Origin::User | Origin::Distribution { .. } => is_all_private,
            Origin::ManifestInside { main_jar } => is_all_private && host::is_private(main_jar)?,
            Origin::ManifestOutside => false,
        };
        if ships_whole {
            if !private.is_empty() {
                let folder = folder.display();
                ui::note(format_args!("only you may read the files in {folder}; in the app, everybody may"));
            }
            return Ok(());
        }
        if matches!(origin, Origin::Distribution { .. }) {
            release_private_configuration(files, &mut private);
        }
        for (place, source) in private {
            if !is_code(&place) && !self.is_named(&place, &source) {
                files.files.remove(&place);
                self.withheld.insert(place, source);
            }
        }
        Ok(())
    }

    /// Whether the user named this very file, by its place or by its source.
    fn is_named(&self, place: &str, source: &Path) -> bool {
        let names_place = |typed: &String| tree::normalize(&typed.replace('\\', "/")).as_deref() == Some(place);
        self.request.named_places.iter().any(names_place)
            || dunce::canonicalize(source).is_ok_and(|real| self.named.contains(&real))
    }

    /// `shipped` are all the app's files. Another option may have put one there that was left out at first.
    pub fn warn_of_withheld(&self, shipped: &Tree) {
        let missing: Vec<_> = self.withheld.iter().filter(|(place, _)| !shipped.files.contains_key(*place)).collect();
        let Some((first_place, first_source)) = missing.first() else { return };
        let mut list = String::new();
        for (_, source) in missing.iter().take(MOST_LISTED) {
            list += &format!("\n  {}", source.display());
        }
        if missing.len() > MOST_LISTED {
            list += &format!("\n  and {} more", missing.len() - MOST_LISTED);
        }
        ui::warn(format_args!(
            "these files are left out, since only their owner may read them:{list}\n\
             To ship one, make it readable for all, or name it: --include '{}={first_place}'",
            first_source.display()
        ));
    }
}

/// A distribution's script could make no use of such a link either, so it is left out with a warning.
fn is_broken_link(path: &Path) -> bool {
    let is_broken = path.is_symlink() && !path.exists();
    if is_broken {
        ui::warn(format_args!("{} is a link to nothing, and is left out", path.display()));
    }
    is_broken
}

/// Servers come with a private folder of default settings, and cannot start without it. Where all files of such a
/// folder are private, the modes single out no secret, so this takes all but keys and key stores off the list.
fn release_private_configuration(files: &Tree, private: &mut BTreeMap<String, PathBuf>) {
    let with_public_files: HashSet<&str> =
        files.files.keys().filter(|place| !private.contains_key(*place)).map(|place| tree::parent(place)).collect();
    let is_released = |place: &str| {
        is_in_config_folder(place)
            && !with_public_files.contains(tree::parent(place))
            && !tree::has_extension(place, &KEY_EXTENSIONS)
    };
    let released = private.extract_if(.., |place, _| is_released(place));
    let folders: BTreeSet<PathBuf> =
        released.map(|(_, source)| source.parent().unwrap_or(&source).to_owned()).collect();
    for folder in folders {
        ui::warn(format_args!("only you may read the files in {}; in the app, everybody may", folder.display()));
    }
}

/// Returns the sources of the private files, by their places. A file in a private folder is private too.
fn private_files(files: &Tree, folder: &Path, origin: Origin<'_>) -> Result<BTreeMap<String, PathBuf>> {
    // A user who names a folder has decided about the folder itself, so its own mode does not count.
    let is_named = matches!(origin, Origin::User | Origin::Distribution { .. });
    let mode_counts = |path: &Path| if path == folder { !is_named } else { path.starts_with(folder) };
    // Each folder's mode is read only once.
    let mut public_folders = HashSet::new();
    let mut private = BTreeMap::new();
    for (place, file) in &files.files {
        let Some(source) = file.content.disk_path() else { continue };
        for path in source.ancestors().take_while(|path| mode_counts(path)) {
            if public_folders.contains(path) {
                continue;
            }
            if host::is_private(path)? {
                private.insert(place.clone(), source.to_owned());
                break;
            }
            if path != source {
                public_folders.insert(path);
            }
        }
    }
    Ok(private)
}

/// Build tools and downloaders often leave code private, by way of a temporary file, and the app needs it.
fn is_code(place: &str) -> bool {
    tree::has_extension(place, &JAR_EXTENSIONS)
        || tree::has_extension(place, &NATIVE_EXTENSIONS)
        || tree::has_extension(place, &["class"])
}
