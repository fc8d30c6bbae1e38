//! Works out which source files of a crate use which others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemMod, ItemUse, Macro, UseTree};
use walkdir::WalkDir;

/// A module's path from its crate's root, as in `formats::oci`. The root's is empty.
pub type Module = String;

/// The source files of one crate, without their unit tests.
pub struct Sources {
    /// For each file's module, the full path of each item of this crate that the file names.
    pub named_items: BTreeMap<Module, BTreeSet<String>>,
}

impl Sources {
    pub fn read(crate_folder: &Path) -> Self {
        let root = crate_folder.join("src");
        let mut texts = BTreeMap::new();
        for entry in WalkDir::new(&root) {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "rs") && path != root.join("main.rs") {
                let without_extension = path.strip_prefix(&root).unwrap().with_extension("");
                let mut parts: Vec<_> = without_extension.iter().map(|part| part.to_str().unwrap()).collect();
                parts.retain(|part| !["mod", "lib"].contains(part));
                texts.insert(parts.join("::"), std::fs::read_to_string(path).unwrap());
            }
        }
        assert!(!texts.is_empty(), "{} has no sources", root.display());
        Self::parse(&texts)
    }

    pub fn parse(texts: &BTreeMap<Module, String>) -> Self {
        let mut named_items = BTreeMap::new();
        for (module, text) in texts {
            let mut collector = Collector { scope: split(module), ..Collector::default() };
            collector.visit_file(&syn::parse_file(text).unwrap());
            named_items.insert(module.clone(), collector.full_paths(texts));
        }
        Self { named_items }
    }

    /// The other files that `module` takes something from. To declare a module is not to use it.
    pub fn imports_of(&self, module: &str) -> BTreeSet<&str> {
        let mut imports: BTreeSet<&str> = self.named_items[module].iter().map(|item| self.file_of(item)).collect();
        imports.remove(module);
        imports
    }

    /// The innermost module with a file of its own that `item` lies in.
    fn file_of(&self, mut item: &str) -> &str {
        loop {
            if let Some((module, _)) = self.named_items.get_key_value(item) {
                return module;
            }
            item = item.rsplit_once("::").map_or("", |(parent, _)| parent);
        }
    }

    /// Returns files that import each other in a circle, with the first one again at the end.
    pub fn find_circle(&self) -> Option<Vec<&str>> {
        let mut cleared = BTreeSet::new();
        self.named_items.keys().find_map(|module| self.circle_from(module, &mut Vec::new(), &mut cleared))
    }

    fn circle_from<'a>(
        &'a self,
        module: &'a str,
        trail: &mut Vec<&'a str>,
        cleared: &mut BTreeSet<&'a str>,
    ) -> Option<Vec<&'a str>> {
        if let Some(start) = trail.iter().position(|earlier| *earlier == module) {
            return Some([&trail[start..], &[module]].concat());
        }
        if cleared.contains(module) {
            return None;
        }
        trail.push(module);
        let circle = self.imports_of(module).into_iter().find_map(|next| self.circle_from(next, trail, cleared));
        trail.pop();
        cleared.insert(module);
        circle
    }
}

fn split(path: &str) -> Vec<String> {
    path.split("::").filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// A path as it is written, and the module in which it stands.
#[derive(Clone)]
struct Written {
    scope: Vec<String>,
    parts: Vec<String>,
}

/// Gathers the paths in one file.
#[derive(Default)]
struct Collector {
    scope: Vec<String>,
    paths: Vec<Written>,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Written>,
}

impl Collector {
    fn add(&mut self, parts: Vec<String>) {
        self.paths.push(Written { scope: self.scope.clone(), parts });
    }

    fn add_use(&mut self, tree: &UseTree, mut parts: Vec<String>) {
        let (last, alias) = match tree {
            UseTree::Path(path) => {
                parts.push(path.ident.to_string());
                return self.add_use(&path.tree, parts);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|item| self.add_use(item, parts.clone())),
            UseTree::Glob(_) => return self.add(parts),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        if last != "self" {
            parts.push(last.to_string());
        }
        let name = alias.unwrap_or_else(|| parts.last().unwrap().clone());
        self.aliases.insert(name, Written { scope: self.scope.clone(), parts: parts.clone() });
        self.add(parts);
    }

    fn full_paths(&self, files: &BTreeMap<Module, String>) -> BTreeSet<String> {
        let mut full_paths = BTreeSet::new();
        for path in &self.paths {
            let through_alias = || {
                let alias = self.aliases.get(&path.parts[0])?;
                Some([&from_root(alias, files)?, &path.parts[1..]].concat())
            };
            full_paths.extend(from_root(path, files).or_else(through_alias).map(|parts| parts.join("::")));
        }
        full_paths
    }
}

/// Returns `None` for a path that begins with an imported name or with another crate's.
fn from_root(path: &Written, files: &BTreeMap<Module, String>) -> Option<Vec<String>> {
    let first = &path.parts[0];
    let is_child = files.contains_key(&[&path.scope[..], &path.parts[..1]].concat().join("::"));
    if !is_child && !["crate", "self", "super"].contains(&first.as_str()) {
        return None;
    }
    let mut full = path.scope.clone();
    for part in &path.parts {
        match part.as_str() {
            "crate" => full.clear(),
            "super" => full.truncate(full.len() - 1),
            "self" => {}
            _ => full.push(part.clone()),
        }
    }
    Some(full)
}

fn is_for_tests(item: &Item) -> bool {
    let attributes = match item {
        Item::Mod(module) => &module.attrs,
        Item::Fn(function) => &function.attrs,
        Item::Use(import) => &import.attrs,
        _ => return false,
    };
    let mut conditions = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    conditions.any(|condition| condition.path.is_ident("cfg") && condition.tokens.to_string() == "test")
}

impl Visit<'_> for Collector {
    fn visit_item(&mut self, item: &Item) {
        if !is_for_tests(item) {
            visit::visit_item(self, item);
        }
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        self.scope.push(module.ident.to_string());
        visit::visit_item_mod(self, module);
        self.scope.pop();
    }

    fn visit_item_use(&mut self, import: &ItemUse) {
        self.add_use(&import.tree, Vec::new());
    }

    /// `pub(super)` and `pub(crate)` hold a path, and import nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        // A single word is a local name, even if a module has the same one.
        if path.segments.len() > 1 {
            self.add(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// A macro's arguments are not parsed, so the paths are picked from their text.
    fn visit_macro(&mut self, call: &Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let words = text.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
        for parts in words.map(split).filter(|parts| parts.len() > 1) {
            self.add(parts);
        }
        visit::visit_macro(self, call);
    }
}
