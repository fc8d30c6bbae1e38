//! The app's folders and files, and the components that own them.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use rayon::prelude::*;

use super::cabinets::Member;
use super::database::row;
use super::{CURRENT_USER, HOME, Installer, SETUP, file_version, with_short_name};
use crate::error::fail;
use crate::tree;

const MOST_COMPONENTS: usize = 65_535;
const VITAL: i32 = 512;
const ON_REMOVAL: i32 = 2;
/// An upgrade puts its own version of an edited file beside it, with this added to the name.
const NEW_EXTENSION: &str = "rpack-new";

impl Installer<'_> {
    pub(super) fn add_files(&mut self, members: &[Member<'_>]) -> Result<()> {
        let folder_ids = self.add_folders();
        let mut versions: Vec<_> =
            members.par_iter().map(|member| file_version::of(&member.file.content)).collect::<Result<_, _>>()?;

        // Windows looks at the version of a component's first file only, so a versioned file has its
        // own. The others share one for each folder, since there may be more files than components.
        let mut components: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, member) in members.iter().enumerate() {
            let owner = if versions[index].is_some() { member.path } else { tree::parent(member.path) };
            components.entry(owner).or_default().push(index);
        }
        if self.tables.count("Component") + components.len() > MOST_COMPONENTS {
            fail!("the app has {} folders and programs, which is more than an msi holds", components.len();
                  "ship it as zip, or put its small files in a jar");
        }

        for indices in components.values() {
            let first = &members[indices[0]];
            // A component with other files is another component, and must have another id.
            let paths: Vec<&str> = indices.iter().map(|index| members[*index].path).collect();
            let purpose = format!("file {}", paths.join("|"));
            self.add_file_component(&first.id, &purpose, &folder_ids[tree::parent(first.path)]);
            for &index in indices {
                let Member { id, path, file } = &members[index];
                let version = versions[index].take().unwrap_or_default();
                row!(
                    self.tables,
                    File {
                        File: id.as_str(),
                        Component_: first.id.as_str(),
                        FileName: with_short_name(folder_ids.len() + index, tree::file_name(path)),
                        FileSize: file.content.size() as i32,
                        Version: version.version,
                        Language: version.languages,
                        Attributes: VITAL,
                        Sequence: index as i32 + 1,
                    }
                );
            }
        }
        self.remove_new_defaults(&folder_ids);
        Ok(())
    }

    /// The custom actions find an installed version by the value that this writes.
    pub(super) fn add_setup_component(&mut self) {
        self.add_registry_component(SETUP, SETUP, "");
        row!(
            self.tables,
            Registry {
                Registry: SETUP,
                Root: CURRENT_USER,
                Key: format!("Software\\{}", self.layout.about.identifier),
                Name: "InstallDir",
                Value: format!("[{HOME}]"),
                Component_: SETUP,
            }
        );
    }

    /// Returns each folder's key, by its path.
    fn add_folders(&mut self) -> HashMap<String, String> {
        let mut add = |id: &str, parent: &str, name: &str| {
            row!(self.tables, Directory { Directory: id, Directory_Parent: parent, DefaultDir: name });
        };
        add("TARGETDIR", "", "SourceDir");
        add("LocalAppDataFolder", "TARGETDIR", ".");
        add("ProgramMenuFolder", "TARGETDIR", ".");
        add("Programs", "LocalAppDataFolder", "Programs");
        add(HOME, "Programs", &with_short_name(0, &self.layout.folder.root()));

        let mut ids = HashMap::from([(String::new(), HOME.to_owned())]);
        let mut in_order = vec![HOME.to_owned()];
        for (number, folder) in (1..).zip(self.layout.tree.folders()) {
            let id = format!("D{number}");
            add(&id, &ids[tree::parent(folder)], &with_short_name(number, tree::file_name(folder)));
            ids.insert(folder.to_owned(), id.clone());
            in_order.push(id);
        }
        for id in in_order.iter().map(String::as_str) {
            row!(self.tables, CreateFolder { Directory_: id, Component_: SETUP });
            row!(self.tables, RemoveFile { FileKey: id, Component_: SETUP, DirProperty: id, InstallMode: ON_REMOVAL });
        }
        ids
    }

    fn remove_new_defaults(&mut self, folder_ids: &HashMap<String, String>) {
        for (number, path) in self.config_files.iter().enumerate() {
            row!(
                self.tables,
                RemoveFile {
                    FileKey: format!("N{number}"),
                    Component_: SETUP,
                    FileName: with_short_name(number, &format!("{}.{NEW_EXTENSION}", tree::file_name(path))),
                    DirProperty: folder_ids[tree::parent(path)].as_str(),
                    InstallMode: ON_REMOVAL,
                }
            );
        }
    }
}
