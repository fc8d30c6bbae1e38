//! Finds the JavaFX `Application` that an app starts. Many apps have a plain main class that launches it,
//! since Java refuses to start an `Application` when JavaFX is on the class path.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;

use super::classes::Classes;
use super::{App, JAVAFX_APPLICATION};
use rpack_java_files::class_file::ClassFile;

/// An `Application` that is more steps away from the main class is some library's demo.
const FARTHEST: usize = 3;
const DEEPEST_HIERARCHY: usize = 50;

impl App {
    /// The nearest one to `main_class`, whose name has `/` between its parts. The result has dots.
    pub(super) fn javafx_application(&self, classes: &Classes<'_>, main_class: &str) -> Result<Option<String>> {
        let mut mentions = self.findings.mentions.values();
        if !mentions.any(|mentions| mentions.classes.contains_key(JAVAFX_APPLICATION.as_bytes())) {
            return Ok(None);
        }
        let start = self.manifest.get("Start-Class").map_or(main_class.to_owned(), |class| class.replace('.', "/"));
        let mut seen = HashSet::from([start.clone()]);
        let mut pending = VecDeque::from([(start, 0)]);
        while let Some((name, distance)) = pending.pop_front() {
            let Some(bytes) = read(classes, &name)? else { continue };
            if extends_application(classes, &bytes)? {
                return Ok(Some(name.replace('/', ".")));
            }
            if distance < FARTHEST {
                let unseen = named_classes(&bytes).into_iter().filter(|name| seen.insert(name.clone()));
                pending.extend(unseen.map(|name| (name, distance + 1)));
            }
        }
        Ok(None)
    }
}

/// Spring Boot keeps the app's own classes in a folder.
fn read(classes: &Classes<'_>, name: &str) -> Result<Option<Vec<u8>>> {
    if name.starts_with("java/") || name.starts_with("javafx/") {
        return Ok(None);
    }
    for entry in [name.to_owned(), format!("BOOT-INF/classes/{name}")] {
        if let Some(found) = classes.find(&entry)? {
            return Ok(Some(found.bytes));
        }
    }
    Ok(None)
}

fn extends_application(classes: &Classes<'_>, bytes: &[u8]) -> Result<bool> {
    let parent_of = |bytes: &[u8]| Some(ClassFile::parse(bytes)?.body()?.super_class?.to_owned());
    let mut parent = parent_of(bytes);
    for _ in 0..DEEPEST_HIERARCHY {
        match parent.as_deref() {
            Some(JAVAFX_APPLICATION) => return Ok(true),
            Some(name) => parent = read(classes, name)?.and_then(|bytes| parent_of(&bytes)),
            None => break,
        }
    }
    Ok(false)
}

/// Those that a class is linked to, and those that it may load by name.
fn named_classes(bytes: &[u8]) -> Vec<String> {
    let Some(class) = ClassFile::parse(bytes) else { return Vec::new() };
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter));
    let texts = class.text_ranges().filter_map(|range| str::from_utf8(&bytes[range]).ok());
    let dotted = texts.filter(|text| text.contains('.') && text.split('.').all(is_word));
    class.linked_classes().chain(dotted).map(|name| name.replace('.', "/")).collect()
}
