//! The lists that `-XX:DumpLoadedClassList` writes, and their union.
//!
//! A line is `class`, `class id: 7`, a hint that begins with `@`, or, for a class of one of the
//! app's own loaders, `class id: 7 super: 1 interfaces: 2 3 source: path`. Ids are each list's own.
//! Our own stored list also has `!class` for a class that must not be archived.

use std::collections::{BTreeMap, BTreeSet};

/// A list stops growing here, for apps that make up new classes on every run.
const MOST_LINES: usize = 200_000;

#[derive(Default)]
pub struct ClassList {
    lines: Vec<String>,
    /// By class name, and whether it is from one of the app's own loaders.
    ids: BTreeMap<(String, bool), usize>,
    hints: BTreeSet<String>,
    excluded: BTreeSet<String>,
}

impl ClassList {
    pub fn add(&mut self, list: &[u8]) {
        let mut new_ids: BTreeMap<&str, usize> = BTreeMap::new();
        // A JVM that was killed may have left half a line.
        let whole_lines = list.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        for line in whole_lines.filter_map(|line| str::from_utf8(line).ok()).map(str::trim_end) {
            if line.is_empty() || line.starts_with('#') || line.contains('\0') || self.lines.len() >= MOST_LINES {
                continue;
            }
            if let Some(name) = line.strip_prefix('!') {
                self.exclude(name);
            } else if !line.starts_with('@') {
                self.add_class(line, &mut new_ids);
            } else if self.hints.insert(line.to_owned()) {
                self.lines.push(line.to_owned());
            }
        }
    }

    fn add_class<'a>(&mut self, line: &'a str, new_ids: &mut BTreeMap<&'a str, usize>) -> Option<()> {
        let (head, source) = line.split_once(" source: ").map_or((line, None), |(head, source)| (head, Some(source)));
        let mut words = head.split(' ');
        let name = words.next()?;
        let old_id = words.nth(1);
        let key = (name.to_owned(), source.is_some());
        if !self.ids.contains_key(&key) {
            let id = self.ids.len();
            let renumber = |word: &str| {
                if word.ends_with(':') { Some(word.to_owned()) } else { new_ids.get(word).map(usize::to_string) }
            };
            let parents = words.map(renumber).collect::<Option<Vec<_>>>()?.join(" ");
            self.lines.push(match (old_id, source) {
                (None, _) => name.to_owned(),
                (_, None) => format!("{name} id: {id}"),
                (_, Some(source)) => format!("{name} id: {id} {parents} source: {source}"),
            });
            self.ids.insert(key.clone(), id);
        }
        new_ids.insert(old_id?, self.ids[&key]);
        Some(())
    }

    /// For a class that the app defines itself. Code that does so first asks `findLoadedClass`, and
    /// that would load the unpatched class if an archive had it.
    pub fn exclude(&mut self, name: &str) {
        if self.ids.contains_key(&(name.to_owned(), false)) {
            self.excluded.insert(name.to_owned());
        }
    }

    pub fn is_excluded(&self, name: &str) -> bool {
        self.excluded.contains(name)
    }

    /// Returns whether there were any.
    pub fn drop_hints(&mut self) -> bool {
        let count = self.lines.len();
        self.lines.retain(|line| !line.starts_with('@'));
        self.lines.len() < count
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn has_own_loaders(&self) -> bool {
        self.ids.keys().any(|(_, own_loader)| *own_loader)
    }

    /// The list for the JVM that makes an archive.
    pub fn to_text(&self, with_own_loaders: bool) -> String {
        let is_wanted = |line: &&String| match line.contains(" source: ") {
            true => with_own_loaders,
            false => !self.is_excluded(line.split(' ').next().unwrap_or(line)),
        };
        self.lines.iter().filter(is_wanted).flat_map(|line| [line, "\n"]).collect()
    }

    /// All that [`ClassList::add`] needs to give this list again.
    pub fn to_stored_text(&self) -> String {
        let lines = self.lines.iter().map(|line| format!("{line}\n"));
        lines.chain(self.excluded.iter().map(|name| format!("!{name}\n"))).collect()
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
        list.add(b"Object id: 5\r\nI id: 9\n@hint x\nB id: 1 super: 5 interfaces: 9 source: /a b.jar\nLost id: 2 super: 77 source: x\nHal");
        let builtin = "Object id: 0\nA id: 1\n@hint x\nI id: 2\n";
        assert_eq!(list.to_text(false), builtin);
        assert_eq!(list.to_text(true), format!("{builtin}B id: 3 super: 0 interfaces: 2 source: /a b.jar\n"));
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn adding_a_list_to_itself_changes_nothing(text in "([a-e]( id: [0-4]( super: [0-4] source: s)?)?\n|[@!][a-c]\n){0,12}") {
            let mut list = ClassList::default();
            list.add(text.as_bytes());
            let once = list.to_stored_text();
            list.add(once.as_bytes());
            prop_assert_eq!(list.to_stored_text(), once);
        }
    }
}
