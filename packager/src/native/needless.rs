//! Tells which of the libraries in jars the target has no use for. In doubt, a library is needed.

use std::collections::BTreeSet;

use super::library::Library;
use super::names;
use crate::app::scan::without_classes_folder;
use crate::jar::Jar;
use crate::target::{Os, Target};
use crate::tree;

/// Web servers hand out the files in these folders of a jar, to users of any platform.
const SERVED_FOLDERS: [&str; 3] = ["META-INF/resources", "public", "static"];

pub struct Needless<'a> {
    target: Target,
    /// The app has a build for the target of each of these.
    families: BTreeSet<&'a str>,
}

impl<'a> Needless<'a> {
    /// `libraries` are all of the app's.
    pub fn new(libraries: &'a [Library], target: Target) -> Self {
        let for_target = libraries.iter().filter(|library| library.is_for(target));
        Self { target, families: for_target.map(|library| library.family.as_str()).collect() }
    }

    /// `library` is an entry of `jar`.
    pub fn includes(&self, library: &Library, jar: &Jar) -> bool {
        if library.is_for(self.target) || library.serves_any_processor {
            return false;
        }
        self.is_chosen_by_platform(library) && !is_served(library, jar) && !self.may_serve_a_program(library, jar)
    }

    /// Any other library may be mere data, such as a sample or a template.
    fn is_chosen_by_platform(&self, library: &Library) -> bool {
        self.families.contains(library.family.as_str())
            || names::names_a_system(&library.path)
            || names::is_bound_to_its_system(&library.path)
    }

    /// Windows runs 32-bit programs too, and they load the libraries beside them.
    fn may_serve_a_program(&self, library: &Library, jar: &Jar) -> bool {
        if self.target.os() != Os::Windows || !library.is_for_os(Os::Windows) {
            return false;
        }
        let is_program_beside =
            |name: &str| tree::has_extension(name, &["exe"]) && tree::parent(name) == tree::parent(&library.path);
        jar.names().any(|name| str::from_utf8(name).is_ok_and(is_program_beside))
    }
}

fn is_served(library: &Library, jar: &Jar) -> bool {
    if tree::has_extension(&jar.name, &["war"]) && !tree::is_within(&library.path, "WEB-INF") {
        return true;
    }
    SERVED_FOLDERS.iter().any(|folder| tree::is_within(without_classes_folder(&library.path), folder))
}
