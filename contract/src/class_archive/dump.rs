//! Makes a static class-data archive from a class list, with the runtime's own `java`.
//!
//! Classes are not linked ahead of time, and so Java 25's AOT cache is not used either. Both load the
//! app's classes before `main`, which breaks an app that defines a patched copy of one of them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::class_list::ClassList;
use super::load_log::{self, Loaded};
use crate::app::layout::{java_command, resolve};
use crate::app::settings::Settings;
use crate::options::paths::{module_options, path_list};
use crate::options::variables;
use crate::os;

const LOAD_LOG: &str = "loaded.log";
/// These keep the JVM that makes an archive small, with few threads, and leave no file of its own behind.
const MODEST_JVM: [&str; 5] =
    ["-Xmx512m", "-Xmn16m", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash"];

/// For any JVM that uses an archive.
pub fn launch_options(java: u32) -> &'static [&'static str] {
    // Warnings about archives go to stdout, which is the app's.
    match java {
        // These would also sum the whole archive at each start, which the launcher does only after a change.
        ..17 => &["-Xlog:cds*=off", "-XX:-VerifySharedSpaces"],
        17..25 => &["-Xlog:cds*=off"],
        25.. => &["-Xlog:cds*=off,aot*=off"],
    }
}

pub struct Dump<'a> {
    pub settings: &'a Settings,
    pub runtime: &'a Path,
    /// The app's home as the archive is to name it. It may be relative to `folder`.
    pub app_home: &'a Path,
    pub options: &'a [String],
    /// The JVM's working directory, which gets the archive and a log.
    pub folder: &'a Path,
    /// Asked again and again. Once it holds, the JVM is ended and the dump fails as interrupted.
    pub must_give_way: &'a dyn Fn() -> bool,
}

/// What an archive holds, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    /// Also the classes of the app's own class loaders.
    OwnLoaders,
    App,
    /// Such an archive fits any class path.
    Jdk,
}

impl Dump<'_> {
    pub fn archive(&self) -> PathBuf {
        self.folder.join("archive.jsa")
    }

    pub fn log(&self) -> PathBuf {
        self.folder.join("dump.log")
    }

    /// Returns whether an archive was made and then loaded. An error means that no other contents would do better.
    pub fn make(&self, classes: &ClassList, contents: Contents) -> io::Result<bool> {
        fs::write(self.folder.join("classes"), classes.to_text(contents == Contents::OwnLoaders))?;
        let log_option = load_log::option(Path::new(LOAD_LOG)).to_string();
        let mut options = vec!["-Xshare:dump", "-XX:SharedClassListFile=classes", &log_option];
        // Only G1 archives heap objects in every version, and the other collectors can load them.
        if !self.options.iter().any(|option| option.starts_with("-XX:+Use") && option.ends_with("GC")) {
            options.push("-XX:+UseG1GC");
        }
        if !self.run(&options, contents != Contents::Jdk)? {
            return Ok(false);
        }
        // The JVM leaves its archive read-only.
        let is_made = os::make_writable(&self.archive()).is_ok();
        // It also archives the classes that the listed ones extend or are verified against.
        let archived = load_log::parse(&fs::read(self.folder.join(LOAD_LOG)).unwrap_or_default());
        let is_excluded = |class: &Loaded| !class.is_defined_by_app && classes.is_excluded(&class.name);
        let has_excluded = contents != Contents::Jdk && archived.iter().any(is_excluded);
        Ok(is_made && !has_excluded && self.loads()?)
    }

    /// Whether the JVM accepts the archive for the app at `app_home`.
    pub fn loads(&self) -> io::Result<bool> {
        self.run(&["-Xshare:on", "-XX:-VerifySharedSpaces", "-version"], true)
    }

    fn run(&self, options: &[&str], with_app: bool) -> io::Result<bool> {
        let paths = |entries: &[String]| entries.iter().map(|entry| resolve(self.app_home, entry)).collect::<Vec<_>>();
        let mut words: Vec<OsString> = self.options.iter().map(OsString::from).collect();
        if with_app {
            let modules = module_options(&self.settings.entry, &paths(&self.settings.module_path));
            words.extend(modules.iter().map(|option| os::text_from_bytes(option)));
            let class_path = [b"-Djava.class.path=", &path_list(paths(&self.settings.class_path))[..]].concat();
            words.push(os::text_from_bytes(&class_path));
        }
        // A long class path fits no command line.
        let quote = |word: &OsString| {
            let text = os::c_text(&os::bytes(word));
            let escaped = text.as_bytes().iter().flat_map(|&byte| match byte {
                b'\\' | b'"' => vec![b'\\', byte],
                _ => vec![byte],
            });
            [b'"'].into_iter().chain(escaped).chain(*b"\"\n").collect::<Vec<u8>>()
        };
        fs::write(self.folder.join("options"), words.iter().flat_map(quote).collect::<Vec<u8>>())?;

        let log = File::options().create(true).append(true).open(self.log())?;
        let mut java = Command::new(java_command(self.runtime));
        java.args(["-XX:SharedArchiveFile=archive.jsa", "@options"]).args(MODEST_JVM).args(options);
        java.current_dir(self.folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        for variable in variables::READ_BY_JVM.into_iter().chain([
            variables::JDK_OPTIONS,
            "CLASSPATH",
            variables::ALTERNATE_VM,
            variables::LAUNCHER_DEBUG,
        ]) {
            java.env_remove(variable);
        }
        for (name, value) in os::unicode_locale() {
            match value {
                Some(value) => java.env(name, value),
                None => java.env_remove(name),
            };
        }
        os::without_window(&mut java);
        self.succeeds(java.spawn()?)
    }

    fn succeeds(&self, mut java: Child) -> io::Result<bool> {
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
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }
}
