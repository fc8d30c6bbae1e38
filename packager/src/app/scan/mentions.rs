//! Notes what of the JDK some code names.
//!
//! Every kind of reference (a linked class, a descriptor, a signature, an annotation, a name for reflection) is a
//! text in the constant pool, so only those texts are read.

use std::hash::Hash;

use rpack_java_files::class_file::ClassFile;
use rustc_hash::FxHashMap;

use super::interests::{Interests, MethodName};
use super::jar_entry::JarEntry;
use super::jdk_names::{is_jdk_name, may_be_dotted_jdk_name};

/// No JDK class has a shorter name than this.
const SHORTEST_NAME: usize = 8;
/// No JDK class has a longer name than this.
const LONGEST_NAME: usize = 200;
const TOOL_PROVIDER: &[u8] = b"java/util/spi/ToolProvider";
const JAVA_HOME_PROPERTY: &[u8] = b"java.home";
const TOOLS: [&str; 8] = ["jar", "javac", "javadoc", "javap", "jdeps", "jlink", "jmod", "jpackage"];

/// Maps each thing that was found to the first entry that has it. Class names have slashes.
///
/// The methods take that entry as a function, `found_in`, which they call only for something new.
#[derive(Default, Clone)]
pub struct Mentions {
    pub classes: FxHashMap<Box<[u8]>, JarEntry>,
    /// These were written with dots. They look like the name of a class, but may as well be that of a property.
    pub possible_classes: FxHashMap<Box<[u8]>, JarEntry>,
    pub words: FxHashMap<&'static [u8], JarEntry>,
    pub methods: FxHashMap<MethodName, JarEntry>,
    /// The tools that may be asked of `ToolProvider`.
    pub tools: FxHashMap<&'static str, JarEntry>,
    /// A class that looks for a command of its own runtime, as one does that starts a child JVM.
    pub runtime_command: Option<JarEntry>,
}

impl Mentions {
    pub fn add_class(&mut self, class: &ClassFile<'_>, interests: &Interests, found_in: &impl Fn() -> JarEntry) {
        for text in class.texts() {
            if let Some(word) = interests.word(text) {
                self.words.entry(word).or_insert_with(found_in);
                for method in interests.methods_named(word) {
                    self.add_if_called(method, class, found_in);
                }
            }
            if text.len() < SHORTEST_NAME {
                continue;
            }
            if text == JAVA_HOME_PROPERTY && class.texts().any(names_bin_folder) {
                self.runtime_command.get_or_insert_with(found_in);
            }
            if may_be_signature(text) {
                self.add_signature(text, found_in);
            } else if is_jdk_name(text) {
                add_name(&mut self.classes, text, found_in);
                if text == TOOL_PROVIDER {
                    self.add_tools(class, found_in);
                }
            } else {
                self.add_dotted(text, found_in);
            }
        }
    }

    fn add_if_called(&mut self, method: MethodName, class: &ClassFile<'_>, found_in: &impl Fn() -> JarEntry) {
        if self.methods.contains_key(&method) {
            return;
        }
        if class.member_refs().any(|used| used.name == method.name && used.class.starts_with(method.class)) {
            self.methods.insert(method, found_in());
        }
    }

    /// A class that uses `ToolProvider` may ask for the tools that it names. If it names none, it may ask for any.
    fn add_tools(&mut self, class: &ClassFile<'_>, found_in: &impl Fn() -> JarEntry) {
        let is_named = |tool: &str| class.texts().any(|text| text == tool.as_bytes());
        let names_none = !TOOLS.into_iter().any(is_named);
        for tool in TOOLS {
            if names_none || is_named(tool) {
                self.tools.entry(tool).or_insert_with(found_in);
            }
        }
    }

    /// A class in a descriptor or signature is `L`, its name, and `;` or `<`.
    fn add_signature(&mut self, mut text: &[u8], found_in: &impl Fn() -> JarEntry) {
        while let Some(end) = memchr::memchr2(b';', b'<', text) {
            if let Some(name) = class_at_end_of(&text[..end])
                && is_jdk_name(name)
            {
                add_name(&mut self.classes, name, found_in);
            }
            text = &text[end + 1..];
        }
    }

    /// Notes the text if it may be the name of a JDK class, written with dots.
    pub(super) fn add_dotted(&mut self, text: &[u8], found_in: &impl Fn() -> JarEntry) {
        if !may_be_dotted_jdk_name(text) || text.len() > LONGEST_NAME {
            return;
        }
        let name: Vec<u8> = text.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
        if is_jdk_name(&name) {
            add_name(&mut self.possible_classes, &name, found_in);
        }
    }

    /// What is already here keeps its entry.
    pub(super) fn merge(&mut self, later: Self) {
        add_absent(&mut self.classes, later.classes);
        add_absent(&mut self.possible_classes, later.possible_classes);
        add_absent(&mut self.words, later.words);
        add_absent(&mut self.methods, later.methods);
        add_absent(&mut self.tools, later.tools);
        self.runtime_command = self.runtime_command.take().or(later.runtime_command);
    }
}

/// The word may stand alone, in a path, or between the marks that the compiler puts into a joined string.
fn names_bin_folder(text: &[u8]) -> bool {
    text.split(|byte| !byte.is_ascii_alphanumeric()).any(|word| word == b"bin")
}

/// A descriptor or signature begins with parameters, an array, type parameters, a class or a type variable.
#[inline]
fn may_be_signature(text: &[u8]) -> bool {
    matches!(text.first(), Some(b'(' | b'[' | b'<' | b'L' | b'T'))
}

/// Returns the name of the class with which a part of a signature ends, such as `java/util/Map` of `(IJLjava/util/Map`.
#[inline]
fn class_at_end_of(mut part: &[u8]) -> Option<&[u8]> {
    // The name of a type variable, which ends in `:`, may have an L too.
    if let Some(colon) = memchr::memrchr(b':', part) {
        part = &part[colon + 1..];
    }
    let letter_l = part.iter().position(|&byte| byte == b'L')?;
    Some(&part[letter_l + 1..])
}

/// The name is copied only if it is new.
fn add_name(names: &mut FxHashMap<Box<[u8]>, JarEntry>, name: &[u8], found_in: &impl Fn() -> JarEntry) {
    if name.len() <= LONGEST_NAME && !names.contains_key(name) {
        names.insert(name.into(), found_in());
    }
}

fn add_absent<K: Hash + Eq>(present: &mut FxHashMap<K, JarEntry>, later: FxHashMap<K, JarEntry>) {
    for (key, entry) in later {
        present.entry(key).or_insert(entry);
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
        mentions.add_signature(signature, &|| JarEntry { jar: "a.jar".into(), name: "A.class".into() });
        let mut found: Vec<_> = mentions.classes.keys().map(|name| str::from_utf8(name).unwrap()).collect();
        found.sort_unstable();
        assert_eq!(found, ["java/awt/Point", "java/sql/Date", "java/util/Map", "javax/naming/Name", "jdk/net/Sockets"]);
    }
}
