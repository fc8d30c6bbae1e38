//! What of the JDK some code names. Every kind of reference (a linked class, a descriptor, a
//! signature, an annotation, a name for reflection) is a text in the constant pool, so only those
//! texts are read.

use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use rpack_java_files::class_file::ClassFile;

/// Where the packages of JDK modules begin, the vendors' own too.
const JDK_ROOTS: [&str; 17] = [
    "java/",
    "javax/",
    "javafx/",
    "jdk/",
    "sun/",
    "com/sun/",
    "org/w3c/",
    "org/xml/",
    "org/ietf/",
    "org/jcp/",
    "org/graalvm/",
    "netscape/",
    "com/apple/",
    "com/oracle/",
    "com/ibm/",
    "com/azul/",
    "com/jetbrains/",
];
const LONGEST_NAME: usize = 200;
const TOOL_PROVIDER: &[u8] = b"java/util/spi/ToolProvider";
const TOOLS: [&str; 8] = ["jar", "javac", "javadoc", "javap", "jdeps", "jlink", "jmod", "jpackage"];

#[derive(Debug, Clone)]
pub struct Place {
    pub jar: Arc<str>,
    pub entry: Arc<str>,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = self.entry.strip_suffix(".class").map(|class| class.replace('/', "."));
        write!(formatter, "{} in {}", class.as_deref().unwrap_or(&self.entry), self.jar)
    }
}

/// How the name of a JDK class begins, and the name of a method of it.
pub type MethodName = (&'static str, &'static str);

/// Texts that are worth noting though they name no class, such as `printf`.
pub struct Words {
    words: FxHashSet<&'static [u8]>,
    /// These are noted only where a class really calls them, as other classes have methods of the same names.
    methods: Vec<MethodName>,
    /// For each first byte, a bit for each length. It spares hashing nearly every text.
    lengths: [u64; 256],
}

impl Words {
    pub fn new(words: Vec<&'static str>, methods: Vec<MethodName>) -> Self {
        let method_names = methods.iter().map(|(_, name)| *name);
        let words: FxHashSet<&[u8]> = words.into_iter().chain(method_names).map(str::as_bytes).collect();
        let mut lengths = [0; 256];
        for word in &words {
            lengths[usize::from(word[0])] |= 1 << (word.len() % 64);
        }
        Self { words, methods, lengths }
    }

    fn find(&self, text: &[u8]) -> Option<&'static [u8]> {
        if self.lengths[usize::from(*text.first()?)] & (1 << (text.len() % 64)) == 0 {
            return None;
        }
        self.words.get(text).copied()
    }
}

/// Each name with the first place that has it. Class names have `/`.
#[derive(Default, Clone)]
pub struct Mentions {
    pub classes: FxHashMap<Box<[u8]>, Place>,
    /// Dotted texts that look like a class name, and may as well be a property's.
    pub possible_classes: FxHashMap<Box<[u8]>, Place>,
    pub words: FxHashMap<&'static [u8], Place>,
    pub methods: FxHashMap<MethodName, Place>,
    /// What may be asked of `ToolProvider`: the tools that a class names beside it, or else any.
    pub tools: FxHashMap<&'static str, Place>,
}

pub fn is_jdk_name(name: &[u8]) -> bool {
    matches!(name.first(), Some(b'j' | b's' | b'c' | b'o' | b'n'))
        && JDK_ROOTS.iter().any(|root| name.starts_with(root.as_bytes()))
}

impl Mentions {
    pub fn add_class(&mut self, bytes: &[u8], class: &ClassFile<'_>, words: &Words, place: &impl Fn() -> Place) {
        for range in class.text_ranges() {
            let text = &bytes[range];
            if let Some(word) = words.find(text) {
                self.words.entry(word).or_insert_with(place);
                self.add_calls(word, class, words, place);
            }
            if text.len() < 8 {
                continue;
            }
            if matches!(text[0], b'(' | b'[' | b'<' | b'L' | b'T') {
                self.add_signature(text, place);
            } else if is_jdk_name(text) {
                note(&mut self.classes, text, place);
                if text == TOOL_PROVIDER {
                    self.add_tools(bytes, class, place);
                }
            } else {
                self.add_dotted(text, place);
            }
        }
    }

