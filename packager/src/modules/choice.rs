//! Keeps the modules that were chosen so far, within what the JDK has and the user allows.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::error::fail;
use crate::jdk::Jdk;

pub const FULL_JDK_HINT: &str = "pack from a full JDK: --jdk with its folder or a version";

/// Maps each module's name to the first reason that was found for it.
pub type Selection = BTreeMap<String, String>;

pub struct Choice<'a> {
    pub jdk: &'a Jdk,
    excluded: &'a [String],
    /// The app brings these modules itself, so the runtime need not have them.
    app_modules: BTreeSet<String>,
    pub chosen: Selection,
    /// The runtime should have these modules, but the JDK does not.
    pub lacking: Selection,
}

impl<'a> Choice<'a> {
    pub fn new(jdk: &'a Jdk, excluded: &'a [String], app_modules: BTreeSet<String>) -> Self {
        Self { jdk, excluded, app_modules, chosen: Selection::new(), lacking: Selection::new() }
    }

    pub fn has(&self, module: &str) -> bool {
        self.chosen.contains_key(module)
    }

    pub fn is_in_jdk(&self, module: &str) -> bool {
        self.jdk.modules.contains_key(module)
    }

    pub fn is_in_app(&self, module: &str) -> bool {
        self.app_modules.contains(module)
    }

    pub fn is_excluded(&self, module: &str) -> bool {
        self.excluded.iter().any(|excluded| excluded == module)
    }

    /// Chooses the module, or notes that the JDK lacks it. One that is excluded or the app's own is passed over.
    pub fn add(&mut self, module: &str, reason: impl FnOnce() -> String) {
        if self.is_excluded(module) || self.is_in_app(module) {
            return;
        }
        let modules = if self.is_in_jdk(module) { &mut self.chosen } else { &mut self.lacking };
        if !modules.contains_key(module) {
            modules.insert(module.to_owned(), reason());
        }
    }

    /// Adds a module that is wanted only in doubt. It yields to the exclusion of any module that it requires.
    pub fn add_in_doubt(&mut self, module: &str, reason: impl FnOnce() -> String) {
        if !self.requires_excluded(module) {
            self.add(module, reason);
        }
    }

    /// Whether the module requires an excluded one, directly or through others.
    fn requires_excluded(&self, module: &str) -> bool {
        let mut pending = vec![module];
        let mut seen = BTreeSet::new();
        while let Some(name) = pending.pop() {
            let Some(module) = self.jdk.modules.get(name) else { continue };
            for required in module.info.needs() {
                if self.is_excluded(required) {
                    return true;
                }
                if seen.insert(required) {
                    pending.push(required);
                }
            }
        }
        false
    }

    /// Adds all that the chosen modules require, directly or through others, or fails if one cannot be had.
    pub fn add_requirements(&mut self) -> Result<()> {
        let mut pending: Vec<String> = self.chosen.keys().rev().cloned().collect();
        while let Some(module) = pending.pop() {
            for required in self.jdk.modules[&module].info.needs() {
                if self.has(required) {
                    continue;
                }
                if self.is_excluded(required) {
                    fail!("{required} cannot be excluded: {module} requires it";
                          "exclude {module} too; it is in because {}", self.chosen[&module]);
                }
                self.add(required, || format!("{module} requires it"));
                if !self.has(required) {
                    fail!("{module} requires {required}, which the JDK in {} lacks", self.jdk.java_home.path.display();
                          "{FULL_JDK_HINT}");
                }
                pending.push(required.to_owned());
            }
        }
        Ok(())
    }
}
