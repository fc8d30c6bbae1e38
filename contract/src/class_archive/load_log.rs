//! Reads the JVM's log of the classes that it loads, which tells where each came from.

use std::path::Path;

use bstr::{BString, ByteSlice};

use crate::os;

#[derive(Debug, PartialEq, Eq)]
pub struct Loaded {
    /// The class's name has `/` between its parts.
    pub name: String,
    /// Its bytes came from a call of `defineClass`, and not from a jar, the runtime or an archive.
    pub is_defined_by_app: bool,
}

/// The option that makes a JVM write such a log.
pub fn option(log: &Path) -> BString {
    [b"-Xlog:class+load=info:file=\"", &os::bytes(log)[..], b"\":none:filecount=0"].concat().into()
}

pub fn parse(log: &[u8]) -> Vec<Loaded> {
    let mut classes = Vec::new();
    // A JVM that was killed may have left half a line.
    for line in log.lines_with_terminator().filter(|line| line.ends_with(b"\n")) {
        let Some((name, source)) = line.split_once_str(" source: ") else { continue };
        // A hidden class, such as a lambda's, has a `/` and an address in its name.
        if name.contains(&b'/') {
            continue;
        }
        let is_from_file = source.find_byteset(b":/\\").is_some() || source.starts_with(b"shared objects file");
        let is_defined_by_app = !is_from_file && !name.starts_with(b"java.");
        classes.push(Loaded { name: name.to_str_lossy().replace('.', "/"), is_defined_by_app });
    }
    classes
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_class_comes_with_whether_the_app_defined_it() {
        let log = "opened: /jre/lib/modules\njava.lang.Object source: jrt:/java.base\r\n\
                   a.B$$Lambda$1/0x00000008 source: a.B\na.B$C source: file:/a b.jar\n\
                   a.D source: shared objects file\n\
                   a.E source: __JVM_DefineClass__\na.Cut source: fi";
        let classes: Vec<_> =
            super::parse(log.as_bytes()).into_iter().map(|class| (class.name, class.is_defined_by_app)).collect();
        let expected = [("java/lang/Object", false), ("a/B$C", false), ("a/D", false), ("a/E", true)];
        assert_eq!(classes, expected.map(|(name, is_defined)| (name.to_owned(), is_defined)));
    }
}
