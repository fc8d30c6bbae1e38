//! Checks the rule table against the JDK's own code: each public method that can reach a service provider must
//! bring the provider's module into an app that calls it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rpack::jdk::java_home::JavaHome;
use rpack::modules::rules::{FOR_OUTSIDE_TOOLS, RULES, Trigger};

use super::bytecode::{MemberName, Use};
use super::call_graph::{CallGraph, Class, Method};
use super::dead_ends::{CHARSETS, LOCALE_DATA, is_dead_end};
use crate::support::Jdk;

/// How the names of large modules begin that only hold data or serve the VM.
const NOT_CALLED: [&str; 6] =
    [LOCALE_DATA, CHARSETS, "jdk.aot", "jdk.hotspot.agent", "jdk.internal.vm.", "jdk.scripting.nashorn"];

/// For each module. One gap in code that much else calls makes thousands.
const MOST_GAPS_SHOWN: usize = 40;

/// Ways to a provider that no class literal of a service shows: a module, a class and a method.
const OTHER_ENDS: &[(&str, &str, &str)] = &[
    (LOCALE_DATA, "sun/util/locale/provider/LocaleProviderAdapter", "getAdapter"),
    (LOCALE_DATA, "sun/util/locale/provider/LocaleProviderAdapter", "forType"),
    (LOCALE_DATA, "sun/util/locale/provider/LocaleServiceProviderPool", "getPool"),
];

/// Nearly all code reaches these services, and needs a provider beyond java.base only if the app asks for one by an
/// algorithm's name or by configuring logging. The rules go by the API that it does that with.
const UNCHECKED_SERVICES: [&str; 2] = ["java.security.Provider", "jdk.internal.logger.DefaultLoggerFinder"];

fn texts_in<'a>(uses: impl IntoIterator<Item = &'a Use<'a>>) -> Vec<&'a str> {
    uses.into_iter().filter_map(|used| if let Use::Text(text) = used { Some(*text) } else { None }).collect()
}

/// Whether the call's own arguments show that it needs nothing of this module.
fn is_harmless(module: &str, caller: &Method<'_>, (_, name, descriptor): MemberName<'_>, before: &[Use<'_>]) -> bool {
    if module == CHARSETS {
        const STANDARD: [&str; 6] = ["UTF", "ISO-8859-1", "ISO8859_1", "8859_1", "ASCII", "US-ASCII"];
        return texts_in(before).iter().any(|text| STANDARD.iter().any(|start| text.to_uppercase().starts_with(start)));
    }
    if module != LOCALE_DATA {
        return false;
    }
    let is_english =
        |used: &Use<'_>| matches!(used, Use::StaticField(("java/util/Locale", "ROOT" | "US" | "ENGLISH", _)));
    if descriptor.contains("Ljava/util/Locale;") && before.iter().any(is_english) {
        return true;
    }
    if !["format", "formatted", "printf"].contains(&name) {
        return false;
    }
    let mut patterns = texts_in(caller.stretches.iter().flatten());
    patterns.retain(|text| text.contains('%'));
    !patterns.is_empty() && !patterns.iter().any(|pattern| depends_on_locale(pattern))
}

/// Whether a pattern of `java.util.Formatter` has a decimal number or a date in it.
fn depends_on_locale(pattern: &str) -> bool {
    let mut conversions = pattern.split('%').skip(1).filter_map(|rest| rest.chars().find(char::is_ascii_alphabetic));
    conversions.any(|conversion| "deEfgGtT".contains(conversion))
}

/// The modules that the rules give to an app that does nothing but call this method of a class in `home`.
fn modules_for<'a>(jdk: &'a rpack::jdk::Jdk, home: &'a str, method: MemberName<'a>) -> BTreeSet<&'a str> {
    let (class, name, descriptor) = method;
    let mut named = vec![class];
    named.extend(descriptor.split(';').filter_map(|part| Some(part.split_once('L')?.1)));
    let mut pending = vec![home];
    let mut modules = BTreeSet::new();
    while !pending.is_empty() {
        while let Some(module) = pending.pop() {
            if modules.insert(module) {
                pending.extend(jdk.modules.get(module).into_iter().flat_map(|module| module.info.needs()));
            }
        }
        let fires = |trigger: &Trigger| match *trigger {
            Trigger::Class(start) => named.iter().any(|class| class.starts_with(start)),
            Trigger::Word(word) => word == name || word == descriptor,
            Trigger::Method(start, wanted) => wanted == name && class.starts_with(start),
            Trigger::Module(module) => modules.contains(module),
            Trigger::Tool(_) => named.contains(&"java/util/spi/ToolProvider"),
            Trigger::Entry(_) | Trigger::Option(_) | Trigger::SignedJar => false,
        };
        for rule in RULES.iter().filter(|rule| rule.triggers.iter().copied().flatten().any(fires)) {
            pending.extend(rule.modules.iter().filter(|module| !modules.contains(*module)));
        }
    }
    if modules.contains("java.management") {
        modules.extend(FOR_OUTSIDE_TOOLS.iter().map(|(module, _)| *module));
    }
    modules
}

