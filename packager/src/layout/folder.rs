//! The name and the kind of an app's folder, which are known before any of it is made.

use rpack_contract::app::layout::BUNDLE_APP_HOME;

use super::paths;
use crate::app::about::About;
use crate::names;
use crate::target::{Os, Target};
use crate::tree;

#[derive(Clone)]
pub struct AppFolder {
    name: String,
    /// Whether it is a macOS `.app`, whose home lies within it.
    pub is_bundle: bool,
}

impl AppFolder {
    pub fn new(about: &About, target: Target, is_gui: bool) -> Self {
        Self { name: names::file_name(&about.name, target.os()), is_bundle: target.os() == Os::Macos && is_gui }
    }

    /// Its name in archives and packages.
    pub fn root(&self) -> String {
        if self.is_bundle { paths::decomposed(&self.root_as_typed()) } else { self.root_as_typed() }
    }

    fn root_as_typed(&self) -> String {
        let extension = if self.is_bundle { ".app" } else { "" };
        names::readable_by_java(&format!("{}{extension}", self.name))
    }

    /// Its path from the output folder. No seal covers its name, so scripts find it as it was typed.
    /// A target that the user named is part of that path, so that several can lie side by side.
    pub fn in_output(&self, named_target: Option<Target>) -> String {
        let Some(target) = named_target else { return self.root_as_typed() };
        let for_target = names::readable_by_java(&format!("{}-{target}", self.name));
        if self.is_bundle { tree::join(&for_target, &self.root_as_typed()) } else { for_target }
    }

    /// Turns a path from the app's home into one from its root.
    pub fn in_home(&self, path: &str) -> String {
        if self.is_bundle { tree::join(BUNDLE_APP_HOME, &paths::decomposed(path)) } else { path.to_owned() }
    }

    /// Turns a path from the root into one from the app's home, if it lies there.
    pub fn strip_home<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.is_bundle { tree::strip_folder(path, BUNDLE_APP_HOME) } else { Some(path) }
    }
}
