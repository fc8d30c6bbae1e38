//! Writes a class that describes one set of modules by implementing the JDK's interface `SystemModules`.

use std::collections::BTreeSet;

use rpack_java_files::class_file::module_info::{INCUBATING, ModuleHash, OPEN, PackageAccess};
use rpack_java_files::class_file::{ClassWriter, Code, ModuleInfo, PUBLIC, STATIC};

use super::descriptor::{DESCRIPTOR, push_descriptor};
use super::java_values::{STRING, push_map_of_sets};
use super::module_set::ModuleSet;

pub const INTERFACE: &str = "jdk/internal/module/SystemModules";
const HASHES: &str = "jdk/internal/module/ModuleHashes";
const HASHES_BUILDER: &str = "jdk/internal/module/ModuleHashes$Builder";
const TARGET: &str = "jdk/internal/module/ModuleTarget";
const RESOLUTION: &str = "jdk/internal/module/ModuleResolution";

/// `java_8_packages` is empty for a Java that does not open those packages to the class path.
pub fn write(name: &str, set: &ModuleSet<'_>, java_8_packages: &BTreeSet<&str>) -> Vec<u8> {
    let modules = set.base_first();
    let mut class = ClassWriter::new(name, &[INTERFACE]);

    class.method(PUBLIC, "hasSplitPackages", "()Z", |code| code.boolean(set.has_split_packages()));
    let has_incubator = modules.iter().any(|module| module.resolution & INCUBATING != 0);
    class.method(PUBLIC, "hasIncubatorModules", "()Z", |code| code.boolean(has_incubator));

    add_descriptor_methods(&mut class, name, &modules);
    add_array_method(&mut class, "moduleHashes", HASHES, &modules, push_hashes);
    add_array_method(&mut class, "moduleTargets", TARGET, &modules, push_target);
    add_array_method(&mut class, "moduleResolutions", RESOLUTION, &modules, push_resolution);

    let reads: Vec<_> = modules.iter().map(|module| (&*module.name, Vec::from_iter(set.read_by(module)))).collect();
    add_map_method(&mut class, "moduleReads", &reads);
    if !java_8_packages.is_empty() {
        add_packages_to_open(&mut class, &modules, java_8_packages);
    }
    class.finish()
}

/// Each descriptor is built in a method of its own, which keeps every method far below the limit of 64 KiB.
fn add_descriptor_methods(class: &mut ClassWriter, class_name: &str, modules: &[&ModuleInfo]) {
    let method_for = |module: &ModuleInfo| module.name.replace('.', "$");
    let returns_descriptor = format!("()L{DESCRIPTOR};");
    for module in modules {
        class.method(STATIC, &method_for(module), &returns_descriptor, |code| push_descriptor(code, module));
    }
    add_array_method(class, "moduleDescriptors", DESCRIPTOR, modules, |code, module| {
        code.call_static(class_name, &method_for(module), &returns_descriptor);
    });
}

/// Adds a method that returns an array with one element for each module.
fn add_array_method(
    class: &mut ClassWriter,
    name: &str,
    element_class: &str,
    modules: &[&ModuleInfo],
    push_element: impl Fn(&mut Code<'_>, &ModuleInfo),
) {
    class.method(PUBLIC, name, &format!("()[L{element_class};"), |code| {
        code.array(element_class, modules, |code, module| push_element(code, module));
    });
}

/// Adds a method that returns a set of names for each module's name.
fn add_map_method(class: &mut ClassWriter, name: &str, entries: &[(&str, Vec<&str>)]) {
    class.method(PUBLIC, name, "()Ljava/util/Map;", |code| push_map_of_sets(code, entries));
}

/// Without the hashes, stack traces would show a version beside each module of the JDK.
fn push_hashes(code: &mut Code<'_>, module: &ModuleInfo) {
    let Some(hashes) = &module.hashes else {
        code.null();
        return;
    };
    let map_capacity = 2 * hashes.modules.len() as i32;
    code.construct(HASHES_BUILDER, &format!("({STRING}I)V"), |code| {
        code.string(&hashes.algorithm);
        code.int(map_capacity);
    });
    for ModuleHash { module, hash } in &hashes.modules {
        code.string(module);
        code.byte_array(hash);
        code.call_virtual(HASHES_BUILDER, "hashForModule", &format!("({STRING}[B)L{HASHES_BUILDER};"));
    }
    code.call_virtual(HASHES_BUILDER, "build", &format!("()L{HASHES};"));
}

fn push_target(code: &mut Code<'_>, module: &ModuleInfo) {
    match &module.platform {
        Some(platform) if module.name == "java.base" => {
            code.construct(TARGET, &format!("({STRING})V"), |code| code.string(platform));
        }
        _ => code.null(),
    }
}

fn push_resolution(code: &mut Code<'_>, module: &ModuleInfo) {
    if module.resolution == 0 {
        code.null();
    } else {
        code.construct(RESOLUTION, "(I)V", |code| code.int(module.resolution.into()));
    }
}

/// Adds the two methods that list the packages of Java 8 which their modules do not open themselves.
fn add_packages_to_open(class: &mut ClassWriter, modules: &[&ModuleInfo], java_8_packages: &BTreeSet<&str>) {
    let mut concealed_by_module = Vec::new();
    let mut exported_by_module = Vec::new();
    for module in modules.iter().filter(|module| module.flags & OPEN == 0) {
        let mut concealed = Vec::new();
        let mut exported = Vec::new();
        let sorted_packages: BTreeSet<&str> = module.packages.iter().map(String::as_str).collect();
        for &package in sorted_packages.intersection(java_8_packages) {
            if is_for_all_modules(&module.opens, package) {
                continue;
            }
            if is_for_all_modules(&module.exports, package) {
                exported.push(package);
            } else {
                concealed.push(package);
            }
        }
        if !concealed.is_empty() {
            concealed_by_module.push((module.name.as_str(), concealed));
        }
        if !exported.is_empty() {
            exported_by_module.push((module.name.as_str(), exported));
        }
    }
    add_map_method(class, "concealedPackagesToOpen", &concealed_by_module);
    add_map_method(class, "exportedPackagesToOpen", &exported_by_module);
}

fn is_for_all_modules(clauses: &[PackageAccess], package: &str) -> bool {
    clauses.iter().any(|clause| clause.package == package && clause.is_unqualified())
}
