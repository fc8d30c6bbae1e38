//! Works out how a launcher enters the app, and refuses what could not start.

use anyhow::Result;
use rpack_contract::app::script_habits::ScriptHabits;
use rpack_contract::app::settings::{APPHOME, Entry};
use rpack_java_files::class_file::ClassFile;
use rpack_java_files::manifest::MAIN_CLASS;

use super::classes::Classes;
use super::contents::App;
use super::javafx::{self, ADD_JAVAFX_HINT};
use super::main_method::{self, MainClass, Start};
use super::scan::is_jdk_name;
use super::start_script::{JavaCommand, Main};
use super::{distribution, java_release, missing_classes};
use crate::error::{fail, misuse};
use crate::request::{self, Launcher};
use crate::tree;

#[derive(Default)]
pub struct EntryPoint {
    /// What the launcher's settings tell it to start.
    pub entry: Entry,
    /// The main class, with dots in its name. It is empty if the launcher runs a script.
    pub class: String,
    /// The place of the generated script that the launcher stands in for.
    pub replaced_script: Option<String>,
    /// That script's JVM options, and then the user's.
    pub jvm_options: Vec<String>,
    /// The same options, one word each, as the VM will get them.
    pub vm_options: Vec<String>,
    /// That script's fixed arguments, and then the user's.
    pub args: Vec<String>,
    pub script_habits: ScriptHabits,
    /// Whether the main class is itself a JavaFX `Application`.
    pub is_javafx: bool,
    /// The `Application` that the main class is or launches, with dots in its name.
    pub javafx_application: Option<String>,
    /// The JDK's classes that the main class is linked to, with slashes in their names.
    pub jdk_classes: Vec<String>,
}

impl EntryPoint {
    pub fn runs_script(&self) -> bool {
        matches!(self.entry, Entry::Script(_))
    }

    /// Says what starts, for the user.
    pub fn describe(&self) -> String {
        match (&self.entry, &self.replaced_script) {
            (Entry::Script(script), _) => format!("the script {script}"),
            (_, Some(script)) => format!("{}, as {script} does", self.class),
            (_, None) => self.class.clone(),
        }
    }
}

impl App {
    /// Returns an entry point for each launcher. `java` is the release of the target's JDK.
    pub fn entry_points(&self, launchers: &[Launcher], java: u32, jdk_has_javafx: bool) -> Result<Vec<EntryPoint>> {
        let Some(whole) = &self.sources.whole else {
            return launchers.iter().map(|launcher| self.enter_class(launcher, java, jdk_has_javafx)).collect();
        };
        let mut entry_points = Vec::new();
        let own_starts = [None].into_iter().chain(whole.starts.extra.iter().map(Option::as_ref));
        for (launcher, own_start) in launchers.iter().zip(own_starts) {
            entry_points.push(match own_start.unwrap_or(&whole.starts.main) {
                distribution::Start::Script(script) => {
                    refuse_what_a_script_cannot_do(launcher, script)?;
                    java_release::check_for_script(self, java)?;
                    EntryPoint { entry: Entry::Script(tree::join(whole.folder, script)), ..with_options_of(launcher) }
                }
                distribution::Start::Java { command, script } => {
                    let mut launcher = after_script(launcher, command, whole.folder)?;
                    if let (Some(_), Main::Class(class)) = (own_start, &command.main) {
                        launcher.main_class = Some(class.clone());
                    }
                    EntryPoint {
                        replaced_script: script.as_ref().map(|script| tree::join(whole.folder, script)),
                        script_habits: command.habits.clone().below(whole.folder),
                        ..self.enter_class(&launcher, java, jdk_has_javafx)?
                    }
                }
            });
        }
        Ok(entry_points)
    }

    fn enter_class(&self, launcher: &Launcher, java: u32, jdk_has_javafx: bool) -> Result<EntryPoint> {
        let class = self.main_class(launcher)?;
        let with_slashes = class.replace('.', "/");
        let classes = Classes::new(&self.code, java);
        let Some(found) = classes.find(&with_slashes)? else {
            fail!("the main class {class} is not in {} or on its class path", self.shown();
                  "check the name and its package, or add the jar that has it with --class-path");
        };
        let Some(class_file) = ClassFile::parse(&found.bytes) else {
            fail!("the main class {class} in {} is not a valid class file", found.source.display();
                  "build the jar again");
        };
        java_release::check(self, &classes, &with_slashes, java)?;

        let start = main_method::find(&classes, &MainClass { name: &class, source: found.source }, launcher, java)?;
        missing_classes::check(self, &classes, &with_slashes, &launcher.jvm_options)?;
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
            ..with_options_of(launcher)
        })
    }

    /// Returns the entry for a class that the `java` command itself could start.
    fn plain_entry(&self, class: &str) -> Entry {
        if let Some(module) = &self.main_module {
            return Entry::Module(format!("{}/{class}", module.name));
        }
        if self.manifest.get(MAIN_CLASS).is_some_and(|own| own.replace('/', ".") == class) {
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

fn refuse_what_a_script_cannot_do(launcher: &Launcher, script: &str) -> Result<()> {
    if launcher.single_instance {
        misuse!("--single-instance needs the app's main class, and the script {script} hides that";
                "leave it out, or start the class with --main-class");
    }
    let sets_class_path =
        |option: &String| ["-cp", "-classpath", "--class-path"].iter().any(|name| option.starts_with(name));
    if launcher.jvm_options.iter().any(sets_class_path) {
        misuse!("the script {script} decides the class path, so no --jvm-option may";
                "put a jar where the script finds it, with --include JAR=FOLDER/");
    }
    Ok(())
}

fn with_options_of(launcher: &Launcher) -> EntryPoint {
    EntryPoint {
        jvm_options: launcher.jvm_options.clone(),
        vm_options: launcher.vm_options.clone(),
        args: launcher.args.clone(),
        ..EntryPoint::default()
    }
}

/// Returns the launcher with a script's options and arguments before its own. `folder` is the distribution's place.
fn after_script(launcher: &Launcher, command: &JavaCommand, folder: &str) -> Result<Launcher> {
    let root = tree::join(APPHOME, folder);
    let join = |from_script: &[String], own: &[String]| -> Vec<String> {
        from_script.iter().map(|word| word.replace(APPHOME, &root)).chain(own.iter().cloned()).collect()
    };
    let jvm_options = join(&command.jvm_options, &launcher.jvm_options);
    Ok(Launcher {
        vm_options: request::vm_options(&jvm_options)?,
        jvm_options,
        args: join(&command.args, &launcher.args),
        ..launcher.clone()
    })
}
