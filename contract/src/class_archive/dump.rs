//! Makes a static class archive from a class list, with the runtime's own `java`.
//!
//! Classes are linked ahead of time only for [`Kind::Linked`]. The JVM then loads the app's classes before
//! `main`, which breaks an app that defines a patched copy of one of them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{io, thread};

use bstr::BString;

use super::class_list::ClassList;
use super::fit::{Fit, Kind};
use super::{heap, load_log, old_classes};
use crate::app::layout::{java_command, resolve_all};
use crate::app::settings::Settings;
use crate::options::paths::{module_options, option_with, path_list};
use crate::options::variables;
use crate::os;

/// This file in [`Dump::folder`] gets all that the JVM prints.
pub const LOG_FILE: &str = "dump.log";
const ARCHIVE_FILE: &str = "archive.jsa";
const CLASS_LIST_FILE: &str = "classes";
const LOAD_LOG_FILE: &str = "loaded.log";
const OPTIONS_FILE: &str = "options";
/// These keep the JVM that makes an archive small, with few threads, and leave no file of its own behind.
const MODEST_JVM: [&str; 5] =
    ["-Xmx512m", "-Xmn16m", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash"];
const LINK_CLASSES: &str = "-XX:+AOTClassLinking";
/// Java 25 leaves old classes out of a linked archive. Loading one from its jar costs about as much as linking
/// saves on this many lines of a class list.
const LINES_PER_OLD_CLASS: usize = 40;

/// None of these may reach the JVM that makes an archive, beside those that the JVM reads by itself.
const LAUNCHER_VARIABLES: [&str; 4] =
    [variables::JDK_OPTIONS, "CLASSPATH", variables::ALTERNATE_VM, variables::LAUNCHER_DEBUG];
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Dump<'a> {
    pub settings: &'a Settings,
    pub runtime: &'a Path,
    /// The app's home as the archive is to name it. It may be relative to `folder`.
    pub app_home: &'a Path,
    /// What the launches that are to use the archive need.
    pub fit: &'a Fit,
    /// The JVM's working directory, which gets the archive and a log.
    pub folder: &'a Path,
    /// This is asked again and again. Once it holds, the JVM is ended and the dump fails as interrupted.
    pub must_give_way: &'a dyn Fn() -> bool,
}

/// What an archive holds, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    /// It also holds the classes of the app's own class loaders.
    OwnLoaders,
    /// It holds the classes of the JDK, the class path and the module path.
    App,
    /// It holds only the JDK's classes, and so fits any class path.
    Jdk,
}

