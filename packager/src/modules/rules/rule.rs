//! Defines a rule, which adds modules to the runtime when the app shows some sign of needing them.

/// A sign that a rule's modules may be needed. Class names have `/` between their parts.
#[derive(Debug, Clone, Copy)]
pub enum Trigger {
    /// The app names a JDK class whose name begins with this.
    Class(&'static str),
    /// A class of the app has this very text among its constants: a method's name, a descriptor or a string.
    Word(&'static str),
    /// The app calls the method `name` of a JDK class whose name begins with `class`.
    Method { class: &'static str, name: &'static str },
    /// The app may ask `java.util.spi.ToolProvider` for this tool.
    Tool(&'static str),
    /// A jar of the app has this entry.
    Entry(&'static str),
    /// This module is in the runtime.
    Module(&'static str),
    /// A JVM option, or a manifest attribute written as one, begins with this.
    JvmOption(&'static str),
    /// The app starts by a script that is kept, and names a JDK class whose name begins with this.
    ClassBehindScript(&'static str),
    /// The app is a distribution, and has this very text among its constants.
    WordInDistribution(&'static str),
    /// A script that is kept names this program of the JDK.
    Command(&'static str),
    /// A jar of the app is signed.
    SignedJar,
}

pub struct Rule {
    /// The rule adds these modules.
    pub modules: &'static [&'static str],
    /// What the app gets from the modules. The user reads it as the start of their reason.
    pub gives: &'static str,
    /// The names of the services that the modules provide begin with these. Only tests read them, to check that no
    /// provider in a JDK lacks a rule.
    pub services: &'static [&'static str],
    /// Any one trigger is enough. They come in groups only so that several rules can share a group.
    pub triggers: &'static [&'static [Trigger]],
}

impl Rule {
    /// Returns the triggers of all groups, in order.
    pub fn each_trigger(&self) -> impl Iterator<Item = Trigger> {
        self.triggers.iter().flat_map(|group| group.iter().copied())
    }
}
