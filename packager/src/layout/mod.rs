//! Puts app, runtime and launchers together as one file tree, as the target's users expect it.

pub mod bundle;
pub mod desktop;
pub mod executable;
pub mod icon;
pub mod inventory;
mod settings;

use std::collections::HashMap;

use anyhow::Result;
use rpack_stub::settings::Settings;
use rpack_stub::stamp::Stamp;
use tempfile::TempDir;

use icon::Icon;
use inventory::Inventory;

use crate::analysis::Analysis;
use crate::error::{fail, misuse};
use crate::link::elf::Elf;
use crate::link::linux_libraries::SystemNeeds;
use crate::request::naming::{self, About, one_line};
use crate::request::{Association, Request};
use crate::target::Os;
use crate::tree::{self, Tree};
use crate::{sign, train};

/// An app that is ready for any format.
pub struct Package<'a> {
    pub request: &'a Request,
    pub about: &'a About,
    pub icon: Option<&'a Icon>,
    pub shape: Shape,
    /// From the root: the app's folder, or the `.app`.
    pub tree: Tree,
    /// The app's own comes first.
    pub launchers: Vec<PlacedLauncher>,
    /// For Linux.
    pub needs: Option<SystemNeeds>,
    /// Holds files of the tree that the user's signer made.
    pub signed_files: Option<TempDir>,
}

pub struct PlacedLauncher {
    /// As people read it.
    pub title: String,
    /// As files are named.
    pub name: String,
    pub path: String,
    /// The X11 class of the windows that it opens, by which a desktop finds their menu entry.
    pub window_class: String,
    pub gui: bool,
    pub settings: Settings,
}

/// The names that the output will have, known before any of it is made.
#[derive(Clone)]
pub struct Shape {
    pub name: String,
    pub is_bundle: bool,
}

impl Shape {
    pub fn of(request: &Request, about: &About) -> Self {
        let os = request.target.os();
        Self { name: naming::file_name(&about.name, os), is_bundle: os == Os::Macos && request.is_gui() }
    }

    pub fn root(&self) -> String {
        if self.is_bundle { format!("{}.app", self.name) } else { self.name.clone() }
    }

    /// A path from the app's home, as one from its root.
    pub fn in_home(&self, path: &str) -> String {
        tree::join(if self.is_bundle { bundle::HOME } else { "" }, path)
    }
}

impl<'a> Package<'a> {
    /// `runtime` is complete, with its image, whose `recipe` the next pack may recognise.
    pub fn assemble(
        analysis: &'a Analysis<'a>,
        icon: Option<&'a Icon>,
        runtime: Tree,
        needs: Option<SystemNeeds>,
        recipe: &str,
    ) -> Result<Self> {
        let Analysis { request, about, app, .. } = analysis;
        let (shape, os) = (Shape::of(request, about), request.target.os());
        let mut home = app.files.clone();
        home.graft("jre", runtime)?;
        home.graft("", settings::splash_images(analysis)?)?;
        let tree = home.below(&shape.in_home(""));
        let mut package = Self { request, about, icon, shape, tree, launchers: Vec::new(), needs, signed_files: None };

        package.add_launchers(analysis)?;
        if package.shape.is_bundle {
            bundle::add(&mut package)?;
        } else if os == Os::Linux {
            let share = desktop::files(&package, |launcher| launcher.name.clone())?;
            package.tree.graft("share", share)?;
        }
        package.check_paths()?;
        sign::jars(&mut package, app)?;
        train::add_archive(&mut package)?;
        package.write_settings();
        sign::binaries(&mut package)?;

        let mut inventory = Inventory::of(&package.tree, recipe)?;
        inventory.digests.extend(sign::changed_by_seal(&package)?.into_iter().map(|path| (path, None)));
        package.tree.put(package.shape.in_home(inventory::PATH), inventory.to_text());
        sign::seal(&mut package)?;
        Ok(package)
    }

    fn add_launchers(&mut self, analysis: &Analysis<'_>) -> Result<()> {
        let (request, os) = (self.request, self.request.target.os());
        let folder = if self.shape.is_bundle { bundle::EXECUTABLES } else { "" };
        let mut files = Tree::default();
        for (index, (launcher, entry_point)) in (0..).zip(request.launchers.iter().zip(&analysis.entry_points)) {
            let title = launcher.name.clone().unwrap_or_else(|| self.about.name.clone());
            let name = naming::file_name(&title, os);
            let path = tree::join(folder, &os.executable(&name));
            if files.files.contains_key(&path) {
                misuse!("two launchers are named {name}"; "give each --add-launcher a name of its own");
            }
            let console_twin = (launcher.gui && os == Os::Windows).then(|| (format!("{name}-console"), false));
            for (name, gui) in [(name.clone(), launcher.gui)].into_iter().chain(console_twin) {
                let mut bytes = executable::build(self, &name, gui)?;
                executable::stamp(&mut bytes, Stamp { index, payload_offset: 0 })?;
                if let Some((needs, elf)) = self.needs.as_mut().zip(Elf::parse(&bytes)) {
                    needs.glibc = needs.glibc.max(elf.glibc);
                    needs.libraries.extend(elf.needed);
                }
                files.put_executable(tree::join(folder, &os.executable(&name)), bytes);
            }
            let settings = settings::for_launcher(analysis, launcher, &name, entry_point);
            // The packer may have included a file of their own in its place.
            if !self.shape.is_bundle
                && !request.ignore_user_options
                && !self.tree.files.contains_key(&settings.options_file_name())
            {
                files.put(settings.options_file_name(), settings::options_file(&settings, os)?);
            }
            self.launchers.push(PlacedLauncher {
                title,
                name,
                path,
                window_class: entry_point.class.replace('.', "-"),
                gui: launcher.gui,
                settings,
            });
        }
        self.tree.graft("", files)
    }

    pub fn write_settings(&mut self) {
        for (index, launcher) in (0..).zip(&self.launchers) {
            self.tree.put(self.shape.in_home(&rpack_stub::settings::path(index)), launcher.settings.to_text());
        }
    }

    /// Refuses what the target's file system could not hold.
    fn check_paths(&self) -> Result<()> {
        let (target, hint) =
            (self.request.target, "rename it, or give it another place with --include SOURCE=DESTINATION");
        let mut seen: HashMap<String, &str> = HashMap::new();
        for path in self.tree.files.keys().map(String::as_str).chain(self.tree.folders()) {
            let key = if target.os() == Os::Linux { path.to_owned() } else { path.to_lowercase() };
            if let Some(other) = seen.insert(key, path) {
                fail!("{other} and {path} would be one file or folder on {target}"; "{hint}");
            }
            if target.os() == Os::Windows
                && path.contains(|letter: char| letter.is_control() || "<>:\"|?*\\".contains(letter))
            {
                fail!("Windows does not allow the name {path}"; "{hint}");
            }
        }
        Ok(())
    }

    pub fn describe(&self, association: &Association) -> String {
        one_line(
            &association
                .description
                .clone()
                .unwrap_or_else(|| format!("{} {} file", self.about.name, association.extension)),
        )
    }

    /// Whether the runtime can draw, and so wants fonts and perhaps a display.
    pub fn has_desktop(&self) -> bool {
        self.tree.files.keys().any(|path| tree::file_name(path) == "libawt.so")
    }
}
