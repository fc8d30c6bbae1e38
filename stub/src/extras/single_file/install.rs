//! An *install* is a numbered folder that holds one version of a single-file app, and the app's own data.
//!
//! An app has one install. It gets a second only if a new version starts while an older one runs, and
//! the two are merged once either is idle. Beside the folder `1` lie `1.state`, `1.index` (the list
//! of the files that were unpacked) and `1.in-use`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rpack_contract::app::shipped::Shipped;
use rpack_contract::cache::lock::{self, IN_USE_EXTENSION};
use rpack_contract::executable::payload::Index;
use rpack_contract::record::Record;
use rpack_contract::retry;

use super::merge::SetAside;
use super::unpack::Payload;

const STATE_EXTENSION: &str = "state";
const INDEX_EXTENSION: &str = "index";

pub struct Install {
    pub folder: PathBuf,
    state: State,
    /// The state as its file has it, which spares a launch from writing the same again.
    saved_state: State,
}

#[derive(Default, Clone, PartialEq)]
struct State {
    /// The key of the version that is unpacked whole. It is empty while the version changes.
    key: String,
    /// The name of the app's folder in the install.
    root: String,
    /// The main classes of the versions that have used the install. See [`Index::main_class`].
    main_classes: Vec<String>,
    /// The file that was started last.
    executable: String,
    /// The folders of rpack 0.1.0 whose data has been taken over.
    imported: Vec<String>,
}

impl Install {
    /// The installs of this app among those of its identifier, in the order of their numbers.
    pub fn all_of_app(folder: &Path, index: &Index, executable: &Path) -> io::Result<Vec<Self>> {
        let mut numbers = Vec::new();
        for entry in fs::read_dir(folder)? {
            if let Ok(number) = entry?.file_name().to_string_lossy().parse::<u32>() {
                numbers.push(number);
            }
        }
        numbers.sort_unstable();
        let mut installs: Vec<Self> =
            numbers.iter().map(|number| Self::read(folder.join(number.to_string()))).collect();
        installs.retain(|install| install.belongs_to(index, executable));
        Ok(installs)
    }

    pub fn create(folder: &Path) -> io::Result<Self> {
        let mut number = 1;
        while folder.join(number.to_string()).exists() {
            number += 1;
        }
        let folder = folder.join(number.to_string());
        fs::create_dir(&folder)?;
        Ok(Self { folder, state: State::default(), saved_state: State::default() })
    }

    fn read(folder: PathBuf) -> Self {
        let text = fs::read_to_string(folder.with_extension(STATE_EXTENSION)).unwrap_or_default();
        let record = Record::parse(&text).unwrap_or_default();
        let state = State {
            key: record.optional("key").unwrap_or_default(),
            root: record.optional("root").unwrap_or_default(),
            main_classes: record.all("main-class"),
            executable: record.optional("executable").unwrap_or_default(),
            imported: record.all("imported"),
        };
        Self { folder, saved_state: state.clone(), state }
    }

    /// Unrelated apps can get the same identifier by default, as any two `app.jar` may. A file that
    /// has replaced the one that was started last is the same app, whatever its main class.
    fn belongs_to(&self, index: &Index, executable: &Path) -> bool {
        let known = &self.state.main_classes;
        // An empty main class shows that the identifier was chosen, and so is the app's alone.
        let is_identifier_chosen = index.main_class.is_empty() || known.iter().any(String::is_empty);
        let is_replacement = self.state.executable == executable.to_string_lossy();
        is_identifier_chosen || known.is_empty() || known.contains(&index.main_class) || is_replacement
    }

    /// Whether this very version is unpacked here.
    pub fn holds(&self, index: &Index) -> bool {
        self.state.key == index.key
    }

    pub fn root(&self) -> PathBuf {
        self.folder.join(&self.state.root)
    }

    /// Files are written under this name and a number, and then moved into the app.
    pub fn draft_prefix(&self) -> PathBuf {
        self.folder.with_extension("draft")
    }

    pub fn shipped(&self) -> Shipped {
        let index = File::open(self.folder.with_extension(INDEX_EXTENSION)).and_then(|mut file| Index::read(&mut file));
        Shipped::of_index(self.root(), index.unwrap_or_default())
    }

    pub fn is_in_use(&self) -> bool {
        lock::is_held(&self.folder.with_extension(IN_USE_EXTENSION))
    }

    /// The install counts as in use while the returned file is open.
    pub fn mark_in_use(&self) -> io::Result<File> {
        let file = lock::open(&self.folder.with_extension(IN_USE_EXTENSION))?;
        file.lock_shared()?;
        Ok(file)
    }

    /// Puts another version in an idle install. If this is cut short, the next launch just does it again.
    pub fn put_version(&mut self, payload: &Payload<'_>, set_aside: &SetAside) -> io::Result<()> {
        let index = &payload.index;
        self.state.key.clear();
        self.note_launch(index, payload.executable)?;
        self.shipped().remove_unchanged()?;
        let old_root = self.root();
        let new_root = self.folder.join(&index.root);
        if !self.state.root.is_empty() && old_root != new_root && old_root.exists() {
            retry::while_held(|| fs::rename(&old_root, &new_root))?;
        }
        self.state.root.clone_from(&index.root);
        self.save_state()?;

        payload.make_room(&new_root, set_aside)?;
        self.replace(INDEX_EXTENSION, &index.to_bytes())?;
        payload.write_missing(&new_root, &self.draft_prefix())?;
        self.state.key.clone_from(&index.key);
        self.save_state()
    }

    /// Remembers all that `other` does, which is being merged into this install.
    pub fn inherit_history(&mut self, other: &Self) {
        for class in &other.state.main_classes {
            add_once(&mut self.state.main_classes, class);
        }
        for folder in &other.state.imported {
            self.note_import(folder);
        }
    }

    pub fn has_imported(&self, folder: &str) -> bool {
        self.state.imported.iter().any(|imported| imported == folder)
    }

    pub fn note_import(&mut self, folder: &str) {
        add_once(&mut self.state.imported, folder);
    }

    pub fn note_launch(&mut self, index: &Index, executable: &Path) -> io::Result<()> {
        add_once(&mut self.state.main_classes, &index.main_class);
        self.state.executable = executable.to_string_lossy().into_owned();
        self.save_state()
    }

    fn save_state(&mut self) -> io::Result<()> {
        let state = &self.state;
        if *state == self.saved_state {
            return Ok(());
        }
        let mut record = Record::default();
        record
            .put("key", &state.key)
            .put("root", &state.root)
            .put_all("main-class", &state.main_classes)
            .put("executable", &state.executable)
            .put_all("imported", &state.imported);
        self.replace(STATE_EXTENSION, record.to_string().as_bytes())?;
        self.saved_state = state.clone();
        Ok(())
    }

    fn replace(&self, extension: &str, contents: &[u8]) -> io::Result<()> {
        let draft = self.draft_prefix();
        fs::write(&draft, contents)?;
        retry::while_held(|| fs::rename(&draft, self.folder.with_extension(extension)))
    }

    /// The install must be idle, and its user's files must have been moved out.
    pub fn remove(self) -> io::Result<()> {
        retry::while_held(|| fs::remove_dir_all(&self.folder))?;
        for extension in [STATE_EXTENSION, INDEX_EXTENSION, IN_USE_EXTENSION] {
            let _ = fs::remove_file(self.folder.with_extension(extension));
        }
        Ok(())
    }
}

fn add_once(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|known| known == item) {
        list.push(item.to_owned());
    }
}
