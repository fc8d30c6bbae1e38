//! The classes in `java.base` that describe the runtime's modules, so that the JVM need not read
//! and resolve them at each start. Those of the JDK describe its own set, and must be made anew.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};

use rpack_java_files::class_file::module_info::{
    INCUBATING, ModuleInfo, NOT_RESOLVED_BY_DEFAULT, PackageAccess, REQUIRES_TRANSITIVE,
};
use rpack_java_files::class_file::{ABSTRACT, ClassFile, ClassWriter, Code, PUBLIC, STATIC};

use crate::jdk::jimage::TooNew;
use crate::jdk::{self, Data, Jdk, Module, Resource};

const INTERFACE: &str = "jdk/internal/module/SystemModules";
const MAP: &str = "jdk/internal/module/SystemModulesMap";
const ALL: &str = "jdk/internal/module/SystemModules$all";
const DEFAULT: &str = "jdk/internal/module/SystemModules$default";
const BUILDER: &str = "jdk/internal/module/Builder";
const DESCRIPTOR: &str = "java/lang/module/ModuleDescriptor";
const OBJECT: &str = "java/lang/Object";
const STRING: &str = "Ljava/lang/String;";
const SET: &str = "Ljava/util/Set;";

const MODULE_FLAGS: [(u16, &str); 3] = [(0x20, "open"), (0x1000, "synthetic"), (0x8000, "mandated")];
const MODIFIERS: [(u16, &str); 4] =
    [(0x20, "TRANSITIVE"), (0x40, "STATIC"), (0x1000, "SYNTHETIC"), (0x8000, "MANDATED")];

type Modules<'a> = BTreeMap<&'a str, &'a ModuleInfo>;

pub fn is_generated(path: &str) -> bool {
    path.strip_prefix(INTERFACE).is_some_and(|rest| rest.starts_with('$') || rest == "Map.class")
}

pub fn generate(jdk: &Jdk, modules: &[&Module]) -> Result<Vec<Resource>> {
    let all: Modules<'_> = modules.iter().map(|module| (module.info.name.as_str(), &module.info)).collect();
    let default = resolved_by_default(&all);
    // Up to Java 16, code on the class path may reflect on the packages that Java 8 had.
    let java_8_packages = jdk.base_text("jdk/internal/module/jdk8_packages.dat")?;
    let java_8_packages = (!java_8_packages.is_empty()).then(|| java_8_packages.lines().collect::<BTreeSet<_>>());

    let mut classes = vec![(ALL, describe_set(ALL, &all, java_8_packages.as_ref()))];
    let checked = check_implements_interface(jdk, &classes[0].1);
    let checked = checked.with_context(|| format!("cannot link the JDK in {}", jdk.home.path.display()));
    jdk::with_way_out(checked, "install the JDK again, or choose another with --jdk")?;
    if default.len() < all.len() {
        classes.push((DEFAULT, describe_set(DEFAULT, &default, java_8_packages.as_ref())));
    }
    let mut map = ClassWriter::new(MAP, &[]);
    for (method, class) in [("allSystemModules", ALL), ("defaultSystemModules", classes[classes.len() - 1].0)] {
        map.method(STATIC, method, &format!("()L{INTERFACE};"), |code| code.construct(class, "()V", |_| {}));
    }
    for method in ["moduleNames", "classNames"] {
        map.method(STATIC, method, &format!("()[{STRING}"), |code| {
            code.array("java/lang/String", &[(); 0], |_, ()| {})
        });
    }
    classes.push((MAP, map.finish()));
    Ok(classes
        .into_iter()
        .map(|(name, bytes)| Resource { path: format!("{name}.class"), data: Data::Loose(bytes) })
        .collect())
}

/// The interface is private to the JDK, so a later Java may add to it. The app would then fail as it starts.
fn check_implements_interface(jdk: &Jdk, class: &[u8]) -> Result<()> {
    let Some(resource) = jdk.modules["java.base"].resource(&format!("{INTERFACE}.class")) else {
        bail!(TooNew(format!("a java.base without {INTERFACE}")));
    };
    let interface = jdk.read(resource)?;
    let bodies = [&*interface, class].map(|bytes| ClassFile::parse(bytes)?.body());
    let [Some(interface), Some(class)] = bodies else { bail!(TooNew(format!("the class format of {INTERFACE}"))) };
    for wanted in interface.methods.iter().filter(|method| method.flags & ABSTRACT != 0) {
        if !class.methods.iter().any(|method| (method.name, method.descriptor) == (wanted.name, wanted.descriptor)) {
            bail!(TooNew(format!("the method {} of {INTERFACE}", wanted.name)));
        }
    }
    Ok(())
}

