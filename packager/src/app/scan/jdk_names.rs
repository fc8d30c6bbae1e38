//! Tells whether a name may be that of a JDK class. It is asked of most texts in every class, so it must be fast.

/// The packages of JDK modules begin with these, the vendors' own too.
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
/// Each root begins with one of these when it is written with dots.
const DOTTED_STARTS: [&str; 6] = ["java", "jdk.", "sun.", "com.", "org.", "nets"];

/// `name` has slashes between its parts.
#[inline]
pub fn is_jdk_name(name: &[u8]) -> bool {
    // The first letter alone rules out most texts.
    matches!(name.first(), Some(b'j' | b's' | b'c' | b'o' | b'n'))
        && JDK_ROOTS.iter().any(|root| name.starts_with(root.as_bytes()))
}

/// Rules out most texts before they are copied to be given slashes.
#[inline]
pub fn may_be_dotted_jdk_name(text: &[u8]) -> bool {
    DOTTED_STARTS.iter().any(|start| text.starts_with(start.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_checks_let_every_root_through() {
        for root in JDK_ROOTS {
            assert!(is_jdk_name(root.as_bytes()), "{root}");
            assert!(may_be_dotted_jdk_name(root.replace('/', ".").as_bytes()), "{root}");
        }
    }
}
