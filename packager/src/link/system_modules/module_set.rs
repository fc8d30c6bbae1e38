//! Resolves a set of modules as the JVM would at its start.

use std::collections::{BTreeMap, BTreeSet};

use rpack_java_files::class_file::ModuleInfo;
use rpack_java_files::class_file::module_info::{NOT_RESOLVED_BY_DEFAULT, PackageAccess, REQUIRES_TRANSITIVE};

pub struct ModuleSet<'a> {
    by_name: BTreeMap<&'a str, &'a ModuleInfo>,
}

impl<'a> ModuleSet<'a> {
    pub fn new(modules: impl Iterator<Item = &'a ModuleInfo>) -> Self {
        Self { by_name: modules.map(|module| (module.name.as_str(), module)).collect() }
    }

    pub fn count(&self) -> usize {
        self.by_name.len()
    }

    fn modules(&self) -> impl Iterator<Item = &'a ModuleInfo> {
        self.by_name.values().copied()
    }

    /// Returns `java.base`, and then the others in the order of their names.
    pub fn base_first(&self) -> Vec<&'a ModuleInfo> {
        let mut modules: Vec<&ModuleInfo> = self.modules().collect();
        modules.sort_by_key(|module| module.name != "java.base");
        modules
    }

    /// Returns what an app on the class path gets: each module with an API, what those require, and the providers
    /// of the services that they use.
    pub fn resolved_by_default(&self) -> Self {
        let mut pending: Vec<&ModuleInfo> = self.modules().filter(|module| is_default_root(module)).collect();
        let mut resolved = BTreeMap::new();
        while let Some(module) = pending.pop() {
            if resolved.insert(module.name.as_str(), module).is_some() {
                continue;
            }
            pending.extend(module.needs().filter_map(|name| self.by_name.get(name)));
            pending.extend(self.modules().filter(|other| provides_for(other, module)));
        }
        Self { by_name: resolved }
    }

    /// Returns the modules that `module` reads: those that it requires, and those that they pass on with
    /// `requires transitive`.
    pub fn read_by(&self, module: &'a ModuleInfo) -> BTreeSet<&'a str> {
        let mut pending: Vec<&str> = module.requires.iter().map(|requires| requires.module.as_str()).collect();
        let mut read = BTreeSet::new();
        while let Some(name) = pending.pop() {
            let Some(required) = self.by_name.get(name) else { continue };
            if name == module.name || !read.insert(name) {
                continue;
            }
            let passed_on = required.requires.iter().filter(|requires| requires.flags & REQUIRES_TRANSITIVE != 0);
            pending.extend(passed_on.map(|requires| requires.module.as_str()));
        }
        read
    }

    /// Whether two modules have the same package.
    pub fn has_split_packages(&self) -> bool {
        let packages: Vec<&String> = self.modules().flat_map(|module| &module.packages).collect();
        let distinct: BTreeSet<_> = packages.iter().collect();
        distinct.len() < packages.len()
    }
}

fn is_default_root(module: &ModuleInfo) -> bool {
    module.resolution & NOT_RESOLVED_BY_DEFAULT == 0 && module.exports.iter().any(PackageAccess::is_unqualified)
}

fn provides_for(provider: &ModuleInfo, user: &ModuleInfo) -> bool {
    provider.provides.iter().any(|provides| user.uses.contains(&provides.service))
}
