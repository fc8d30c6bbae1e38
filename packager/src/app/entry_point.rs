//! Works out how a launcher enters the app, and refuses what could not start.

use anyhow::Result;
use rpack_contract::app::settings::Entry;
use rpack_java_files::class_file::ClassFile;

use super::classes::Classes;
use super::contents::App;
use super::java_release;
use super::javafx::{self, ADD_JAVAFX_HINT};
use super::main_class::MAIN_CLASS_ATTRIBUTE;
use super::main_method::{self, MainClass, Start};
use super::scan::is_jdk_name;
use crate::error::fail;
use crate::request::Launcher;

pub struct EntryPoint {
    /// What the launcher's settings tell it to start.
    pub entry: Entry,
    /// The main class, with dots in its name.
    pub class: String,
    /// Whether the main class is itself a JavaFX `Application`.
    pub is_javafx: bool,
    /// The `Application` that the main class is or launches, with dots in its name.
    pub javafx_application: Option<String>,
    /// The JDK's classes that the main class is linked to, with slashes in their names.
    pub jdk_classes: Vec<String>,
}

impl App {
    /// `java` is the release of the target's JDK.
    pub fn entry_point(&self, launcher: &Launcher, java: u32, jdk_has_javafx: bool) -> Result<EntryPoint> {
        let class = self.main_class(launcher)?;
        let with_slashes = class.replace('.', "/");
        let classes = Classes::new(&self.code, java);
        let Some(found) = classes.find(&with_slashes)? else {
            fail!("the main class {class} is not in {} or on its class path", self.main_code().source.display();
                  "check the name and its package, or add the jar that has it with --class-path");
        };
        let Some(class_file) = ClassFile::parse(&found.bytes) else {
            fail!("the main class {class} in {} is not a valid class file", found.source.display();
                  "build the jar again");
        };
        java_release::check(self, &classes, &with_slashes, java)?;

        let start = main_method::find(&classes, &MainClass { name: &class, source: found.source }, launcher, java)?;
        let is_javafx = matches!(start, Start::JavaFx);
        let entry = match start {
            Start::Main => self.plain_entry(&class),
            Start::JavaFx => self.javafx_entry(&class, jdk_has_javafx)?,
            Start::Method { name, takes_args } => Entry::Method { class: class.clone(), method: name, takes_args },
        };
        Ok(EntryPoint {
            entry,
            class,
            is_javafx,
            javafx_application: javafx::find_application(self, &classes, &with_slashes)?,
            jdk_classes: self.linked_jdk_classes(&class_file),
        })
    }

    /// Returns the entry for a class that the `java` command itself could start.
    fn plain_entry(&self, class: &str) -> Entry {
        if let Some(module) = &self.main_module {
            return Entry::Module(format!("{}/{class}", module.name));
        }
        if self.manifest.get(MAIN_CLASS_ATTRIBUTE).is_some_and(|own| own.replace('/', ".") == class) {
            return Entry::Jar;
        }
        Entry::Class(class.to_owned())
    }

    /// Java starts an `Application` only if JavaFX is a module. If it is on the class path, the launcher does.
    fn javafx_entry(&self, class: &str, jdk_has_javafx: bool) -> Result<Entry> {
        if jdk_has_javafx || self.app_modules().any(|module| module == javafx::GRAPHICS_MODULE) {
            return Ok(self.plain_entry(class));
        }
        if !self.carries_javafx() {
            fail!("{class} is a JavaFX application, and neither the app nor the JDK has JavaFX"; "{ADD_JAVAFX_HINT}");
        }
        Ok(Entry::JavaFx(class.to_owned()))
    }

    fn linked_jdk_classes(&self, class: &ClassFile<'_>) -> Vec<String> {
        let is_from_jdk = |name: &&str| is_jdk_name(name.as_bytes()) && !self.findings.has_package_of(name);
        class.linked_classes().filter(is_from_jdk).map(str::to_owned).collect()
    }
}