    fn add_calls(&mut self, word: &[u8], class: &ClassFile<'_>, words: &Words, place: &impl Fn() -> Place) {
        for &(owner, name) in &words.methods {
            if name.as_bytes() == word
                && !self.methods.contains_key(&(owner, name))
                && class.used_members().any(|(used_owner, used, _)| used == name && used_owner.starts_with(owner))
            {
                self.methods.insert((owner, name), place());
            }
        }
    }

    fn add_tools(&mut self, bytes: &[u8], class: &ClassFile<'_>, place: &impl Fn() -> Place) {
        let is_named = |tool: &str| class.text_ranges().any(|range| bytes[range] == *tool.as_bytes());
        let names_any = TOOLS.into_iter().any(is_named);
        for tool in TOOLS.into_iter().filter(|tool| !names_any || is_named(tool)) {
            self.tools.entry(tool).or_insert_with(place);
        }
    }

    /// A class in a descriptor or signature is `L`, its name, and `;` or `<`.
    fn add_signature(&mut self, mut text: &[u8], place: &impl Fn() -> Place) {
        while let Some(end) = memchr::memchr2(b';', b'<', text) {
            let part = &text[..end];
            // The name of a type variable, which ends in `:`, may have an L too.
            let part = &part[memchr::memrchr(b':', part).map_or(0, |colon| colon + 1)..];
            if let Some(start) = part.iter().position(|&byte| byte == b'L')
                && is_jdk_name(&part[start + 1..])
            {
                note(&mut self.classes, &part[start + 1..], place);
            }
            text = &text[end + 1..];
        }
    }

    pub fn add_dotted(&mut self, text: &[u8], place: &impl Fn() -> Place) {
        let has_root =
            ["java", "jdk.", "sun.", "com.", "org.", "nets"].iter().any(|root| text.starts_with(root.as_bytes()));
        if has_root && text.len() <= LONGEST_NAME {
            let name: Vec<u8> = text.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
            if is_jdk_name(&name) {
                note(&mut self.possible_classes, &name, place);
            }
        }
    }

    /// Places that are already here stay.
    pub fn merge(&mut self, later: Self) {
        fn merge<K: std::hash::Hash + Eq>(into: &mut FxHashMap<K, Place>, from: FxHashMap<K, Place>) {
            for (name, place) in from {
                if let Entry::Vacant(free) = into.entry(name) {
                    free.insert(place);
                }
            }
        }
        merge(&mut self.classes, later.classes);
        merge(&mut self.possible_classes, later.possible_classes);
        merge(&mut self.words, later.words);
        merge(&mut self.methods, later.methods);
        merge(&mut self.tools, later.tools);
    }
}

fn note(names: &mut FxHashMap<Box<[u8]>, Place>, name: &[u8], place: &impl Fn() -> Place) {
    if name.len() <= LONGEST_NAME && !names.contains_key(name) {
        names.insert(name.into(), place());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_give_every_class() {
        let mut mentions = Mentions::default();
        let signature = b"<LEFT:Ljava/sql/Date;K::Ljavax/naming/Name;>\
            (IJ[Ljava/util/Map<TK;+Ljava/awt/Point;>;Lmy/Own;)Ljdk/net/Sockets;";
        mentions.add_signature(signature, &|| Place { jar: "a.jar".into(), entry: "A.class".into() });
        let mut found: Vec<_> = mentions.classes.keys().map(|name| str::from_utf8(name).unwrap()).collect();
        found.sort_unstable();
        assert_eq!(found, ["java/awt/Point", "java/sql/Date", "java/util/Map", "javax/naming/Name", "jdk/net/Sockets"]);
    }
}
