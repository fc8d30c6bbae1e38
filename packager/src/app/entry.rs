//! Works out how a launcher enters the app, and refuses what could not start.

use anyhow::{Context, Result};
use rpack_contract::app::settings::Entry;

use super::classes::Classes;
use super::mentions::is_jdk_name;
use super::{App, JAVAFX_APPLICATION};
use crate::error::{Hint, fail};
use crate::request::Launcher;
use crate::tree;
use rpack_java_files::class_file::{ClassFile, PRIVATE, PUBLIC, STATIC};

const TAKES_ARGS: &str = "([Ljava/lang/String;)V";
const DEEPEST_HIERARCHY: usize = 200;

pub struct EntryPoint {
    pub entry: Entry,
    /// The main class, with dots in its name.
    pub class: String,
    /// Whether the main class is itself a JavaFX `Application`.
    pub is_javafx: bool,
    /// The `Application` that the main class is or launches, with dots in its name.
    pub javafx_application: Option<String>,
    /// The JDK's classes that the main class is linked to.
    pub jdk_classes: Vec<String>,
}

/// A class and what it inherits.
#[derive(Default)]
struct Lineage {
    /// Flags, and whether it takes arguments, for each method with the entry point's name.
    candidates: Vec<(u16, bool)>,
    /// The first superclass that is not the app's.
    foreign_parent: Option<String>,
}

impl App {
    /// The launcher's main class, dotted. It is not yet known to exist.
    pub fn main_class(&self, launcher: &Launcher) -> Result<String> {
        let normalize = |class: &str| class.trim().replace('/', ".");
        if let Some(class) = launcher
            .main_class
            .as_deref()
            .or(self.sources.main_class.as_deref())
            .or(self.module.as_deref().and_then(|module| Some(module.split_once('/')?.1)))
        {
            return Ok(normalize(class));
        }
        if let Some(module) = &self.module {
            let code = self.on_module_path().iter().find(|code| code.module_name().as_ref() == Some(module));
            let code = code
                .with_context(|| format!("the module {module} is not on the module path"))
                .hint("add its jar with --module-path")?;
            let declared = code
                .scan
                .module
                .as_ref()
                .and_then(|info| info.main_class.clone())
                .or_else(|| code.scan.manifest.get("Main-Class"));
            return declared
                .with_context(|| format!("the module {module} has no main class"))
                .hint(format_args!("name it: --module {module}/com.example.Main"));
        }
        let jar = self.main_code().source.display();
        match (self.manifest.get("Main-Class"), &self.manifest.unfinished_line) {
            (Some(class), _) => Ok(normalize(&class)),
            (None, Some(line)) if line.to_lowercase().starts_with("main-class") => {
                fail!("{jar} has no Main-Class: its manifest's last line has no line end, so Java ignores it";
                      "end the manifest with a new line, or pass --main-class")
            }
            (None, _) => {
                fail!("{jar} has no Main-Class in its manifest";
                      "name the class to start: --main-class com.example.Main")
            }
        }
    }

    /// The Java release that the launcher's main class needs.
    pub fn java_needed(&self, launcher: &Launcher) -> Result<u32> {
        let class = self.main_class(launcher)?;
        let Some(found) = Classes::new(&self.code, 0).find(&class.replace('.', "/"))? else { return Ok(0) };
        Ok(ClassFile::parse(&found.bytes).map_or(0, |class| class.java))
    }

