//! Finds the JavaFX `Application` that an app starts. Many apps have a plain main class that launches it,
//! since Java refuses to start an `Application` when JavaFX is on the class path.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use rpack_java_files::class_file::ClassFile;

use super::classes::Classes;
use super::contents::App;
use super::spring_boot;

pub const APPLICATION: &str = "javafx/application/Application";
/// The module that has [`APPLICATION`].
pub const GRAPHICS_MODULE: &str = "javafx.graphics";
pub const ADD_JAVAFX_HINT: &str = "add JavaFX's jars or jmods for the target with --module-path";

/// An `Application` that is more steps away from the main class is some library's demo.
const FARTHEST: usize = 3;
/// No more superclasses than this are followed, since malformed classes may extend each other.
const MOST_SUPERCLASSES: usize = 50;

impl App {
    /// Whether JavaFX's own classes are among the app's.
    pub fn carries_javafx(&self) -> bool {
        self.findings.has_package_of(APPLICATION)
    }
}

/// Returns the `Application` that is nearest to `main_class`. That name has slashes, and the result has dots.
pub fn find_application(app: &App, classes: &Classes<'_>, main_class: &str) -> Result<Option<String>> {
    if !app.findings.mentions.values().any(|mentions| mentions.classes.contains_key(APPLICATION.as_bytes())) {
        return Ok(None);
    }
    let start = match spring_boot::start_class(&app.manifest) {
        Some(class) => class.replace('.', "/"),
        None => main_class.to_owned(),
    };
    let mut seen = HashSet::from([start.clone()]);
    let mut pending = VecDeque::from([(start, 0)]);
    while let Some((name, distance)) = pending.pop_front() {
        let Some(bytes) = read_own_class(classes, &name)? else { continue };
        if extends_application(classes, &bytes)? {
            return Ok(Some(name.replace('/', ".")));
        }
        if distance == FARTHEST {
            continue;
        }
        for named in named_classes(&bytes) {
            if seen.insert(named.clone()) {
                pending.push_back((named, distance + 1));
            }
        }
    }
    Ok(None)
}

/// Returns `None` for a class of Java or JavaFX, and for one that the app does not have.
pub fn read_own_class(classes: &Classes<'_>, name: &str) -> Result<Option<Vec<u8>>> {
    if name.starts_with("java/") || name.starts_with("javafx/") {
        return Ok(None);
    }
    for candidate in [name.to_owned(), format!("{}{name}", spring_boot::CLASSES_FOLDER)] {
        if let Some(found) = classes.find(&candidate)? {
            return Ok(Some(found.bytes));
        }
    }
    Ok(None)
}

pub fn extends_application(classes: &Classes<'_>, bytes: &[u8]) -> Result<bool> {
    let mut superclass = superclass_of(bytes);
    for _ in 0..MOST_SUPERCLASSES {
        let Some(name) = superclass else { break };
        if name == APPLICATION {
            return Ok(true);
        }
        superclass = read_own_class(classes, &name)?.and_then(|bytes| superclass_of(&bytes));
    }
    Ok(false)
}

fn superclass_of(bytes: &[u8]) -> Option<String> {
    let body = ClassFile::parse(bytes)?.body()?;
    body.super_class.map(str::to_owned)
}

/// Returns the classes that a class is linked to, and those that it may load by name.
pub fn named_classes(bytes: &[u8]) -> Vec<String> {
    let Some(class) = ClassFile::parse(bytes) else { return Vec::new() };
    let texts = class.texts().filter_map(|text| str::from_utf8(text).ok());
    let for_reflection = texts.filter(|text| is_qualified_name(text));
    class.linked_classes().chain(for_reflection).map(|name| name.replace('.', "/")).collect()
}

/// Whether the text looks like `com.example.Main`.
fn is_qualified_name(text: &str) -> bool {
    let is_name_letter = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
    text.contains('.') && text.split('.').all(|part| !part.is_empty() && part.chars().all(is_name_letter))
}