/// What an app on the class path gets: each module with an API, what those require, and the
/// providers of what they use.
fn resolved_by_default<'a>(all: &Modules<'a>) -> Modules<'a> {
    let is_root = |info: &&ModuleInfo| {
        info.resolution & NOT_RESOLVED_BY_DEFAULT == 0 && info.exports.iter().any(|export| export.to.is_empty())
    };
    let mut pending: Vec<&ModuleInfo> = all.values().copied().filter(is_root).collect();
    let mut resolved = Modules::new();
    while let Some(info) = pending.pop() {
        if resolved.insert(&info.name, info).is_none() {
            pending.extend(info.needs().filter_map(|name| all.get(name)));
            pending.extend(
                all.values()
                    .filter(|other| other.provides.iter().any(|provides| info.uses.contains(&provides.service))),
            );
        }
    }
    resolved
}

/// Its `requires`, and what those pass on with `requires transitive`.
fn reads<'a>(info: &'a ModuleInfo, modules: &Modules<'a>) -> BTreeSet<&'a str> {
    let mut pending: Vec<&str> = info.requires.iter().map(|requires| requires.module.as_str()).collect();
    let mut read = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if let Some(other) = modules.get(name).filter(|_| name != info.name && read.insert(name)) {
            let passed_on = other.requires.iter().filter(|requires| requires.flags & REQUIRES_TRANSITIVE != 0);
            pending.extend(passed_on.map(|requires| requires.module.as_str()));
        }
    }
    read
}

fn describe_set(name: &str, modules: &Modules<'_>, java_8_packages: Option<&BTreeSet<&str>>) -> Vec<u8> {
    let mut infos: Vec<&ModuleInfo> = modules.values().copied().collect();
    infos.sort_by_key(|info| info.name != "java.base");
    let mut class = ClassWriter::new(name, &[INTERFACE]);

    let packages: Vec<&String> = infos.iter().flat_map(|info| &info.packages).collect();
    let has_split_packages = packages.iter().collect::<BTreeSet<_>>().len() < packages.len();
    class.method(PUBLIC, "hasSplitPackages", "()Z", |code| code.int(has_split_packages.into()));
    let has_incubator = infos.iter().any(|info| info.resolution & INCUBATING != 0);
    class.method(PUBLIC, "hasIncubatorModules", "()Z", |code| code.int(has_incubator.into()));

    // A method for each module keeps every one far below the limit of 64 KiB.
    let (describer, returns_descriptor) =
        (|info: &ModuleInfo| info.name.replace('.', "$"), format!("()L{DESCRIPTOR};"));
    for info in &infos {
        class.method(STATIC, &describer(info), &returns_descriptor, |code| describe_module(code, info));
    }
    let mut array_method = |method: &str, element: &str, value: &dyn Fn(&mut Code<'_>, &str, &ModuleInfo)| {
        class.method(PUBLIC, method, &format!("()[L{element};"), |code| {
            code.array(element, &infos, |code, info| value(code, element, info))
        });
    };
    array_method("moduleDescriptors", DESCRIPTOR, &|code, _, info| {
        code.call_static(name, &describer(info), &returns_descriptor)
    });
    // Without them, stack traces would show a version beside each module of the JDK.
    array_method("moduleHashes", "jdk/internal/module/ModuleHashes", &|code, class, info| match &info.hashes {
        Some(hashes) => {
            let builder = format!("{class}$Builder");
            code.construct(&builder, &format!("({STRING}I)V"), |code| {
                code.string(&hashes.algorithm);
                code.int(2 * hashes.modules.len() as i32);
            });
            for rpack_java_files::class_file::module_info::ModuleHash { module, hash } in &hashes.modules {
                code.string(module);
                code.byte_array(hash);
                code.call_virtual(&builder, "hashForModule", &format!("({STRING}[B)L{builder};"));
            }
            code.call_virtual(&builder, "build", &format!("()L{class};"));
        }
        None => code.null(),
    });
    array_method("moduleTargets", "jdk/internal/module/ModuleTarget", &|code, class, info| match &info.platform {
        Some(platform) if info.name == "java.base" => {
            code.construct(class, &format!("({STRING})V"), |code| code.string(platform))
        }
        _ => code.null(),
    });
    array_method(
        "moduleResolutions",
        "jdk/internal/module/ModuleResolution",
        &|code, class, info| match info.resolution {
            0 => code.null(),
            flags => code.construct(class, "(I)V", |code| code.int(flags.into())),
        },
    );

    let mut map_method = |method: &str, entries: Vec<(&str, BTreeSet<&str>)>| {
        class.method(PUBLIC, method, "()Ljava/util/Map;", |code| {
            code.array("java/util/Map$Entry", &entries, |code, (module, names)| {
                code.string(module);
                set_of_strings(code, names);
                code.call_static_of_interface(
                    "java/util/Map",
                    "entry",
                    &format!("(L{OBJECT};L{OBJECT};)Ljava/util/Map$Entry;"),
                );
            });
            code.call_static_of_interface("java/util/Map", "ofEntries", "([Ljava/util/Map$Entry;)Ljava/util/Map;");
        });
    };
    map_method("moduleReads", infos.iter().map(|info| (info.name.as_str(), reads(info, modules))).collect());
    if let Some(java_8_packages) = java_8_packages {
        for (method, exported) in [("concealedPackagesToOpen", false), ("exportedPackagesToOpen", true)] {
            let entries =
                infos.iter().map(|info| (info.name.as_str(), packages_to_open(info, java_8_packages, exported)));
            map_method(method, entries.filter(|(_, packages)| !packages.is_empty()).collect());
        }
    }
    class.finish()
}

