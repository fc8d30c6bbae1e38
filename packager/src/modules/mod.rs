//! Picks the runtime's modules, each with its reason.

mod options;
pub mod rules;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use rules::{FOR_OUTSIDE_TOOLS, NOT_IN_EVERY_JDK, PACKAGE_HOMES, RULES, Trigger};

use crate::app::scan::{Interests, JarEntry, Mentions, MethodName};
use crate::app::{App, EntryPoint};
use crate::error::{closest, fail};
use crate::jdk::Jdk;
use crate::request::{LaunchRequest, ModuleRequest};
use crate::{tree, ui};

const BASE: &str = "java.base";
const FULL_JDK: &str = "pack from a full JDK: --jdk with its folder or a version";

/// Each module with the first reason found for it.
pub type Selection = BTreeMap<String, String>;

fn triggers() -> impl Iterator<Item = Trigger> {
    RULES.iter().flat_map(|rule| rule.triggers).copied().flatten().copied()
}

pub fn interests() -> Interests {
    let (mut words, mut methods, mut markers) = (Vec::new(), Vec::new(), Vec::new());
    for trigger in triggers() {
        match trigger {
            Trigger::Word(word) => words.push(word),
            Trigger::Method(class, name) => methods.push(MethodName { class, name }),
            Trigger::Entry(entry) => markers.push(entry),
            _ => {}
        }
    }
    Interests::new(words, methods, markers)
}

struct Selector<'a> {
    request: &'a ModuleRequest,
    launch: &'a LaunchRequest,
    app: &'a App,
    jdk: &'a Jdk,
    mentions: &'a Mentions,
    /// The JDK classes that the app names, in order.
    named: BTreeMap<&'a str, &'a JarEntry>,
    options: Vec<String>,
    app_modules: BTreeSet<String>,
    chosen: Selection,
    /// What the runtime should have and the JDK has not.
    lacking: Selection,
}

pub fn select(
    request: &ModuleRequest,
    launch: &LaunchRequest,
    app: &App,
    jdk: &Jdk,
    entry_points: &[EntryPoint],
) -> Result<Selection> {
    if jdk.feature() == 8 {
        return Ok(Selection::new());
    }
    let mentions = &app.findings.mentions_for(jdk.feature());
    let names = mentions.possible_classes.iter().chain(&mentions.classes);
    let named = names.filter_map(|(name, place)| Some((str::from_utf8(name).ok()?, place))).collect();
    let mut selector = Selector {
        request,
        launch,
        app,
        jdk,
        mentions,
        named,
        options: options::gather(launch, app, jdk)?,
        app_modules: app.app_modules().collect(),
        chosen: Selection::new(),
        lacking: Selection::new(),
    };

    selector.add(BASE, || "every runtime has it".into());
    selector.add_asked()?;
    selector.add_named();
    selector.add_required_by_app()?;
    selector.add_by_options();
    // A rule may wait for a module that a later rule, or a `requires`, brings.
    loop {
        let count = selector.chosen.len();
        selector.add_requirements()?;
        selector.apply_rules();
        if selector.chosen.len() == count {
            break;
        }
    }
    selector.report_lacking(entry_points)?;
    // These come after the rules, which would take them for a sign that the app itself uses them.
    selector.add_for_outside_tools();
    selector.add_requirements()?;
    Ok(selector.chosen)
}

