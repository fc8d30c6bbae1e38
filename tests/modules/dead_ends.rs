//! Tells which code of the JDK seems to reach a provider and, for the stated reason, does not need it.

use rpack_java_files::class_file::MemberRef;

use super::bytecode::Use;
use super::call_graph::Method;

/// This stands for every module.
const ANY: &str = "";
pub const LOCALE_DATA: &str = "jdk.localedata";
pub const CHARSETS: &str = "jdk.charsets";

/// Each entry has a module, and places that do not need it. A place is how a class's name begins, perhaps with `.`
/// and how a method's name begins.
const DEAD_ENDS: &[(&str, &[&str])] = &[
    // The JDK's own plumbing formats and decodes only for its logs, its settings and its errors.
    (ANY, &["com/sun/crypto/", "sun/net/", "sun/nio/", "sun/security/", "java/lang/invoke/"]),
    (ANY, &["jdk/internal/jimage/", "jdk/internal/jrtfs/", "jdk/internal/loader/", "jdk/internal/logger/"]),
    (ANY, &["jdk/internal/module/", "jdk/internal/event/", "java/lang/ClassLoader", "java/lang/reflect/Proxy"]),
    // These run only under a security manager.
    (ANY, &["java/lang/SecurityManager", "java/security/AccessControl", "java/security/Policy"]),
    (ANY, &["java/security/ProtectionDomain", "javax/security/auth/PrivateCredentialPermission"]),
    // These make the text of an exception or of a trace, away from where it is thrown or printed.
    (LOCALE_DATA, &["jdk/internal/util/Preconditions", "java/util/zip/ZipFile$Source"]),
    (
        LOCALE_DATA,
        &["java/lang/module/Resolver.trace", "java/lang/StackStreamFactory", "java/util/ResourceBundle.trace"],
    ),
    // Only `toString` has a number, and the JDK makes such objects for nearly every app.
    (LOCALE_DATA, &["java/lang/constant/", "jdk/internal/constant/"]),
    // The JDK uses these itself. An app that gets one of their objects names a class that is a trigger.
    (LOCALE_DATA, &["jdk/internal/classfile/", "jdk/internal/foreign/", "jdk/incubator/foreign/"]),
    (LOCALE_DATA, &["java/util/FormatProcessor"]),
    (LOCALE_DATA, &["jdk/internal/util/Exceptions", "java/lang/PinnedThreadPrinter"]),
    // This makes the name of a native function.
    (LOCALE_DATA, &["jdk/incubator/vector/VectorMathLibrary"]),
    // This makes a formatter for the methods that are triggers.
    (LOCALE_DATA, &["java/io/Console.<init>"]),
    // No object of these classes reaches the app, so nothing calls their `toString`.
    (LOCALE_DATA, &["java/util/stream/Nodes", "java/util/stream/SpinedBuffer"]),
    // These use fixed formats or the English locale, by a way that the analysis does not see.
    (LOCALE_DATA, &["java/time/format/", "java/util/Date", "java/util/Properties.store", "java/net/HttpCookie"]),
    (LOCALE_DATA, &["java/net/InetAddress$HostsFile", "java/time/chrono/Japanese"]),
    // The rules for a final sigma are the same in every locale.
    (LOCALE_DATA, &["java/lang/ConditionalSpecialCasing"]),
    // These look up the platform's own charsets, which are in java.base.
    (CHARSETS, &["java/nio/charset/Charset.defaultCharset", "java/io/Console.<init>", ".<clinit>"]),
    (CHARSETS, &["java/lang/IO.reader", "javax/script/SimpleScriptContext.stdinReader"]),
    // These use only the default file system.
    (
        "jdk.zipfs",
        &["java/nio/file/FileSystems$DefaultFileSystemHolder", "java/security/Security", "com/sun/org/apache/"],
    ),
    // An option or an address that the app does not have must ask for these providers by name.
    ("jdk.javadoc", &["com/sun/tools/doclint/DocLint"]),
    ("jdk.jshell", &["java/io/Console"]),
    ("jdk.naming.rmi", &["com/sun/security/auth/module/"]),
    ("jdk.jstatd", &["sun/jvmstat/"]),
    // Its linker serves only Nashorn's own objects.
    ("jdk.scripting.nashorn", &["jdk/dynalink/"]),
];

pub fn is_dead_end(module: &str, method: MemberRef<'_>) -> bool {
    let is_at = |place: &&str| {
        let (class_start, method_start) = place.split_once('.').unwrap_or((place, ""));
        method.class.starts_with(class_start) && method.name.starts_with(method_start)
    };
    DEAD_ENDS.iter().any(|(wanted, places)| (*wanted == ANY || *wanted == module) && places.iter().any(is_at))
}

/// Tells whether a call's own arguments show that it needs nothing of this module. `before` is what the caller uses
/// just before the call.
pub fn is_harmless_call(module: &str, caller: &Method<'_>, callee: MemberRef<'_>, before: &[Use<'_>]) -> bool {
    match module {
        CHARSETS => texts_in(before).into_iter().any(is_standard_charset),
        LOCALE_DATA => passes_english_locale(callee, before) || formats_without_locale(caller, callee),
        _ => false,
    }
}

fn texts_in<'a>(uses: impl IntoIterator<Item = &'a Use<'a>>) -> Vec<&'a str> {
    let mut texts = Vec::new();
    for used in uses {
        if let Use::Text(text) = used {
            texts.push(*text);
        }
    }
    texts
}

fn is_standard_charset(name: &str) -> bool {
    const STANDARD: [&str; 6] = ["UTF", "ISO-8859-1", "ISO8859_1", "8859_1", "ASCII", "US-ASCII"];
    STANDARD.iter().any(|start| name.to_uppercase().starts_with(start))
}

fn passes_english_locale(callee: MemberRef<'_>, before: &[Use<'_>]) -> bool {
    let is_english = |used: &Use<'_>| {
        matches!(used, Use::StaticField(MemberRef { class: "java/util/Locale", name: "ROOT" | "US" | "ENGLISH", .. }))
    };
    callee.descriptor.contains("Ljava/util/Locale;") && before.iter().any(is_english)
}

fn formats_without_locale(caller: &Method<'_>, callee: MemberRef<'_>) -> bool {
    if !["format", "formatted", "printf"].contains(&callee.name) {
        return false;
    }
    let mut patterns = texts_in(caller.blocks.iter().flatten());
    patterns.retain(|text| text.contains('%'));
    !patterns.is_empty() && !patterns.iter().any(|pattern| depends_on_locale(pattern))
}

/// Tells whether a pattern of `java.util.Formatter` has a decimal number or a date in it.
fn depends_on_locale(pattern: &str) -> bool {
    let mut conversions = pattern.split('%').skip(1).filter_map(|rest| rest.chars().find(char::is_ascii_alphabetic));
    conversions.any(|conversion| "deEfgGtT".contains(conversion))
}
