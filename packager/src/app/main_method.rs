//! Finds the method with which a main class starts, by the rules of the target's Java.

use std::path::Path;

use anyhow::Result;
use rpack_java_files::class_file::{Body, ClassFile, PRIVATE, PUBLIC, STATIC};

use super::classes::Classes;
use super::javafx;
use super::scan::is_jdk_name;
use crate::error::fail;
use crate::request::Launcher;

const MAIN: &str = "main";
const WITH_ARGS: &str = "([Ljava/lang/String;)V";
const WITHOUT_ARGS: &str = "()V";
/// From this release on, `main` need not be public or static, nor take arguments.
pub const FIRST_JAVA_WITH_FLEXIBLE_MAIN: u32 = 25;
/// From this release on, the same holds with `--enable-preview`.
const FIRST_JAVA_WITH_FLEXIBLE_MAIN_PREVIEW: u32 = 21;
/// The search looks at no more classes and interfaces than this, since malformed ones may extend each other.
const MOST_SUPERTYPES: usize = 200;

pub struct MainClass<'a> {
    /// The name has dots.
    pub name: &'a str,
    /// The jar or class folder that has the class.
    pub source: &'a Path,
}

/// How a main class starts.
pub enum Start {
    /// Java calls its `main` method.
    Main,
    /// It is a JavaFX `Application`, which needs no `main`.
    JavaFx,
    /// The launcher calls the static method that `--main-method` names.
    Method { name: String, takes_args: bool },
}

/// Fails if the launcher could not start the class on the release `java`.
pub fn find(classes: &Classes<'_>, class: &MainClass<'_>, launcher: &Launcher, java: u32) -> Result<Start> {
    let method = launcher.main_method.as_deref().unwrap_or(MAIN);
    let hierarchy = Hierarchy::search(classes, class.name, method)?;
    if method != MAIN {
        let static_methods: Vec<_> = hierarchy.candidates.iter().filter(|method| method.has(STATIC)).collect();
        if !static_methods.is_empty() {
            let takes_args = static_methods.iter().any(|method| method.takes_args);
            return Ok(Start::Method { name: method.to_owned(), takes_args });
        }
    } else if hierarchy.foreign_superclass.as_deref() == Some(javafx::APPLICATION) {
        return Ok(Start::JavaFx);
    } else if hierarchy.has_classic_main() || (hierarchy.has_flexible_main() && allows_flexible_main(launcher, java)) {
        return Ok(Start::Main);
    }

    let name = class.name;
    let jar = class.source.display();
    if let Some(superclass) = &hierarchy.foreign_superclass
        && !is_jdk_name(superclass.as_bytes())
    {
        fail!("the main class {name} in {jar} extends {}, which is not on the class path", superclass.replace('/', ".");
              "add the jar that has it with --class-path");
    }
    if method == MAIN && hierarchy.has_flexible_main() {
        fail!("the main class {name} in {jar} has a form of main that Java {java} cannot start";
              "make it `public static void main(String[])`, or pack with --jdk {FIRST_JAVA_WITH_FLEXIBLE_MAIN}");
    }
    fail!("the main class {name} in {jar} has no entry point `static void {method}(String[])`";
          "choose another class with --main-class, or another static method with --main-method")
}

fn allows_flexible_main(launcher: &Launcher, java: u32) -> bool {
    let has_preview = launcher.jvm_options.iter().any(|option| option == "--enable-preview");
    java >= FIRST_JAVA_WITH_FLEXIBLE_MAIN || (has_preview && java >= FIRST_JAVA_WITH_FLEXIBLE_MAIN_PREVIEW)
}

/// What a class and its supertypes offer to start with.
#[derive(Default)]
struct Hierarchy {
    candidates: Vec<Candidate>,
    /// The first superclass that is not the app's, with slashes in its name.
    foreign_superclass: Option<String>,
}

/// A method of the wanted name that returns nothing, and takes a `String[]` or nothing.
struct Candidate {
    flags: u16,
    takes_args: bool,
}

impl Candidate {
    fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }
}

/// A class or interface that the search has yet to look at.
struct Supertype {
    name: String,
    is_interface: bool,
}

impl Hierarchy {
    /// `class` has dots in its name.
    fn search(classes: &Classes<'_>, class: &str, method: &str) -> Result<Self> {
        let mut hierarchy = Self::default();
        let mut pending = vec![Supertype { name: class.replace('.', "/"), is_interface: false }];
        for _ in 0..MOST_SUPERTYPES {
            let Some(supertype) = pending.pop() else { break };
            let bytes = read_own_class(classes, &supertype.name)?;
            let Some(body) = bytes.as_deref().and_then(|bytes| ClassFile::parse(bytes)?.body()) else {
                if !supertype.is_interface {
                    hierarchy.foreign_superclass.get_or_insert(supertype.name);
                }
                continue;
            };
            hierarchy.add_candidates(&supertype, &body, method);
            for &interface in &body.interfaces {
                pending.push(Supertype { name: interface.to_owned(), is_interface: true });
            }
            if !supertype.is_interface
                && let Some(superclass) = body.super_class
            {
                pending.push(Supertype { name: superclass.to_owned(), is_interface: false });
            }
        }
        Ok(hierarchy)
    }

    fn add_candidates(&mut self, supertype: &Supertype, body: &Body<'_>, name: &str) {
        for method in &body.methods {
            if method.name != name || ![WITH_ARGS, WITHOUT_ARGS].contains(&method.descriptor) {
                continue;
            }
            let candidate = Candidate { flags: method.flags, takes_args: method.descriptor == WITH_ARGS };
            // An interface's static methods are not inherited.
            if supertype.is_interface && candidate.has(STATIC) {
                continue;
            }
            self.candidates.push(candidate);
        }
    }

    /// Every Java starts a `public static void main(String[])`.
    fn has_classic_main(&self) -> bool {
        self.candidates.iter().any(|method| method.takes_args && method.has(PUBLIC) && method.has(STATIC))
    }

    fn has_flexible_main(&self) -> bool {
        self.candidates.iter().any(|method| !method.has(PRIVATE))
    }
}

/// JavaFX's `Application` never counts as the app's own, even if the app carries JavaFX.
fn read_own_class(classes: &Classes<'_>, name: &str) -> Result<Option<Vec<u8>>> {
    if name == javafx::APPLICATION || name.starts_with("java/") {
        return Ok(None);
    }
    Ok(classes.find(name)?.map(|found| found.bytes))
}
