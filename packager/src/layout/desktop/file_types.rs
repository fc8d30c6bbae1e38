//! The MIME types behind an app's file associations. A desktop offers an app by a file's type, so the
//! app must name the types that the system gives its extensions, and may define only new ones.

use std::collections::BTreeSet;

use crate::layout::laid_out::Layout;
use crate::names::slug;
use crate::request::Association;

/// `scripts/list-file-types` writes it, and tells its format.
const KNOWN_TYPES: &str = include_str!("known_types.txt");
/// A pattern of the system's database has this weight unless it states another.
const USUAL_WEIGHT: u32 = 50;
const LOW_WEIGHT: u32 = 40;

#[derive(Default)]
pub struct FileTypes {
    /// The types that the menu entry says the app opens.
    pub opened: BTreeSet<String>,
    /// What the app adds to the system's database.
    pub defined: Vec<Definition>,
}

/// An entry for the system's database. What is empty is left out.
#[derive(Default)]
pub struct Definition {
    pub mime_type: String,
    pub description: String,
    /// The known type of which this is a kind.
    pub parent: String,
    pub extension: String,
}

impl Definition {
    /// The heavier pattern wins, so ours gives way to another package's for the same extension. But
    /// `*.scene.json` must not lose to `*.json`.
    pub fn weight(&self) -> u32 {
        if self.extension.contains('.') { USUAL_WEIGHT } else { LOW_WEIGHT }
    }
}

impl FileTypes {
    pub fn of(layout: &Layout<'_>) -> Self {
        let mut types = Self::default();
        for association in &layout.request.associations {
            types.add(layout, association);
        }
        types
    }

    fn add(&mut self, layout: &Layout<'_>, association: &Association) {
        let extension = association.extension.to_lowercase();
        let description = layout.describe(association);
        let known = KnownExtension::look_up(&extension);
        self.opened.extend(known.types.iter().map(|name| (*name).to_owned()));

        // A type that the user gave is either known, and then the parent of ours, or it is new.
        let mut parent = String::new();
        let mut new_type = None;
        if let Some(given) = &association.mime_type {
            let name = known_spelling(given);
            self.opened.insert(name.unwrap_or(given).to_owned());
            match name {
                Some(name) => parent = name.to_owned(),
                None => new_type = Some(given.clone()),
            }
        }

        let Some(known_type) = known.types.first() else {
            let invented = || format!("application/x-{}-{extension}", slug(&layout.about.name));
            let mime_type = new_type.unwrap_or_else(invented);
            self.opened.insert(mime_type.clone());
            self.defined.push(Definition { mime_type, description, parent, extension });
            return;
        };
        if let Some(mime_type) = new_type {
            self.defined.push(Definition { mime_type, description, ..Definition::default() });
        }
        if !known.is_on_older_systems {
            self.defined.push(Definition { mime_type: (*known_type).to_owned(), extension, ..Definition::default() });
        }
    }
}

#[derive(Default)]
struct KnownExtension {
    /// There are several where the content decides, or where a type has been renamed.
    types: Vec<&'static str>,
    is_on_older_systems: bool,
}

impl KnownExtension {
    fn look_up(extension: &str) -> Self {
        let mut known = Self::default();
        for (name, extensions) in known_types() {
            // A `?` marks an extension that only newer systems know.
            for listed in extensions {
                if listed.trim_end_matches('?') == extension {
                    known.types.push(name);
                    known.is_on_older_systems |= !listed.ends_with('?');
                }
            }
        }
        known
    }
}

/// Letter case does not tell types apart.
fn known_spelling(mime_type: &str) -> Option<&'static str> {
    known_types().map(|(name, _)| name).find(|name| name.eq_ignore_ascii_case(mime_type))
}

/// Gives each type with its extensions.
fn known_types() -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
    KNOWN_TYPES.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.split(' ');
        Some((words.next()?, words))
    })
}