/// For each module with a provider, the methods that ask for its service.
fn ends<'a>(jdk: &'a rpack::jdk::Jdk, graph: &CallGraph<'a>) -> BTreeMap<&'a str, Vec<usize>> {
    let mut providers: HashMap<String, Vec<&str>> = HashMap::new();
    for (name, module) in jdk.modules.iter().filter(|(name, _)| *name != "java.base") {
        for provides in
            module.info.provides.iter().filter(|provides| !UNCHECKED_SERVICES.contains(&provides.service.as_str()))
        {
            providers.entry(provides.service.replace('.', "/")).or_default().push(name);
        }
    }
    let mut ends: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (number, method) in graph.methods.iter().enumerate() {
        let (class, name, _) = method.name;
        let uses = &jdk.modules[graph.classes[class].module].info.uses;
        for used in method.stretches.iter().flatten() {
            if let Use::ClassLiteral(service) = used
                && let Some(modules) = providers.get(*service)
                && uses.contains(&service.replace('/', "."))
            {
                modules.iter().for_each(|module| ends.entry(module).or_default().push(number));
            }
        }
        for (module, ..) in OTHER_ENDS.iter().filter(|end| (end.1, end.2) == (class, name)) {
            ends.entry(module).or_default().push(number);
        }
    }
    ends
}

/// For each class, those that an app can name among itself and its subtypes.
fn public_heirs<'a>(jdk: &rpack::jdk::Jdk, graph: &CallGraph<'a>) -> HashMap<&'a str, Vec<&'a str>> {
    let exports = jdk.modules.values().flat_map(|module| &module.info.exports);
    let exported: BTreeSet<String> =
        exports.filter(|export| export.to.is_empty()).map(|export| export.package.replace('.', "/")).collect();
    let mut heirs: HashMap<&str, Vec<&str>> = HashMap::new();
    for (&name, class) in &graph.classes {
        if class.is_public && name.rsplit_once('/').is_some_and(|(package, _)| exported.contains(package)) {
            graph.lineages[name].iter().for_each(|supertype| heirs.entry(supertype).or_default().push(name));
        }
    }
    heirs
}

fn way_from(ways: &HashMap<usize, Option<usize>>, start: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(start), |method| ways[method])
}

/// One line for each public method that reaches a provider which the rules would leave out.
fn gaps_in(jdk: &rpack::jdk::Jdk) -> BTreeSet<String> {
    let mut files = Vec::new();
    for (name, module) in jdk.modules.iter().filter(|(name, _)| !NOT_CALLED.iter().any(|start| name.starts_with(start)))
    {
        let classes = module.resources.iter().filter(|resource| resource.path.ends_with(".class"));
        files.extend(classes.map(|class| (name.as_str(), jdk.read(class).unwrap())));
    }
    let graph = CallGraph::new(files.iter().map(|(module, bytes)| Class::parse(module, bytes)).collect());
    let heirs = public_heirs(jdk, &graph);

    let brought_by: HashMap<&str, BTreeSet<&str>> =
        jdk.modules.keys().map(|home| (home.as_str(), modules_for(jdk, home, ("", "", "")))).collect();

    let ends = ends(jdk, &graph);
    assert!([LOCALE_DATA, CHARSETS, "jdk.zipfs", "java.desktop"].iter().all(|module| ends.contains_key(module)));
    let mut gaps = BTreeSet::new();
    for (module, mut ends) in ends {
        ends.retain(|&end| !is_dead_end(module, graph.methods[end].name));
        let counts = |caller: &Method<'_>, callee, before: &[Use<'_>]| {
            !brought_by[caller.module].contains(module)
                && !is_harmless(module, caller, callee, before)
                && !is_dead_end(module, caller.name)
        };
        let ways = graph.ways_to(&ends, counts);
        let mut starts: Vec<usize> = ways.keys().copied().filter(|&start| graph.methods[start].is_visible()).collect();
        starts.sort_by_cached_key(|&start| (way_from(&ways, start).count(), start));
        let limit = gaps.len() + MOST_GAPS_SHOWN;
        for start in starts {
            if gaps.len() == limit {
                break;
            }
            let (class, name, descriptor) = graph.methods[start].name;
            let lacks_module = |&&heir: &&&str| {
                let home = graph.classes[heir].module;
                (name != "<init>" || heir == class)
                    && !brought_by[home].contains(module)
                    && !modules_for(jdk, home, (heir, name, descriptor)).contains(module)
            };
            let Some(heir) = heirs.get(class).into_iter().flatten().find(lacks_module) else { continue };
            let way = way_from(&ways, start).map(|method| graph.methods[method].name);
            let way: Vec<String> = way.map(|(class, name, _)| format!("{class}.{name}")).collect();
            gaps.insert(format!("{module}: {heir}.{name}{descriptor} by way of {}", way.join(" > ")));
        }
    }
    gaps
}

#[test]
fn each_method_that_reaches_a_provider_brings_its_module() {
    let mut gaps = BTreeSet::new();
    for jdk in Jdk::since(11) {
        gaps.extend(gaps_in(&rpack::jdk::Jdk::open(JavaHome::at(&jdk.home).unwrap(), &[]).unwrap()));
    }
    let lines: Vec<String> = gaps.into_iter().collect();
    assert!(lines.is_empty(), "add a trigger to rules.rs, or a reason to dead_ends.rs:\n{}", lines.join("\n"));
}
