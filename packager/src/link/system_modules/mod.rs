//! Writes the classes in `java.base` that describe the runtime's modules, so that the JVM need not read and resolve
//! them at each start. The JDK's own classes describe its whole set of modules, and so cannot be copied.

mod descriptor;
mod java_values;
mod module_set;
mod set_class;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use rpack_java_files::class_file::{ABSTRACT, Body, ClassFile, ClassWriter, STATIC};

use self::module_set::ModuleSet;
use self::set_class::INTERFACE;
use crate::jdk::too_new::{REINSTALL, TooNew, hint_unless_too_new};
use crate::jdk::{Data, Jdk, Module, Resource};

/// The JVM asks this class for the one that describes the modules.
const MAP_CLASS: &str = "jdk/internal/module/SystemModulesMap";
const ALL_CLASS: &str = "jdk/internal/module/SystemModules$all";
const DEFAULT_CLASS: &str = "jdk/internal/module/SystemModules$default";
/// Up to Java 16, code on the class path may reflect on the packages that this resource lists.
const JAVA_8_PACKAGES: &str = "jdk/internal/module/jdk8_packages.dat";

/// Whether this is one of the JDK's resources that [`generate`] replaces.
pub fn is_generated(path: &str) -> bool {
    path.strip_prefix(INTERFACE).is_some_and(|rest| rest.starts_with('$') || rest == "Map.class")
}

pub fn generate(jdk: &Jdk, modules: &[&Module]) -> Result<Vec<Resource>> {
    let all = ModuleSet::new(modules.iter().map(|module| &module.info));
    let java_8_listing = jdk.base_text(JAVA_8_PACKAGES)?;
    let java_8_packages: BTreeSet<&str> = java_8_listing.lines().collect();

    let all_class = set_class::write(ALL_CLASS, &all, &java_8_packages);
    let checked = check_implements_interface(jdk, &all_class)
        .with_context(|| format!("cannot link the JDK in {}", jdk.java_home.path.display()));
    hint_unless_too_new(checked, REINSTALL)?;
    let mut classes = vec![class_resource(ALL_CLASS, all_class)];

    let default = all.resolved_by_default();
    let mut default_class_name = ALL_CLASS;
    if default.count() < all.count() {
        default_class_name = DEFAULT_CLASS;
        classes.push(class_resource(DEFAULT_CLASS, set_class::write(DEFAULT_CLASS, &default, &java_8_packages)));
    }
    classes.push(class_resource(MAP_CLASS, write_map_class(default_class_name)));
    Ok(classes)
}

fn class_resource(name: &str, bytes: Vec<u8>) -> Resource {
    Resource { path: format!("{name}.class"), data: Data::InMemory(bytes) }
}

fn write_map_class(default_class_name: &str) -> Vec<u8> {
    let mut map = ClassWriter::new(MAP_CLASS, &[]);
    for (method, class) in [("allSystemModules", ALL_CLASS), ("defaultSystemModules", default_class_name)] {
        map.method(STATIC, method, &format!("()L{INTERFACE};"), |code| code.construct(class, "()V", |_| {}));
    }
    // These two list the modules that have a class of their own for being the main module. None has.
    for method in ["moduleNames", "classNames"] {
        map.method(STATIC, method, "()[Ljava/lang/String;", |code| code.array_of_nulls("java/lang/String", 0));
    }
    map.finish()
}

/// The interface is private to the JDK, so a later Java may add to it. The app would then fail as it starts.
fn check_implements_interface(jdk: &Jdk, class: &[u8]) -> Result<()> {
    let Some(resource) = jdk.modules["java.base"].resource(&format!("{INTERFACE}.class")) else {
        bail!(TooNew(format!("a java.base without {INTERFACE}")));
    };
    let interface = jdk.read(resource)?;
    let (Some(interface), Some(class)) = (body_of(&interface), body_of(class)) else {
        bail!(TooNew(format!("the class format of {INTERFACE}")));
    };
    for wanted in interface.methods.iter().filter(|method| method.flags & ABSTRACT != 0) {
        if !class.methods.iter().any(|method| method.name == wanted.name && method.descriptor == wanted.descriptor) {
            bail!(TooNew(format!("the method {} of {INTERFACE}", wanted.name)));
        }
    }
    Ok(())
}

fn body_of(class: &[u8]) -> Option<Body<'_>> {
    ClassFile::parse(class)?.body()
}
