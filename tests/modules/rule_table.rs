//! Checks the rule table against the JDK's own code: each public method that can reach a service provider must
//! bring the provider's module into an app that calls it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use rpack::jdk::Jdk as OpenedJdk;
use rpack::jdk::java_home::JavaHome;
use rpack::modules::rules::{FOR_OUTSIDE_TOOLS, RULES, Rule, Trigger};
use rpack_java_files::class_file::MemberRef;

use super::bytecode::Use;
use super::call_graph::{CallGraph, Class, MethodId, Ways};
use super::dead_ends::{CHARSETS, LOCALE_DATA, is_dead_end, is_harmless_call};
use crate::support::{Jdk, toolbox};

/// The large modules whose names begin with one of these only hold data or serve the VM.
const NOT_CALLED: [&str; 6] =
    [LOCALE_DATA, CHARSETS, "jdk.aot", "jdk.hotspot.agent", "jdk.internal.vm.", "jdk.scripting.nashorn"];

/// One missing trigger in code that much else calls shows in thousands of methods.
const MOST_SHOWN_FOR_A_MODULE: usize = 40;

/// These classes and methods load locale data, though they have no class literal of a service.
const LOADERS_OF_LOCALE_DATA: [(&str, &str); 3] = [
    ("sun/util/locale/provider/LocaleProviderAdapter", "getAdapter"),
    ("sun/util/locale/provider/LocaleProviderAdapter", "forType"),
    ("sun/util/locale/provider/LocaleServiceProviderPool", "getPool"),
];

/// Nearly all code reaches these services, and needs a provider beyond java.base only if the app asks for one by an
/// algorithm's name or by configuring logging. The rules go by the API that it does that with.
const UNCHECKED_SERVICES: [&str; 2] = ["java.security.Provider", "jdk.internal.logger.DefaultLoggerFinder"];

const NO_METHOD: MemberRef<'static> = MemberRef { class: "", name: "", descriptor: "" };

fn open(jdk_dir: &Path) -> OpenedJdk {
    OpenedJdk::open(JavaHome::at(jdk_dir).unwrap(), &[]).unwrap()
}

/// Returns the modules that the rules give to an app that does nothing but call this method of that module.
fn modules_for<'a>(jdk: &'a OpenedJdk, own_module: &'a str, method: MemberRef<'a>) -> BTreeSet<&'a str> {
    let mut named_classes = vec![method.class];
    for part in method.descriptor.split(';') {
        if let Some((_, class)) = part.split_once('L') {
            named_classes.push(class);
        }
    }
    let mut pending = vec![own_module];
    let mut modules = BTreeSet::new();
    while !pending.is_empty() {
        while let Some(name) = pending.pop() {
            let is_new = modules.insert(name);
            if is_new && let Some(module) = jdk.modules.get(name) {
                pending.extend(module.info.needs());
            }
        }
        let fires = |trigger: Trigger| match trigger {
            Trigger::Class(start) => named_classes.iter().any(|class| class.starts_with(start)),
            Trigger::Word(word) => word == method.name || word == method.descriptor,
            Trigger::Method { class, name } => name == method.name && method.class.starts_with(class),
            Trigger::Module(module) => modules.contains(module),
            Trigger::Tool(_) => named_classes.contains(&"java/util/spi/ToolProvider"),
            Trigger::Entry(_) | Trigger::JvmOption(_) | Trigger::SignedJar => false,
            Trigger::ClassBehindScript(_) | Trigger::WordInDistribution(_) | Trigger::Command(_) => false,
        };
        for rule in RULES.iter().filter(|rule| rule.each_trigger().any(fires)) {
            pending.extend(rule.modules.iter().filter(|module| !modules.contains(*module)));
        }
    }
    if modules.contains("java.management") {
        modules.extend(FOR_OUTSIDE_TOOLS.iter().map(|module| module.name));
    }
    modules
}

/// Returns the modules beyond java.base that provide each service. The services are spelled with slashes.
fn providers(jdk: &OpenedJdk) -> HashMap<String, Vec<&str>> {
    let mut providers: HashMap<String, Vec<&str>> = HashMap::new();
    for (name, module) in &jdk.modules {
        for provides in &module.info.provides {
            if name != "java.base" && !UNCHECKED_SERVICES.contains(&provides.service.as_str()) {
                providers.entry(provides.service.replace('.', "/")).or_default().push(name);
            }
        }
    }
    providers
}

/// For each module with a provider, returns the methods that ask for its service.
fn service_loaders<'a>(jdk: &'a OpenedJdk, graph: &CallGraph<'a>) -> BTreeMap<&'a str, Vec<MethodId>> {
    let providers = providers(jdk);
    let mut loaders: BTreeMap<&str, Vec<MethodId>> = BTreeMap::new();
    for (id, method) in graph.methods.iter().enumerate() {
        let used_services = &jdk.modules[graph.classes[method.member.class].module].info.uses;
        for used in method.blocks.iter().flatten() {
            if let Use::ClassLiteral(service) = used
                && let Some(modules) = providers.get(*service)
                && used_services.contains(&service.replace('/', "."))
            {
                for module in modules {
                    loaders.entry(module).or_default().push(id);
                }
            }
        }
        if LOADERS_OF_LOCALE_DATA.contains(&(method.member.class, method.member.name)) {
            loaders.entry(LOCALE_DATA).or_default().push(id);
        }
    }
    loaders
}

