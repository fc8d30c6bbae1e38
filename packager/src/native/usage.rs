//! Follows the links from a main class, to find the toolkits that it starts and the libraries that it loads.

use std::collections::{BTreeSet, HashSet, VecDeque};

use anyhow::Result;
use rpack_java_files::class_file::ClassFile;

use super::names;
use super::toolkits::{self, AWT_ENTRY_CLASSES, Toolkit};
use crate::app::scan::{is_jdk_name, is_library_name};
use crate::app::{self, Classes};

/// A class that is more links away from the main class than this says nothing of how the app starts.
const FARTHEST: usize = 4;
/// A toolkit that is started from further away may serve only a part of the app.
const FARTHEST_CERTAIN_TOOLKIT: usize = 2;
/// The same holds for a library that is loaded from further away.
const FARTHEST_CERTAIN_LOAD: usize = 1;
/// The nearest classes come first, and no more than this many are read.
const MOST_CLASSES: usize = 3000;
/// A class that names one of these is ready for code that fails to load.
const LOAD_FAILURES: [&str; 4] =
    ["java/lang/UnsatisfiedLinkError", "java/lang/LinkageError", "java/lang/NoClassDefFoundError", "java/lang/Error"];
/// A class with one of these in a text may catch any failure, or load a library on some systems only.
const SIGNS_OF_A_CHOICE: [&str; 7] = ["java/lang/throwable", "os.name", "windows", "linux", "macos", "ismac", "darwin"];

/// What one main class does with native code.
#[derive(Default)]
pub struct Usage {
    /// The nearest come first.
    toolkits: Vec<StartedToolkit>,
    /// The number of links to the nearest class that starts AWT.
    awt_distance: Option<usize>,
    /// The families of the libraries that it loads by name whenever it runs.
    pub loaded_families: BTreeSet<String>,
}

struct StartedToolkit {
    toolkit: &'static Toolkit,
    /// The number of links from the main class to the class that starts it.
    distance: usize,
    is_optional: bool,
}

/// Whether `main` should run on the process's first thread on macOS.
pub enum FirstThread {
    No,
    Yes,
    /// The app reaches this toolkit, which needs that, and just as well one that would hang.
    Unclear(&'static Toolkit),
}

/// A class that is yet to be read.
struct Step {
    class: String,
    distance: usize,
    /// Whether a class on the way is ready for its failure to load, or names it only for reflection.
    is_optional: bool,
    /// Whether a class on the way may choose by the system.
    follows_a_choice: bool,
}

impl Usage {
    /// `main_class` has slashes. An app that has no toolkit needs only the nearest classes read.
    pub fn of(classes: &Classes<'_>, main_class: &str, has_toolkit: bool) -> Result<Self> {
        let farthest = if has_toolkit { FARTHEST } else { FARTHEST_CERTAIN_LOAD };
        let mut usage = Self::default();
        let mut seen = HashSet::from([main_class.to_owned()]);
        let first = Step { class: main_class.to_owned(), distance: 0, is_optional: false, follows_a_choice: false };
        let mut pending = VecDeque::from([first]);
        for _ in 0..MOST_CLASSES {
            let Some(mut step) = pending.pop_front() else { break };
            let Some(bytes) = app::read_own_class(classes, &step.class)? else { continue };
            let Some(class) = ClassFile::parse(&bytes) else { continue };
            let linked: HashSet<&str> = class.linked_classes().collect();
            step.is_optional |= LOAD_FAILURES.iter().any(|failure| linked.contains(failure));
            step.follows_a_choice = step.follows_a_choice || may_choose(&class);
            usage.note_toolkits(&linked, &step);
            usage.note_loads(&class, &step);
            if step.distance == farthest {
                continue;
            }
            for name in app::named_classes(&bytes) {
                let is_linked = linked.contains(name.as_str());
                let is_own = !is_jdk_name(name.as_bytes()) && !toolkits::has_class(&name);
                if is_own && (is_linked || has_toolkit) && seen.insert(name.clone()) {
                    let is_optional = step.is_optional || !is_linked;
                    pending.push_back(Step { class: name, distance: step.distance + 1, is_optional, ..step });
                }
            }
        }
        Ok(usage)
    }

    fn note_toolkits(&mut self, linked: &HashSet<&str>, step: &Step) {
        if AWT_ENTRY_CLASSES.iter().any(|class| linked.contains(class)) {
            self.awt_distance.get_or_insert(step.distance);
        }
        for &toolkit in toolkits::ALL {
            let is_new = self.toolkits.iter().all(|started| started.toolkit.name != toolkit.name);
            if is_new && toolkit.entry_classes.iter().any(|class| linked.contains(class)) {
                self.toolkits.push(StartedToolkit { toolkit, distance: step.distance, is_optional: step.is_optional });
            }
        }
    }

    fn note_loads(&mut self, class: &ClassFile<'_>, step: &Step) {
        if step.distance > FARTHEST_CERTAIN_LOAD || step.is_optional || step.follows_a_choice {
            return;
        }
        let calls = |method: &str| {
            let is_loader = |class: &str| matches!(class, "java/lang/System" | "java/lang/Runtime");
            class.member_refs().any(|used| used.name == method && is_loader(used.class))
        };
        let loads_by_name = calls("loadLibrary");
        if !loads_by_name && !calls("load") {
            return;
        }
        for text in class.string_constants() {
            if is_library_name(text) {
                self.loaded_families.insert(names::family(text));
            } else if loads_by_name && !text.contains([' ', '/']) {
                self.loaded_families.insert(names::family(&format!("lib{text}.so")));
            }
        }
    }

    /// Returns the toolkits without which the app cannot start. Where it reaches two, either may be a fallback.
    pub fn certain_toolkits(&self) -> Vec<&'static Toolkit> {
        let mut certain = Vec::new();
        for started in &self.toolkits {
            let is_near = started.distance <= FARTHEST_CERTAIN_TOOLKIT;
            let has_rival = self.awt_distance.is_some() || self.toolkits.len() > 1;
            if !started.is_optional && (started.distance == 0 || (is_near && !has_rival)) {
                certain.push(started.toolkit);
            }
        }
        certain
    }

    /// The toolkit that is clearly the nearest decides. One link is no clear lead: the main class may name one
    /// toolkit as an option, and leave the usual one to another class.
    pub fn first_thread(&self) -> FirstThread {
        let Some(needing) = self.toolkits.iter().find(|started| started.toolkit.needs_first_thread) else {
            return FirstThread::No;
        };
        let others = self.toolkits.iter().filter(|started| !started.toolkit.needs_first_thread);
        match others.map(|started| started.distance).chain(self.awt_distance).min() {
            Some(distance) if distance.abs_diff(needing.distance) <= 1 => FirstThread::Unclear(needing.toolkit),
            Some(distance) if distance < needing.distance => FirstThread::No,
            _ => FirstThread::Yes,
        }
    }
}

fn may_choose(class: &ClassFile<'_>) -> bool {
    let mut texts = class.texts().map(|text| String::from_utf8_lossy(text).to_lowercase());
    texts.any(|text| SIGNS_OF_A_CHOICE.iter().any(|sign| text.contains(sign)))
}