impl Selector<'_> {
    fn is_excluded(&self, module: &str) -> bool {
        self.request.exclude.iter().any(|excluded| excluded == module)
    }

    /// Whether the module requires an excluded one, directly or through others.
    fn needs_excluded(&self, module: &str) -> bool {
        let mut pending = vec![module];
        let mut seen = BTreeSet::new();
        while let Some(next) = pending.pop() {
            let Some(next) = self.jdk.modules.get(next) else { continue };
            for required in next.info.needs() {
                if self.is_excluded(required) {
                    return true;
                }
                if seen.insert(required) {
                    pending.push(required);
                }
            }
        }
        false
    }

    fn add(&mut self, module: &str, reason: impl FnOnce() -> String) {
        if self.is_excluded(module) || self.app_modules.contains(module) {
            return;
        }
        let set = if self.jdk.modules.contains_key(module) { &mut self.chosen } else { &mut self.lacking };
        if !set.contains_key(module) {
            set.insert(module.to_owned(), reason());
        }
    }

    fn add_asked(&mut self) -> Result<()> {
        let (request, jdk) = (self.request, self.jdk);
        for module in request.add.iter().chain(&request.exclude).filter(|module| *module != "all") {
            let similar = closest(module, jdk.modules.keys().map(String::as_str))
                .filter(|similar| strsim::levenshtein(similar, module) <= 2);
            let is_known = jdk.modules.contains_key(module) || self.app_modules.contains(module);
            // Another target's JDK may have what is excluded.
            if !is_known && (similar.is_some() || request.add.contains(module)) {
                let hint = similar.map_or(FULL_JDK.to_owned(), |similar| format!("did you mean {similar}?"));
                fail!("the JDK in {} has no module {module}", jdk.java_home.path.display(); "{hint}");
            }
        }
        if self.is_excluded(BASE) {
            fail!("{BASE} cannot be excluded"; "every Java program needs it");
        }
        for module in
            jdk.modules.keys().filter(|module| request.add.iter().any(|asked| asked == *module || asked == "all"))
        {
            self.add(module, || "--add-modules".into());
        }
        if request.needs_locale_data {
            self.add("jdk.localedata", || "--locales".into());
        }
        // JavaFX comes as one large set, of which an app uses a few.
        for module in jdk.from_jmods.iter().filter(|module| !module.starts_with("javafx.")) {
            self.add(module, || "it is on the module path".into());
        }
        Ok(())
    }

    fn add_named(&mut self) {
        let modules = self.jdk.modules.values();
        let homes: HashMap<&str, _> = modules
            .flat_map(|module| module.info.packages.iter().map(move |package| (package.as_str(), module)))
            .collect();
        let reason = |class: &str, place: &JarEntry| format!("{place} names {}", class.replace('/', "."));
        for (class, place) in self.named.clone() {
            let package = tree::parent(class);
            match homes.get(package.replace('/', ".").as_str()) {
                Some(module) if self.chosen.contains_key(&module.info.name) => {}
                Some(module) => {
                    if module.resource(&format!("{class}.class")).is_some() {
                        self.add(&module.info.name, || reason(class, place));
                    }
                }
                None if !self.mentions.classes.contains_key(class.as_bytes())
                    || self.app.findings.has_package_of(class) => {}
                None => {
                    if let Some(module) = usual_module(class).filter(|module| !self.jdk.modules.contains_key(*module)) {
                        self.add(module, || reason(class, place));
                    }
                }
            }
        }
    }

    fn add_required_by_app(&mut self) -> Result<()> {
        for code in self.app.on_module_path() {
            let Some(info) = &code.scan.module else { continue };
            for module in info.needs() {
                self.add(module, || format!("the app's module {} requires it", info.name));
                let is_main = self.app.main_module.as_ref().is_some_and(|main| main.name == info.name);
                if is_main && self.lacking.contains_key(module) {
                    fail!("the module {} requires {module}, which is neither in the JDK nor on the module path",
                          info.name; "add it with --module-path");
                }
            }
        }
        Ok(())
    }

    /// `--add-opens=java.sql/java.sql=ALL-UNNAMED` and its like name modules.
    fn add_by_options(&mut self) {
        for option in self.options.clone() {
            let names_modules = ["--add-", "--enable-native-access=", "--limit-modules=", "--patch-module="]
                .iter()
                .any(|start| option.starts_with(start));
            let words = option.split(['=', ',']).skip(1).filter_map(|word| word.split('/').next());
            for module in words.filter(|word| names_modules && self.jdk.modules.contains_key(*word)) {
                self.add(module, || format!("the option or manifest attribute {option}"));
            }
        }
    }

    fn add_requirements(&mut self) -> Result<()> {
        let mut pending: Vec<String> = self.chosen.keys().rev().cloned().collect();
        while let Some(module) = pending.pop() {
            for required in self.jdk.modules[&module].info.needs() {
                if self.chosen.contains_key(required) {
                    continue;
                }
                self.add(required, || format!("{module} requires it"));
                if self.is_excluded(required) {
                    fail!("{required} cannot be excluded: {module} requires it";
                          "exclude {module} too; it is in because {}", self.chosen[&module]);
                } else if !self.chosen.contains_key(required) {
                    fail!("{module} requires {required}, which the JDK in {} lacks", self.jdk.java_home.path.display();
                          "{FULL_JDK}");
                }
                pending.push(required.to_owned());
            }
        }
        Ok(())
    }

    fn apply_rules(&mut self) {
        for rule in RULES {
            let Some(cause) = rule.triggers.iter().copied().flatten().find_map(|&trigger| self.cause(trigger)) else {
                continue;
            };
            for module in rule.modules {
                // What a rule adds only in doubt yields to an exclusion.
                if !self.needs_excluded(module) {
                    self.add(module, || format!("{}: {cause}", rule.gives));
                }
            }
        }
    }

    fn add_for_outside_tools(&mut self) {
        // No variable reaches such an app, but a monitoring tool can still attach to it.
        if self.launch.ignore_user_options && !self.chosen.contains_key("java.management") {
            return;
        }
        for (module, purpose) in FOR_OUTSIDE_TOOLS {
            if self.jdk.modules.contains_key(*module) && !self.needs_excluded(module) {
                self.add(module, || format!("for {purpose} that the app's user may add"));
            }
        }
    }

    fn cause(&self, trigger: Trigger) -> Option<String> {
        match trigger {
            Trigger::Class(start) => {
                let (class, place) = self.named.range(start..).next().filter(|(class, _)| class.starts_with(start))?;
                Some(format!("{place} names {}", class.replace('/', ".")))
            }
            Trigger::Word(word) => {
                self.mentions.words.get(word.as_bytes()).map(|place| format!("{place} uses `{word}`"))
            }
            Trigger::Method(class, name) => {
                let place = self.mentions.methods.get(&MethodName { class, name })?;
                Some(format!("{place} calls `{name}` of {}", class.trim_end_matches('/').replace('/', ".")))
            }
            Trigger::Entry(entry) => {
                self.app.findings.entries_of_interest.get(entry).map(|place| format!("the app has {place}"))
            }
            Trigger::Module(module) => self.chosen.contains_key(module).then(|| format!("the runtime has {module}")),
            Trigger::Option(start) => self
                .options
                .iter()
                .find(|option| option.starts_with(start))
                .map(|option| format!("the option or manifest attribute {option}")),
            Trigger::Tool(tool) => self.mentions.tools.get(tool).map(|place| format!("{place} may run {tool}")),
            Trigger::SignedJar => self.app.findings.signed_jar.as_ref().map(|jar| format!("{jar} is signed")),
        }
    }

    fn report_lacking(&mut self, entry_points: &[EntryPoint]) -> Result<()> {
        let jdk = self.jdk.java_home.path.display();
        for entry_point in entry_points {
            for class in &entry_point.jdk_classes {
                if let Some(module) = usual_module(class).filter(|module| self.lacking.contains_key(*module)) {
                    let hint = if module.starts_with("javafx.") {
                        "add JavaFX's jars or jmods for the target with --module-path"
                    } else {
                        FULL_JDK
                    };
                    fail!("the main class {} uses {}, of the module {module}, which the JDK in {jdk} lacks",
                          entry_point.class, class.replace('/', "."); "{hint}");
                }
            }
        }
        // From Java 22 on, that module is empty: java.base has the curves.
        let is_obsolete = |module: &str| module == "jdk.crypto.ec" && self.jdk.feature() >= 22;
        self.lacking.retain(|module, _| !NOT_IN_EVERY_JDK.contains(&module.as_str()) && !is_obsolete(module));
        if !self.lacking.is_empty() {
            let lines: String =
                self.lacking.iter().map(|(module, reason)| format!("\n  {module} ({reason})")).collect();
            ui::warn(format_args!("the JDK in {jdk} lacks modules that the app may need:{lines}"));
        }
        Ok(())
    }
}

fn usual_module(class: &str) -> Option<&'static str> {
    PACKAGE_HOMES.iter().find(|(start, _)| class.starts_with(start)).map(|(_, module)| *module)
}
