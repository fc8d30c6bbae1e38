//! Puts app, runtime and launchers together as one file tree, as the target's users expect it.

pub mod bundle;
pub mod desktop;
pub mod executable;
pub mod icon;
pub mod inventory;
mod paths;
mod settings;

use anyhow::Result;
use rpack_stub::settings::Settings;
use rpack_stub::stamp::Stamp;
use tempfile::TempDir;

use icon::Icon;
use inventory::Inventory;

use crate::analysis::Analysis;
use crate::app::entry::EntryPoint;
use crate::error::misuse;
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
    /// The app's own jar or class folder, from its home. All other code is its dependencies.
    pub main_code: String,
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
    /// With dots in its name.
    pub main_class: String,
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

    /// The app's folder in archives and packages.
    pub fn root(&self) -> String {
        if self.is_bundle { paths::decomposed(&self.root_as_typed()) } else { self.root_as_typed() }
    }

    fn root_as_typed(&self) -> String {
        naming::readable_by_java(&if self.is_bundle { format!("{}.app", self.name) } else { self.name.clone() })
    }

    /// The app's folder, from the output folder. No seal covers its name, so scripts find it as it was typed.
    pub fn output_folder(&self, request: &Request) -> String {
        if !request.target_is_named {
            return self.root_as_typed();
        }
        let for_target = naming::readable_by_java(&format!("{}-{}", self.name, request.target));
        if self.is_bundle { tree::join(&for_target, &self.root_as_typed()) } else { for_target }
    }

    /// A path from the app's home, as one from its root.
    pub fn in_home(&self, path: &str) -> String {
        if self.is_bundle { tree::join(bundle::HOME, &paths::decomposed(path)) } else { path.to_owned() }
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
        let main_code = app.main_code().path.clone();
        let mut package =
            Self { request, about, icon, shape, tree, main_code, launchers: Vec::new(), needs, signed_files: None };

        package.add_launchers(analysis)?;
        let twin = executable::utf8_twin(&package)?;
        package.tree.graft("", twin)?;
        if package.shape.is_bundle {
            bundle::add(&mut package)?;
        } else if os == Os::Linux {
            let share = desktop::files(&package, |launcher| launcher.name.clone())?;
            package.tree.graft("share", share)?;
        }
        paths::check(&package.tree, request.target)?;
        if package.shape.is_bundle {
            package.decompose_names();
        }
        sign::jars(&mut package)?;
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
                main_class: entry_point.class.clone(),
                window_class: window_class(entry_point),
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

    /// Gives the files, and all that names them, the names that they will have on a Mac.
    fn decompose_names(&mut self) {
        self.tree = std::mem::take(&mut self.tree).renamed(paths::decomposed);
        for PlacedLauncher { name, path, settings, .. } in &mut self.launchers {
            let in_settings = (settings.class_path.iter_mut())
                .chain(&mut settings.module_path)
                .chain(&mut settings.code)
                .chain(&mut settings.working_dir);
            for text in in_settings.chain([name, path]) {
                *text = paths::decomposed(text);
            }
        }
        self.main_code = paths::decomposed(&self.main_code);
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

/// JavaFX names its windows after the `Application` class. AWT takes the main class, with dashes for dots.
fn window_class(entry_point: &EntryPoint) -> String {
    entry_point.javafx_application.clone().unwrap_or_else(|| entry_point.class.replace('.', "-"))
}