/// For each class, returns those that an app can name among itself and its subtypes.
fn public_subtypes<'a>(jdk: &OpenedJdk, graph: &CallGraph<'a>) -> HashMap<&'a str, Vec<&'a str>> {
    let exports = jdk.modules.values().flat_map(|module| &module.info.exports);
    let exported: BTreeSet<String> =
        exports.filter(|export| export.to.is_empty()).map(|export| export.package.replace('.', "/")).collect();
    let mut subtypes: HashMap<&str, Vec<&str>> = HashMap::new();
    for (&name, class) in &graph.classes {
        if class.is_public() && name.rsplit_once('/').is_some_and(|(package, _)| exported.contains(package)) {
            for supertype in &graph.lineages[name] {
                subtypes.entry(supertype).or_default().push(name);
            }
        }
    }
    subtypes
}

fn way_from(ways: &Ways, start: MethodId) -> impl Iterator<Item = MethodId> {
    std::iter::successors(Some(start), |method| ways[method])
}

/// This is all that the check knows of one JDK.
struct JdkCode<'a> {
    jdk: &'a OpenedJdk,
    graph: CallGraph<'a>,
    public_subtypes: HashMap<&'a str, Vec<&'a str>>,
    /// For each module, this has the modules that any app with it gets.
    brought_by: HashMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> JdkCode<'a> {
    fn new(jdk: &'a OpenedJdk, classes: Vec<Class<'a>>) -> Self {
        let graph = CallGraph::new(classes);
        let brought_by = jdk.modules.keys().map(|name| (name.as_str(), modules_for(jdk, name, NO_METHOD))).collect();
        Self { jdk, public_subtypes: public_subtypes(jdk, &graph), graph, brought_by }
    }

    /// Returns a class through which an app can call the method, and not get the module.
    fn class_that_lacks(&self, module: &str, method: MemberRef<'a>) -> Option<&'a str> {
        for &class in self.public_subtypes.get(method.class)? {
            let has_method = method.name != "<init>" || class == method.class;
            let own_module = self.graph.classes[class].module;
            if has_method
                && !self.brought_by[own_module].contains(module)
                && !modules_for(self.jdk, own_module, MemberRef { class, ..method }).contains(module)
            {
                return Some(class);
            }
        }
        None
    }

    /// Returns a line for each public method that reaches one of the module's `loaders` and does not bring it.
    /// The shortest ways come first.
    fn missing_triggers(&self, module: &str, mut loaders: Vec<MethodId>) -> Vec<String> {
        let methods = &self.graph.methods;
        loaders.retain(|&loader| !is_dead_end(module, methods[loader].member));
        let ways = self.graph.ways_to(&loaders, |caller, callee, before| {
            !self.brought_by[caller.module].contains(module)
                && !is_harmless_call(module, caller, callee, before)
                && !is_dead_end(module, caller.member)
        });
        let mut starts: Vec<MethodId> = ways.keys().copied().filter(|&start| methods[start].is_visible()).collect();
        starts.sort_by_cached_key(|&start| (way_from(&ways, start).count(), start));

        let mut lines = Vec::new();
        for start in starts {
            let method = methods[start].member;
            let Some(class) = self.class_that_lacks(module, method) else { continue };
            let steps = way_from(&ways, start).map(|id| methods[id].member);
            let way: Vec<String> = steps.map(|step| format!("{}.{}", step.class, step.name)).collect();
            lines.push(format!("{module}: {class}.{}{} by way of {}", method.name, method.descriptor, way.join(" > ")));
            if lines.len() == MOST_SHOWN_FOR_A_MODULE {
                break;
            }
        }
        lines
    }
}

fn missing_triggers_in(jdk: &OpenedJdk) -> Vec<String> {
    let mut class_files = Vec::new();
    for (name, module) in &jdk.modules {
        if !NOT_CALLED.iter().any(|start| name.starts_with(start)) {
            let classes = module.resources.iter().filter(|resource| resource.path.ends_with(".class"));
            class_files.extend(classes.map(|class| (name.as_str(), jdk.read(class).unwrap())));
        }
    }
    let code = JdkCode::new(jdk, class_files.iter().map(|(module, bytes)| Class::parse(module, bytes)).collect());
    let loaders = service_loaders(jdk, &code.graph);
    for module in [LOCALE_DATA, CHARSETS, "jdk.zipfs", "java.desktop"] {
        assert!(loaders.contains_key(module), "no code was found that loads {module}");
    }
    loaders.into_iter().flat_map(|(module, loaders)| code.missing_triggers(module, loaders)).collect()
}

#[test]
fn each_method_that_reaches_a_provider_brings_its_module() {
    let mut missing = BTreeSet::new();
    for jdk in Jdk::since(11) {
        missing.extend(missing_triggers_in(&open(&jdk.dir)));
    }
    let lines = Vec::from_iter(missing).join("\n");
    assert!(lines.is_empty(), "add a trigger to the rules, or a reason to dead_ends.rs:\n{lines}");
}

#[test]
fn every_provider_of_every_jdk_has_a_rule() {
    let mut jdk_dirs: Vec<_> = Jdk::since(11).map(|jdk| jdk.dir.clone()).collect();
    // Other platforms have providers of their own. Their JDKs are there once `scripts/setup` has run.
    for entry in std::fs::read_dir(toolbox("jdks")).into_iter().flatten().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if ["linux-arm64-", "macos-", "windows-"].iter().any(|platform| name.starts_with(platform)) {
            jdk_dirs.push(entry.path());
        }
    }
    let mut providers = 0;
    for jdk_dir in jdk_dirs {
        for (name, module) in open(&jdk_dir).modules {
            for service in module.info.provides.iter().map(|provides| &provides.service) {
                let covers = |rule: &Rule| {
                    rule.modules.contains(&name.as_str())
                        && rule.services.iter().any(|start| service.starts_with(start))
                };
                assert!(RULES.iter().any(covers), "{name} of {} provides {service}", jdk_dir.display());
                providers += 1;
            }
        }
    }
    assert!(providers > 40);
}
