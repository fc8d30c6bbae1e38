//! Refuses a main class that Java could not load, since a class that it needs is in no jar.

use std::collections::HashSet;

use anyhow::Result;
use rpack_java_files::class_file::{Body, ClassFile, Member, PUBLIC, Reader};

use super::classes::Classes;
use super::contents::App;
use super::scan::is_jdk_name;
use super::spring_boot;
use crate::error::fail;
use crate::ui;

/// With an option that begins so, classes may come from elsewhere than the app's jars, or are not verified.
const OPTIONS_THAT_CHANGE_LOADING: [&str; 11] = [
    "-Xbootclasspath",
    "-Djava.system.class.loader=",
    "-Djava.ext.dirs=",
    "-javaagent:",
    "-cp",
    "-classpath",
    "--class-path",
    "--patch-module",
    "--module-path",
    "-Xverify:none",
    "@",
];
const HINT: &str = "add the jar that has it with --class-path, or pack a jar that holds its dependencies";

/// `main_class` has slashes in its name, and is known to be there. `jvm_options` are those that it starts with.
pub fn check(app: &App, classes: &Classes<'_>, main_class: &str, jvm_options: &[String]) -> Result<()> {
    check_spring_boots_class(app, classes)?;
    let changes_loading = |option: &String| OPTIONS_THAT_CHANGE_LOADING.iter().any(|start| option.starts_with(start));
    if jvm_options.iter().any(changes_loading) || app.manifest.get("Launcher-Agent-Class").is_some() {
        return Ok(());
    }

    let mut seen = HashSet::new();
    let mut pending = vec![Needed { name: main_class.to_owned(), by: String::new(), is_linked: true }];
    while let Some(needed) = pending.pop() {
        // The choice of modules tells of the classes that a JDK lacks.
        if is_jdk_name(needed.name.as_bytes()) || !seen.insert((needed.name.clone(), needed.is_linked)) {
            continue;
        }
        let Some(found) = classes.find(&needed.name)? else {
            if app.sources.jmods.is_empty() {
                let [main_class, name, by] = [main_class, &needed.name, &needed.by].map(|name| name.replace('/', "."));
                fail!("the main class {main_class} cannot be loaded: {by} needs {name}, which is in no jar"; "{HINT}");
            }
            continue;
        };
        if let Some(class) = ClassFile::parse(&found.bytes)
            && let Some(body) = class.body()
        {
            pending.extend(needed_by(&class, &body, &needed, main_class));
        }
    }
    Ok(())
}

/// A class that Java loads before it calls `main`.
struct Needed {
    name: String,
    by: String,
    /// The main class and its supertypes are also verified.
    is_linked: bool,
}

fn needed_by(class: &ClassFile<'_>, body: &Body<'_>, itself: &Needed, main_class: &str) -> Vec<Needed> {
    let need = |name: &str, is_linked| Needed { name: name.to_owned(), by: itself.name.clone(), is_linked };
    let supertypes = body.super_class.iter().chain(&body.interfaces);
    let mut needed: Vec<Needed> = supertypes.map(|name| need(name, itself.is_linked)).collect();
    for method in &body.methods {
        // The verifier loads each class that is caught, to see that it is an exception.
        if itself.is_linked {
            needed.extend(caught_classes(class, method).unwrap_or_default().iter().map(|name| need(name, false)));
        }
        // Java finds `main` by reflection, which loads the types of all public methods.
        if itself.name == main_class && method.flags & PUBLIC != 0 && !method.name.starts_with('<') {
            needed.extend(classes_in_descriptor(method.descriptor).map(|name| need(name, false)));
        }
    }
    needed
}

/// Reads the table of exception handlers, which follows the sizes of a method's frame and its instructions.
fn caught_classes<'a>(class: &ClassFile<'a>, method: &Member<'a>) -> Option<Vec<&'a str>> {
    const FRAME_SIZES: usize = 4;
    const HANDLER_POSITIONS: usize = 6;
    let mut code = Reader(method.attributes.iter().find(|attribute| attribute.name == "Code")?.body);
    code.take(FRAME_SIZES)?;
    let instructions_size = code.u32()?;
    code.take(instructions_size as usize)?;
    let indexes = code.list(|handler| handler.take(HANDLER_POSITIONS).and_then(|_| handler.u16()))?;
    // A `finally` has the index 0, which names no class.
    Some(indexes.into_iter().filter(|index| *index != 0).filter_map(|index| class.name(index)).collect())
}

/// `(I[La/B;)La/C;` gives `a/B` and `a/C`.
fn classes_in_descriptor(descriptor: &str) -> impl Iterator<Item = &str> {
    descriptor.split(';').filter_map(|part| Some(part.split_once('L')?.1))
}

fn check_spring_boots_class(app: &App, classes: &Classes<'_>) -> Result<()> {
    let Some(class) = spring_boot::start_class(&app.manifest) else { return Ok(()) };
    let path = class.replace('.', "/");
    for folder in [spring_boot::CLASSES_FOLDER, "WEB-INF/classes/", ""] {
        if classes.find(&format!("{folder}{path}"))?.is_some() {
            return Ok(());
        }
    }
    // The class may also lie in one of the jars within, so this cannot be an error.
    let jar = app.shown();
    ui::warn(format_args!("the Start-Class {class} is not among the classes of {jar}, so it may not start"));
    Ok(())
}
