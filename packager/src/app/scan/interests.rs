//! Holds what the scan is asked to look out for, beside the names of JDK classes.

use rustc_hash::FxHashSet;

/// A method of one or more JDK classes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodName {
    /// The names of the classes begin with this.
    pub class: &'static str,
    pub name: &'static str,
}

pub struct Interests {
    /// These texts are worth noting though they name no class, as `printf` is. The methods' names are among them.
    words: FxHashSet<&'static [u8]>,
    /// For each first byte, this has a bit for the length of each word. It spares hashing nearly every text.
    lengths_by_first_byte: [u64; 256],
    /// These are noted only where a class really calls them, as other classes have methods of the same names.
    methods: Vec<MethodName>,
    /// The mere presence of a jar entry with one of these names matters.
    entries: Vec<&'static str>,
}

impl Interests {
    /// No word may be empty.
    pub fn new(words: Vec<&'static str>, methods: Vec<MethodName>, entries: Vec<&'static str>) -> Self {
        let method_names = methods.iter().map(|method| method.name);
        let words: FxHashSet<&[u8]> = words.into_iter().chain(method_names).map(str::as_bytes).collect();
        let mut lengths_by_first_byte = [0; 256];
        for word in &words {
            lengths_by_first_byte[usize::from(word[0])] |= length_bit(word);
        }
        Self { words, lengths_by_first_byte, methods, entries }
    }

    /// Returns the word of interest that is equal to `text`, if there is one.
    #[inline]
    pub(super) fn word(&self, text: &[u8]) -> Option<&'static [u8]> {
        let lengths = self.lengths_by_first_byte[usize::from(*text.first()?)];
        if lengths & length_bit(text) == 0 {
            return None;
        }
        self.words.get(text).copied()
    }

    pub(super) fn methods_named(&self, name: &[u8]) -> impl Iterator<Item = MethodName> {
        self.methods.iter().copied().filter(move |method| method.name.as_bytes() == name)
    }

    /// Returns the entry of interest that has this name, if there is one.
    #[inline]
    pub(super) fn entry(&self, name: &str) -> Option<&'static str> {
        self.entries.iter().copied().find(|&entry| entry == name)
    }
}

#[inline]
fn length_bit(text: &[u8]) -> u64 {
    1 << (text.len() % u64::BITS as usize)
}
