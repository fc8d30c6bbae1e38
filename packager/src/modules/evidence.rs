//! Holds the signs of which modules an app needs, and words them as reasons for the user.

use std::collections::BTreeMap;

use super::choice::Selection;
use super::rules::Trigger;
use crate::app::App;
use crate::app::distribution::ScriptWords;
use crate::app::scan::{Findings, JarEntry, Mentions, MethodName};

pub struct Evidence<'a> {
    findings: &'a Findings,
    is_distribution: bool,
    /// This is there if some launcher runs a script.
    script_words: Option<&'a ScriptWords>,
    /// What is named by the classes that the JDK's release would load.
    mentions: &'a Mentions,
    /// The JDK classes that the app names or may name. They are sorted, so that a prefix can be looked up.
    pub classes: BTreeMap<&'a str, &'a JarEntry>,
    /// The JVM options that the app will start with, each as one word.
    pub options: Vec<String>,
}

impl<'a> Evidence<'a> {
    pub fn new(app: &'a App, mentions: &'a Mentions, options: Vec<String>) -> Self {
        let mut classes = BTreeMap::new();
        // The certain mentions come last, so that they replace the possible ones.
        for (name, found_in) in mentions.possible_classes.iter().chain(&mentions.classes) {
            if let Ok(name) = str::from_utf8(name) {
                classes.insert(name, found_in);
            }
        }
        Self {
            findings: &app.findings,
            is_distribution: app.sources.whole.is_some(),
            script_words: app.script_words(),
            mentions,
            classes,
            options,
        }
    }

    /// Whether the app names this as a class for certain, and has no classes of its own in that package.
    pub fn expects_from_jdk(&self, class: &str) -> bool {
        self.mentions.classes.contains_key(class.as_bytes()) && !self.findings.has_package_of(class)
    }

    /// Says what sets the trigger off, or returns `None` if nothing does.
    pub fn cause(&self, trigger: Trigger, chosen: &Selection) -> Option<String> {
        match trigger {
            Trigger::Class(start) => {
                let (class, found_in) = self.classes.range(start..).next()?;
                if class.starts_with(start) { Some(class_reason(class, found_in)) } else { None }
            }
            Trigger::Word(word) => {
                let found_in = self.mentions.words.get(word.as_bytes())?;
                Some(format!("{found_in} uses `{word}`"))
            }
            Trigger::Method { class, name } => {
                let found_in = self.mentions.methods.get(&MethodName { class, name })?;
                Some(format!("{found_in} calls `{name}` of {}", class.trim_end_matches('/').replace('/', ".")))
            }
            Trigger::Tool(tool) => {
                let found_in = self.mentions.tools.get(tool)?;
                Some(format!("{found_in} may run {tool}"))
            }
            Trigger::Entry(name) => {
                let entry = self.findings.entries_of_interest.get(name)?;
                Some(format!("the app has {entry}"))
            }
            Trigger::Module(module) if chosen.contains_key(module) => Some(format!("the runtime has {module}")),
            Trigger::Module(_) => None,
            Trigger::JvmOption(start) => {
                let option = self.options.iter().find(|option| option.starts_with(start))?;
                Some(option_reason(option))
            }
            Trigger::ClassBehindScript(start) => {
                self.script_words?;
                self.cause(Trigger::Class(start), chosen)
            }
            Trigger::WordInDistribution(word) if self.is_distribution => self.cause(Trigger::Word(word), chosen),
            Trigger::WordInDistribution(_) => None,
            Trigger::Command(command) => {
                self.script_words?.commands.get(command)?;
                Some(format!("a script may run {command}"))
            }
            Trigger::SignedJar => {
                let jar = self.findings.signed_jar.as_ref()?;
                Some(format!("{jar} is signed"))
            }
        }
    }
}

pub fn class_reason(class: &str, found_in: &JarEntry) -> String {
    format!("{found_in} names {}", class.replace('/', "."))
}

pub fn option_reason(option: &str) -> String {
    format!("the option or manifest attribute {option}")
}
