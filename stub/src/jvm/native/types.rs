//! Names the Java classes whose objects the launcher handles, so that Rust's types can tell them apart.

use std::ffi::CStr;

/// A Java class or array type.
///
/// # Safety
/// `NAME` is one class of the JDK, or an array type, as `FindClass` spells it. Signatures are built from it.
pub unsafe trait ReferenceType {
    const NAME: &'static CStr;
}

macro_rules! reference_types {
    ($($type:ident = $name:literal,)*) => {$(
        pub enum $type {}

        // SAFETY: each name in the list below is that of a JDK class or of an array type.
        unsafe impl ReferenceType for $type {
            const NAME: &'static CStr = $name;
        }
    )*};
}

reference_types! {
    ByteArray = c"[B",
    Class = c"java/lang/Class",
    ClassLoader = c"java/lang/ClassLoader",
    IllegalStateException = c"java/lang/IllegalStateException",
    Java8UrlClassPath = c"sun/misc/URLClassPath",
    JavaRuntime = c"java/lang/Runtime",
    JavaString = c"java/lang/String",
    Object = c"java/lang/Object",
    OutputStream = c"java/io/OutputStream",
    PrintStream = c"java/io/PrintStream",
    StringArray = c"[Ljava/lang/String;",
    Thread = c"java/lang/Thread",
    Throwable = c"java/lang/Throwable",
    Url = c"java/net/URL",
    UrlArray = c"[Ljava/net/URL;",
    UrlClassPath = c"jdk/internal/loader/URLClassPath",
}