    pub fn entry_point(&self, launcher: &Launcher, java: u32, runtime_has_javafx: bool) -> Result<EntryPoint> {
        let class = self.main_class(launcher)?;
        let (classes, name) = (Classes::new(&self.code, java), class.replace('.', "/"));
        let Some(found) = classes.find(&name)? else {
            fail!("the main class {class} is not in {} or on its class path", self.main_code().source.display();
                  "check the name and its package, or add the jar that has it with --class-path");
        };
        let Some(file) = ClassFile::parse(&found.bytes) else {
            fail!("the main class {class} in {} is not a valid class file", found.source.display();
                  "build the jar again");
        };
        self.check_versions(&classes, &name, java)?;

        let method = launcher.main_method.as_deref().unwrap_or("main");
        let lineage = lineage(&classes, &name, method)?;
        let is_javafx = lineage.foreign_parent.as_deref() == Some(JAVAFX_APPLICATION) && method == "main";
        let has_new_forms =
            java >= 25 || (java >= 21 && launcher.jvm_options.iter().any(|option| option == "--enable-preview"));
        let is_usable = |&&(flags, takes_args): &&(u16, bool)| match method {
            "main" if has_new_forms => flags & PRIVATE == 0,
            "main" => takes_args && flags & (PUBLIC | STATIC) == PUBLIC | STATIC,
            _ => flags & STATIC != 0,
        };
        let takes_args = lineage.candidates.iter().filter(is_usable).map(|(_, takes_args)| *takes_args).max();
        if takes_args.is_none() && !is_javafx {
            let jar = found.source.display();
            match &lineage.foreign_parent {
                Some(parent) if !is_jdk_name(parent.as_bytes()) => {
                    let parent = parent.replace('/', ".");
                    fail!("the main class {class} in {jar} extends {parent}, which is not on the class path";
                          "add the jar that has it with --class-path")
                }
                _ if method == "main"
                    && !has_new_forms
                    && lineage.candidates.iter().any(|(flags, _)| flags & PRIVATE == 0) =>
                {
                    fail!("the main class {class} in {jar} has a form of main that Java {java} cannot start";
                          "make it `public static void main(String[])`, or pack with --jdk 25")
                }
                _ => fail!("the main class {class} in {jar} has no entry point `static void {method}(String[])`";
                           "choose another class with --main-class, or another static method with --main-method"),
            }
        }

        let javafx_is_a_module = runtime_has_javafx || self.app_modules().any(|module| module == "javafx.graphics");
        if is_javafx && !javafx_is_a_module && !self.carries_javafx() {
            fail!("{class} is a JavaFX application, and neither the app nor the JDK has JavaFX";
                  "add JavaFX's jars or jmods for the target with --module-path");
        }
        let entry = match &self.module {
            _ if method != "main" => {
                Entry::Method { class: class.clone(), method: method.to_owned(), takes_args: takes_args == Some(true) }
            }
            _ if is_javafx && !javafx_is_a_module => Entry::JavaFx(class.clone()),
            Some(module) => Entry::Module(format!("{}/{class}", module.split('/').next().unwrap_or(module))),
            None if self.manifest.get("Main-Class").is_some_and(|own| own.replace('/', ".") == class) => Entry::Jar,
            None => Entry::Class(class.clone()),
        };
        let is_foreign =
            |name: &&str| is_jdk_name(name.as_bytes()) && !self.findings.own_packages.contains(tree::parent(name));
        let jdk_classes = file.linked_classes().filter(is_foreign).map(str::to_owned).collect();
        let javafx_application = self.javafx_application(&classes, &name)?;
        Ok(EntryPoint { entry, class, is_javafx, javafx_application, jdk_classes })
    }

    /// Libraries often hold a few newer classes that they load only where they can.
    fn check_versions(&self, classes: &Classes<'_>, main_class: &str, java: u32) -> Result<()> {
        let Some((newest, place)) = self.findings.newest_class.as_ref().filter(|(newest, _)| *newest > java) else {
            return Ok(());
        };
        let started_by_spring_boot =
            self.manifest.get("Start-Class").map(|class| format!("BOOT-INF/classes/{}", class.replace('.', "/")));
        for root in [main_class].into_iter().chain(started_by_spring_boot.as_deref()) {
            if let Some((class, jar, needed)) = classes.too_new_from(root)? {
                fail!("{class} in {} needs Java {needed}, and the JDK is Java {java}", jar.display();
                      "choose a newer one: --jdk {needed}, or its folder");
            }
        }
        crate::ui::warn(format_args!(
            "{place} needs Java {newest}, and the JDK is Java {java}. The app will fail if it loads that class."
        ));
        Ok(())
    }
}

fn lineage(classes: &Classes<'_>, name: &str, method: &str) -> Result<Lineage> {
    let mut lineage = Lineage::default();
    let mut pending = vec![(name.to_owned(), true)];
    for _ in 0..DEEPEST_HIERARCHY {
        let Some((name, is_superclass)) = pending.pop() else { break };
        let found = if name == JAVAFX_APPLICATION || name.starts_with("java/") { None } else { classes.find(&name)? };
        let Some(body) = found.as_ref().and_then(|found| ClassFile::parse(&found.bytes)?.body()) else {
            lineage.foreign_parent = lineage.foreign_parent.or(is_superclass.then_some(name));
            continue;
        };
        let named = body
            .methods
            .iter()
            .filter(|member| member.name == method && [TAKES_ARGS, "()V"].contains(&member.descriptor));
        // An interface's static methods are not inherited.
        let inherited = named.filter(|member| is_superclass || member.flags & STATIC == 0);
        lineage.candidates.extend(inherited.map(|member| (member.flags, member.descriptor == TAKES_ARGS)));
        pending.extend(body.interfaces.iter().map(|&interface| (interface.to_owned(), false)));
        pending.extend(body.super_class.filter(|_| is_superclass).map(|parent| (parent.to_owned(), true)));
    }
    Ok(lineage)
}
