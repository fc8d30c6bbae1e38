//! Holds what an app's native code means for one target.

use std::collections::BTreeSet;

use anyhow::Result;

use super::library::{self, Library};
use super::missing::{self, Certain};
use super::system_needs::LibraryNeeds;
use super::toolkits::{self, JAVAFX};
use super::usage::{FirstThread, Usage};
use super::{siblings, strip};
use crate::app::{self, ADD_JAVAFX_HINT, App, Classes, EntryPoint};
use crate::error::fail;
use crate::jdk::Jdk;
use crate::target::{Os, Target};
use crate::tree::Tree;
use crate::ui;

const FIRST_THREAD_OPTION: &str = "-XstartOnFirstThread";

pub struct NativeCode {
    target: Target,
    libraries: Vec<Library>,
    /// Whether any launcher starts the JVM itself. A script does so in its own way.
    has_main_class: bool,
    /// The main classes that must run on the process's first thread.
    on_first_thread: BTreeSet<String>,
    /// What the libraries need from the system. This is empty but on Linux.
    pub needs: LibraryNeeds,
}

impl NativeCode {
    /// Fails if the app cannot start for lack of native code.
    pub fn read(app: &App, jdk: &Jdk, entry_points: &[EntryPoint]) -> Result<Self> {
        let target = jdk.java_home.target;
        let mut native = Self {
            target,
            libraries: library::read_all(app, target)?,
            has_main_class: entry_points.iter().any(|entry_point| !entry_point.runs_script()),
            on_first_thread: BTreeSet::new(),
            needs: LibraryNeeds::default(),
        };
        let mut certain = Certain::default();
        if entry_points.iter().any(|entry_point| entry_point.is_javafx) && !jdk.has_javafx() && app.carries_javafx() {
            native.check_has_any_javafx()?;
            certain.toolkits.push(JAVAFX);
        }
        if native.libraries.is_empty() {
            return Ok(native);
        }

        let classes = Classes::new(&app.code, jdk.feature());
        for entry_point in entry_points {
            if entry_point.runs_script() {
                continue;
            }
            let own_class = app::start_class(&app.manifest).unwrap_or_else(|| entry_point.class.clone());
            let usage = Usage::of(&classes, &own_class.replace('.', "/"), native.has_toolkit())?;
            native.choose_thread(entry_point, &usage);
            certain.toolkits.extend(usage.certain_toolkits());
            certain.families.extend(usage.loaded_families);
        }

        let in_runtime = if jdk.has_javafx() { JAVAFX.core_families } else { &[] };
        missing::check(&native.libraries, &certain, in_runtime, target)?;
        native.needs = LibraryNeeds::of(&native.libraries, loaded_on_linux(&certain));
        Ok(native)
    }

    /// Whether the app has a build of this library for any platform.
    fn has_family(&self, family: &str) -> bool {
        self.libraries.iter().any(|library| library.family == family)
    }

    fn has_toolkit(&self) -> bool {
        toolkits::ALL.iter().flat_map(|toolkit| toolkit.core_families).any(|family| self.has_family(family))
    }

    /// Distributions build JavaFX's jars with no libraries in them, and the host may then have its own.
    fn check_has_any_javafx(&self) -> Result<()> {
        let target = self.target;
        let Some(family) = JAVAFX.core_families.iter().find(|family| !self.has_family(family)) else { return Ok(()) };
        if !target.is_host() {
            fail!("the app's JavaFX has no native libraries for {target}"; "{ADD_JAVAFX_HINT}");
        }
        let library = target.os().library(family);
        ui::warn(format_args!("the app's JavaFX has no {library}; add JavaFX's native libraries with --include"));
        Ok(())
    }

    fn choose_thread(&mut self, entry_point: &EntryPoint, usage: &Usage) {
        if self.target.os() != Os::Macos || entry_point.is_javafx || asks_for_first_thread(entry_point) {
            return;
        }
        match usage.first_thread() {
            FirstThread::No => {}
            FirstThread::Yes => {
                self.on_first_thread.insert(entry_point.class.clone());
            }
            FirstThread::Unclear(toolkit) => ui::warn(format_args!(
                "{} uses {1} and another window toolkit, and on macOS only one of them can work; if it should be {1}, \
                 pack with --jvm-option={FIRST_THREAD_OPTION}",
                entry_point.class, toolkit.name
            )),
        }
    }

    /// Returns the options that the native code needs, and that the launcher lacks.
    pub fn jvm_options(&self, entry_point: &EntryPoint) -> Vec<String> {
        if self.on_first_thread.contains(&entry_point.class) && !asks_for_first_thread(entry_point) {
            return vec![FIRST_THREAD_OPTION.to_owned()];
        }
        Vec::new()
    }

    /// Drops other platforms' libraries from the app's jars if that is asked for, and else tells what it would save.
    pub fn strip_or_suggest(&self, app: &mut App, is_asked_for: bool) -> Result<()> {
        if is_asked_for {
            return strip::strip(app, &self.libraries, self.target);
        }
        strip::suggest(app, &self.libraries, self.target);
        Ok(())
    }

    /// Lets the libraries outside jars find each other. `app_home` has the app's files and its runtime.
    pub fn connect_libraries(&self, app_home: &mut Tree) -> Result<()> {
        let is_loose = |library: &&Library| library.jar.is_none() && library.is_for(self.target);
        let loose: Vec<&Library> = self.libraries.iter().filter(is_loose).collect();
        match self.target.os() {
            Os::Linux => siblings::connect_on_linux(&loose, app_home),
            Os::Windows if self.has_main_class => siblings::connect_on_windows(&loose, app_home),
            Os::Windows | Os::Macos => Ok(()),
        }
    }
}

fn asks_for_first_thread(entry_point: &EntryPoint) -> bool {
    entry_point.jvm_options.iter().any(|option| option == FIRST_THREAD_OPTION)
}

/// Returns the families of the libraries that the app loads whenever it runs on Linux.
fn loaded_on_linux(certain: &Certain) -> BTreeSet<&str> {
    let mut families: BTreeSet<&str> = certain.families.iter().map(String::as_str).collect();
    for toolkit in &certain.toolkits {
        families.extend(toolkit.core_families.iter().chain(toolkit.linux_families));
    }
    families
}