impl Dump<'_> {
    pub fn archive(&self) -> PathBuf {
        self.folder.join(ARCHIVE_FILE)
    }

    pub fn log(&self) -> PathBuf {
        self.folder.join(LOG_FILE)
    }

    /// Returns whether an archive was made and then loaded. An error means that lesser contents would fail too.
    pub fn make(&self, classes: &ClassList, contents: Contents) -> io::Result<bool> {
        if self.fit.kind == Kind::Linked
            && self.make_once(classes, contents, &BTreeSet::new(), &[LINK_CLASSES])?
            && self.old_classes().len() * LINES_PER_OLD_CLASS <= classes.line_count()
        {
            return Ok(true);
        }
        let known_old_classes = self.old_classes();
        if !self.make_once(classes, contents, &known_old_classes, &[])? {
            return Ok(false);
        }
        let old_classes = self.old_classes();
        if old_classes == known_old_classes {
            return Ok(true);
        }
        self.make_once(classes, contents, &old_classes, &[])
    }

    /// The classes that the attempts so far have left out for their age.
    fn old_classes(&self) -> BTreeSet<String> {
        old_classes::named_in(&fs::read(self.log()).unwrap_or_default())
    }

    fn make_once(
        &self,
        classes: &ClassList,
        contents: Contents,
        old_classes: &BTreeSet<String>,
        more_options: &[&str],
    ) -> io::Result<bool> {
        let with_own_loaders = contents == Contents::OwnLoaders;
        fs::write(self.folder.join(CLASS_LIST_FILE), classes.to_text(with_own_loaders, old_classes))?;
        let list_option = format!("-XX:SharedClassListFile={CLASS_LIST_FILE}");
        let log_option = load_log::option(Path::new(LOAD_LOG_FILE)).to_string();
        let mut options = vec!["-Xshare:dump", &list_option, &log_option];
        options.extend(more_options);
        // Only G1 archives heap objects in every version, and the other collectors can load them.
        if !self.needs_own_collector() {
            options.push("-XX:+UseG1GC");
        }
        let app_paths = if contents == Contents::Jdk { Vec::new() } else { self.app_path_options() };
        if !self.run_java(&app_paths, &options)? {
            return Ok(false);
        }
        // The JVM leaves its archive read-only. This also fails if it has made none.
        if os::make_writable(&self.archive()).is_err() {
            return Ok(false);
        }
        if contents != Contents::Jdk && self.has_archived_excluded_class(classes) {
            return Ok(false);
        }
        self.loads()
    }

    /// The JVM also archives the classes that the listed ones extend or are verified against.
    fn has_archived_excluded_class(&self, classes: &ClassList) -> bool {
        let archived = load_log::parse(&fs::read(self.folder.join(LOAD_LOG_FILE)).unwrap_or_default());
        archived.iter().any(|class| !class.is_defined_by_app && classes.is_excluded(&class.name))
    }

    /// Whether the JVM accepts the archive for the app at [`Dump::app_home`].
    pub fn loads(&self) -> io::Result<bool> {
        let least_heap = format!("-Xms{}", heap::LEAST_FOR_LINKED);
        let mut options = vec!["-Xshare:on", "-XX:-VerifySharedSpaces"];
        // The serial collector has the least room for an archive's objects.
        if self.fit.kind == Kind::Linked && !self.needs_own_collector() {
            options.extend(["-XX:+UseSerialGC", &least_heap]);
        }
        options.push("-version");
        self.run_java(&self.app_path_options(), &options)
    }

    fn needs_own_collector(&self) -> bool {
        self.fit.options.iter().any(|option| option.starts_with("-XX:+Use") && option.ends_with("GC"))
    }

    /// The options that give the JVM the app's module path and class path.
    fn app_path_options(&self) -> Vec<BString> {
        if self.fit.kind == Kind::Jdk {
            return Vec::new();
        }
        let module_path = resolve_all(self.app_home, &self.settings.module_path);
        let class_path = resolve_all(self.app_home, &self.settings.class_path);
        let mut options = module_options(&self.settings.entry, &module_path);
        options.push(option_with("-Djava.class.path=", path_list(class_path)));
        options
    }

    /// Returns whether `java` succeeded.
    fn run_java(&self, app_paths: &[BString], more_options: &[&str]) -> io::Result<bool> {
        // These go into a file, since a long class path fits no command line.
        let mut argfile = Vec::new();
        for option in &self.fit.options {
            add_to_argfile(option.as_bytes(), &mut argfile);
        }
        for option in app_paths {
            add_to_argfile(option, &mut argfile);
        }
        fs::write(self.folder.join(OPTIONS_FILE), argfile)?;

        let log = File::options().create(true).append(true).open(self.log())?;
        let mut java = Command::new(java_command(self.runtime));
        java.arg(format!("-XX:SharedArchiveFile={ARCHIVE_FILE}")).arg(format!("@{OPTIONS_FILE}"));
        java.args(MODEST_JVM).args(more_options);
        java.current_dir(self.folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        set_environment(&mut java);
        os::without_window(&mut java);
        self.wait_for_success(java.spawn()?)
    }

    fn wait_for_success(&self, mut java: Child) -> io::Result<bool> {
        loop {
            let status = java.try_wait()?;
            if (self.must_give_way)() {
                let _ = java.kill();
                let _ = java.wait();
                return Err(io::ErrorKind::Interrupted.into());
            }
            match status {
                Some(status) if os::was_killed(status) => return Err(io::ErrorKind::Interrupted.into()),
                Some(status) => return Ok(status.success()),
                None => thread::sleep(POLL_INTERVAL),
            }
        }
    }
}

/// Adds one quoted line, in the encoding in which `java` reads the file.
fn add_to_argfile(option: &[u8], argfile: &mut Vec<u8>) {
    argfile.push(b'"');
    for byte in os::c_text(option).into_bytes() {
        if matches!(byte, b'\\' | b'"') {
            argfile.push(b'\\');
        }
        argfile.push(byte);
    }
    argfile.extend(b"\"\n");
}

fn set_environment(java: &mut Command) {
    for variable in variables::READ_BY_JVM.into_iter().chain(LAUNCHER_VARIABLES) {
        java.env_remove(variable);
    }
    for (name, value) in os::unicode_locale() {
        match value {
            Some(value) => java.env(name, value),
            None => java.env_remove(name),
        };
    }
}
