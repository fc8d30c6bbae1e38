//! Unpacks a Spring Boot jar into a jar of the app's own classes, and its libraries beside that.
//!
//! The JVM archives no class that Spring Boot's loader reads from a nested jar, so the app starts much faster with
//! its libraries on the class path. The loader has two class loaders, which become one:
//!
//! | Under `java -jar` | Unpacked |
//! |---|---|
//! | the root of the jar, for Java's own class loader | the app's jar |
//! | `BOOT-INF/classes/` | the app's jar |
//! | each jar in `BOOT-INF/lib/`, in the order of the entries | the rest of the class path |
//!
//! `contents` reads that from the jar's directory, and `unpack` writes the files. Whatever would make the app behave
//! differently is an `obstacle`, and the jar then ships as it is.

mod contents;
mod layers;
mod libraries;
mod obstacle;
mod options;
mod own_code;
mod unpack;
mod unpacker;

pub use unpacker::Unpacker;
