//! Merges the lists that `-XX:DumpLoadedClassList` writes.
//!
//! A line is `class`, `class id: 7`, a hint that begins with `@`, or, for a class of one of the
//! app's own loaders, `class id: 7 super: 1 interfaces: 2 3 source: path`. Ids are each list's own.
//! Our own stored list also has `!class` for a class that must not be archived.

use std::collections::{BTreeMap, BTreeSet};

use crate::options::search::begins_with_any;

/// A list stops growing here, for apps that make up new classes on every run.
const MOST_LINES: usize = 200_000;

const COMMENT_SIGN: char = '#';
const HINT_SIGN: char = '@';
const EXCLUSION_SIGN: char = '!';
const SOURCE_LABEL: &str = " source: ";
/// The hints for the code behind method handles name no class, but a kind in brackets.
const JDK_SUBJECTS: [&str; 4] = ["java/", "jdk/internal/", "sun/", "["];

#[derive(Default)]
pub struct ClassList {
    lines: Vec<String>,
    /// The id that each class has in this list.
    ids: BTreeMap<ClassKey, usize>,
    hints: BTreeSet<String>,
    excluded: BTreeSet<String>,
}

/// One of the app's own loaders may have a class of the same name as one of the JDK's loaders.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct ClassKey {
    name: String,
    is_of_own_loader: bool,
}

/// The ids of the list that is being added, each with the id of the same class in the merged list.
type NewIds<'a> = BTreeMap<&'a str, usize>;

struct ClassLine<'a> {
    name: &'a str,
    id: Option<&'a str>,
    /// The words after the id, such as `super:` and `1`.
    parents: Vec<&'a str>,
    source: Option<&'a str>,
}

impl<'a> ClassLine<'a> {
    fn parse(line: &'a str) -> Self {
        let (head, source) = match line.split_once(SOURCE_LABEL) {
            Some((head, source)) => (head, Some(source)),
            None => (line, None),
        };
        let mut words = head.split(' ');
        let name = words.next().unwrap_or_default();
        let _id_label = words.next();
        Self { name, id: words.next(), parents: words.collect(), source }
    }

    /// Returns `None` if the line names a parent that its list does not have.
    fn renumbered(&self, id: usize, new_ids: &NewIds<'_>) -> Option<String> {
        let mut parents = Vec::new();
        for &word in &self.parents {
            let is_label = word.ends_with(':');
            parents.push(if is_label { word.to_owned() } else { new_ids.get(word)?.to_string() });
        }
        let name = self.name;
        Some(match (self.id, self.source) {
            (None, _) => name.to_owned(),
            (Some(_), None) => format!("{name} id: {id}"),
            (Some(_), Some(source)) => format!("{name} id: {id} {}{SOURCE_LABEL}{source}", parents.join(" ")),
        })
    }
}

/// A hint's second word, which names the class that it is about.
fn subject_of(hint: &str) -> &str {
    hint.split(' ').nth(1).unwrap_or_default()
}

impl ClassList {
    pub fn add(&mut self, list: &[u8]) {
        let mut new_ids = NewIds::new();
        // A JVM that was killed may have left half a line.
        let whole_lines = list.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        for line in whole_lines {
            if self.lines.len() >= MOST_LINES {
                return;
            }
            let line = str::from_utf8(line).unwrap_or_default().trim_end();
            if line.is_empty() || line.starts_with(COMMENT_SIGN) || line.contains('\0') {
                continue;
            }
            if let Some(name) = line.strip_prefix(EXCLUSION_SIGN) {
                self.exclude(name);
            } else if line.starts_with(HINT_SIGN) {
                self.add_hint(line);
            } else {
                self.add_class(&ClassLine::parse(line), &mut new_ids);
            }
        }
    }

    fn add_hint(&mut self, line: &str) {
        let is_new = self.hints.insert(line.to_owned());
        if is_new {
            self.lines.push(line.to_owned());
        }
    }

    fn add_class<'a>(&mut self, class: &ClassLine<'a>, new_ids: &mut NewIds<'a>) {
        let key = ClassKey { name: class.name.to_owned(), is_of_own_loader: class.source.is_some() };
        if !self.ids.contains_key(&key) {
            let id = self.ids.len();
            let Some(line) = class.renumbered(id, new_ids) else { return };
            self.lines.push(line);
            self.ids.insert(key.clone(), id);
        }
        if let Some(old_id) = class.id {
            new_ids.insert(old_id, self.ids[&key]);
        }
    }

    /// Keeps a class that the app defines itself out of the archive. Code that defines a class first
    /// asks `findLoadedClass`, and that would load the unpatched class if an archive had it.
    pub fn exclude(&mut self, name: &str) {
        if self.ids.contains_key(&ClassKey { name: name.to_owned(), is_of_own_loader: false }) {
            self.excluded.insert(name.to_owned());
        }
    }

    pub fn is_excluded(&self, name: &str) -> bool {
        self.excluded.contains(name)
    }

    /// Returns whether there were any.
    pub fn drop_hints(&mut self) -> bool {
        let count = self.lines.len();
        self.lines.retain(|line| !line.starts_with(HINT_SIGN));
        self.lines.len() < count
    }

    /// Keeps the hints that a JVM with only the JDK's classes can follow. The JDK's own archive has such hints too.
    pub fn drop_hints_beyond_jdk(&mut self) {
        self.lines.retain(|line| !line.starts_with(HINT_SIGN) || begins_with_any(subject_of(line), &JDK_SUBJECTS));
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn has_own_loaders(&self) -> bool {
        self.ids.keys().any(|key| key.is_of_own_loader)
    }

    /// The list for the JVM that makes an archive.
    pub fn to_text(&self, with_own_loaders: bool, without_hints_for: &BTreeSet<String>) -> String {
        let mut text = String::new();
        for line in &self.lines {
            let name = line.split(' ').next().unwrap_or_default();
            let is_wanted = if line.starts_with(HINT_SIGN) {
                !without_hints_for.contains(subject_of(line))
            } else if line.contains(SOURCE_LABEL) {
                with_own_loaders
            } else {
                !self.is_excluded(name)
            };
            if is_wanted {
                text.push_str(line);
                text.push('\n');
            }
        }
        text
    }

    /// All that [`ClassList::add`] needs to give this list again.
    pub fn to_stored_text(&self) -> String {
        let lines = self.lines.iter().map(|line| format!("{line}\n"));
        lines.chain(self.excluded.iter().map(|name| format!("{EXCLUSION_SIGN}{name}\n"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn lists_merge_with_new_ids() {
        let mut list = ClassList::default();
        list.add(b"# note\nObject id: 0\nA id: 1\n@hint x\n");
        list.add(
            b"Object id: 5\r\nI id: 9\n@hint x\nB id: 1 super: 5 interfaces: 9 source: /a b.jar\n\
              Lost id: 2 super: 77 source: x\nHal",
        );
        let builtin = "Object id: 0\nA id: 1\n@hint x\nI id: 2\n";
        assert_eq!(list.to_text(false, &BTreeSet::new()), builtin);
        assert_eq!(
            list.to_text(true, &BTreeSet::new()),
            format!("{builtin}B id: 3 super: 0 interfaces: 2 source: /a b.jar\n")
        );
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn adding_a_list_to_itself_changes_nothing(
            text in "([a-e]( id: [0-4]( super: [0-4] source: s)?)?\n|[@!][a-c]\n){0,12}",
        ) {
            let mut list = ClassList::default();
            list.add(text.as_bytes());
            let once = list.to_stored_text();
            list.add(once.as_bytes());
            prop_assert_eq!(list.to_stored_text(), once);
        }
    }
}