fn packages_to_open<'a>(info: &'a ModuleInfo, java_8_packages: &BTreeSet<&str>, exported: bool) -> BTreeSet<&'a str> {
    let to_everyone = |clauses: &[PackageAccess], package: &str| {
        clauses.iter().any(|clause| clause.package == package && clause.to.is_empty())
    };
    let is_open = |package| info.flags & MODULE_FLAGS[0].0 != 0 || to_everyone(&info.opens, package);
    let packages = info.packages.iter().map(String::as_str);
    packages
        .filter(|&package| {
            java_8_packages.contains(package) && !is_open(package) && to_everyone(&info.exports, package) == exported
        })
        .collect()
}

/// Leaves the module's `ModuleDescriptor` on the stack.
fn describe_module(code: &mut Code<'_>, info: &ModuleInfo) {
    let set = |code: &mut Code<'_>, property: &str, parameter: &str| {
        code.call_virtual(BUILDER, property, &format!("({parameter})L{BUILDER};"))
    };
    code.construct(BUILDER, &format!("({STRING})V"), |code| code.string(&info.name));
    for (_, property) in MODULE_FLAGS.iter().filter(|(flag, _)| info.flags & flag != 0) {
        code.int(1);
        set(code, property, "Z");
    }

    clauses(code, "Requires", &info.requires, |code, class, requires| {
        modifiers(code, class, requires.flags);
        code.string(&requires.module);
        requires.version.iter().for_each(|version| code.string(version));
        [SET, STRING, if requires.version.is_some() { STRING } else { "" }].concat()
    });
    for (kind, accesses) in [("Exports", &info.exports), ("Opens", &info.opens)] {
        clauses(code, kind, accesses, |code, class, access| {
            modifiers(code, class, access.flags);
            code.string(&access.package);
            if !access.to.is_empty() {
                set_of_strings(code, &access.to);
            }
            [SET, STRING, if access.to.is_empty() { "" } else { SET }].concat()
        });
    }
    clauses(code, "Provides", &info.provides, |code, _, provides| {
        code.string(&provides.service);
        collection(code, "java/util/List", &provides.providers, |code, provider| code.string(provider));
        [STRING, "Ljava/util/List;"].concat()
    });
    for (property, names) in [("uses", &info.uses), ("packages", &info.packages)] {
        set_of_strings(code, names);
        set(code, property, SET);
    }
    for (property, text) in [("version", &info.version), ("mainClass", &info.main_class)] {
        if let Some(text) = text {
            code.string(text);
            set(code, property, STRING);
        }
    }
    // With 0 the hash code is computed on demand, in each Java version's own way.
    code.int(0);
    code.call_virtual(BUILDER, "build", &format!("(I)L{DESCRIPTOR};"));
}

/// Gives the builder its clauses of one kind. `arguments` pushes one's values and returns their types.
fn clauses<T>(code: &mut Code<'_>, kind: &str, items: &[T], arguments: impl Fn(&mut Code<'_>, &str, &T) -> String) {
    let class = format!("{DESCRIPTOR}${kind}");
    code.array(&class, items, |code, item| {
        let parameters = arguments(code, &class, item);
        code.call_static(BUILDER, &format!("new{kind}"), &format!("({parameters})L{class};"));
    });
    code.call_virtual(BUILDER, &kind.to_lowercase(), &format!("([L{class};)L{BUILDER};"));
}

fn modifiers(code: &mut Code<'_>, class: &str, flags: u16) {
    let present: Vec<_> = MODIFIERS.iter().filter(|(flag, _)| flags & flag != 0).collect();
    collection(code, "java/util/Set", &present, |code, (_, name)| {
        code.enum_constant(&format!("{class}$Modifier"), name)
    });
}

fn set_of_strings<T: AsRef<str>>(code: &mut Code<'_>, texts: impl IntoIterator<Item = T>) {
    collection(code, "java/util/Set", &texts.into_iter().collect::<Vec<_>>(), |code, text| code.string(text.as_ref()));
}

fn collection<T>(code: &mut Code<'_>, interface: &str, items: &[T], element: impl Fn(&mut Code<'_>, &T)) {
    let parameters = if items.len() <= 2 {
        items.iter().for_each(|item| element(code, item));
        format!("L{OBJECT};").repeat(items.len())
    } else {
        code.array(OBJECT, items, element);
        format!("[L{OBJECT};")
    };
    code.call_static_of_interface(interface, "of", &format!("({parameters})L{interface};"));
}
