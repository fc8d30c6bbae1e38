//! The lists that `-XX:DumpLoadedClassList` writes, and their union.
//!
//! A line is `class`, `class id: 7`, a hint that begins with `@`, or, for a class of one of the
//! app's own loaders, `class id: 7 super: 1 interfaces: 2 3 source: path`. Ids are each list's own.

use std::collections::{BTreeMap, BTreeSet};

/// A list stops growing here, for apps that make up new classes on every run.
const MOST_LINES: usize = 200_000;

#[derive(Default)]
pub struct ClassList {
    lines: Vec<String>,
    /// By class name, and whether it is from one of the app's own loaders.
    ids: BTreeMap<(String, bool), usize>,
    hints: BTreeSet<String>,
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
            if !line.starts_with('@') {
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

    pub fn drop_hints(&mut self) {
        self.lines.retain(|line| !line.starts_with('@'));
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn has_own_loaders(&self) -> bool {
        self.ids.keys().any(|(_, own_loader)| *own_loader)
    }

    pub fn to_text(&self, with_own_loaders: bool) -> String {
        let lines = self.lines.iter().filter(|line| with_own_loaders || !line.contains(" source: "));
        lines.flat_map(|line| [line, "\n"]).collect()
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
        #![proptest_config(crate::seeded())]

        #[test]
        fn adding_a_list_to_itself_changes_nothing(text in "([a-e]( id: [0-4]( super: [0-4] source: s)?)?\n|@[a-c]\n){0,12}") {
            let mut list = ClassList::default();
            list.add(text.as_bytes());
            let once = list.to_text(true);
            list.add(once.as_bytes());
            prop_assert_eq!(list.to_text(true), once);
        }
    }
}
