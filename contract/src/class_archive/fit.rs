//! Decides from a launch's JVM options which class archive fits it.

use bstr::BString;

use super::heap;
use crate::os;

/// With any of these the user runs an archive of their own, or changes how classes are loaded.
const RULE_OUT: &[&str] = &[
    "-Xshare",
    "-XX:Shared",
    "-XX:AOT",
    "-XX:+AOT",
    "-XX:DumpLoadedClassList",
    "-XX:ArchiveClassesAtExit",
    "-XX:+AutoCreateSharedArchive",
    "-XX:+RecordDynamicDumpInfo",
    "-XX:Flags=",
    "-XX:VMOptionsFile=",
    "-javaagent:",
    "-agent",
    "-Xrun",
    "-Xbootclasspath",
    "-Djava.system.class.loader=",
    // These choose among a jar's classes, or decide whether a jar or its signature is accepted.
    "-Djdk.util.jar.",
    "-Djdk.net.URLClassPath.",
    "-Dsun.misc.URLClassPath.",
    "-Djdk.jar.",
    // These change the module graph and the code behind lambdas, which an archive holds ready-made.
    "-Djdk.module.",
    "-Djdk.system.module.",
    "-Djdk.internal.lambda.",
    "-Djdk.invoke.",
    "-Djava.lang.invoke.",
    "--patch-module",
    "--limit-modules",
    "--upgrade-module-path",
];

/// An archive is used only with the values that it was made with. No other option may reach the
/// JVM that makes one: it could overwrite the user's logs or take the app's whole heap.
const MUST_MATCH: &[&str] = &[
    "--add-",
    "--enable-",
    "--illegal-access",
    "--module-path",
    "-Xverify",
    "-XX:ObjectAlignmentInBytes",
    "-XX:ContendedPaddingWidth",
];
/// The same holds for these flags, which follow `-XX:+` or `-XX:-`.
const MUST_MATCH_FLAGS: &[&str] = &[
    "UnlockExperimentalVMOptions",
    "UnlockDiagnosticVMOptions",
    "UseCompressedOops",
    "UseCompressedClassPointers",
    "UseCompactObjectHeaders",
    "CompactStrings",
    "UseZGC",
    "UseShenandoahGC",
    "BytecodeVerificationLocal",
    "BytecodeVerificationRemote",
    "EnableContended",
    "RestrictContended",
];

/// The options that an archive for this launch must be made with, or `None` if the launch should have no archive.
pub fn archive_options(options: &[BString], java: u32) -> Option<Vec<String>> {
    let options: Vec<String> = options.iter().map(ToString::to_string).collect();
    if options.iter().any(|option| begins_with_any(option, RULE_OUT)) {
        return None;
    }
    let mut matching: Vec<String> = options.iter().filter(|option| must_match(option)).cloned().collect();
    if heap::needs_wide_pointers(&options, java, || total_memory(&options)) {
        matching.push("-XX:-UseCompressedOops".into());
    }
    Some(matching)
}

/// The options for any JVM that uses an archive.
pub fn launch_options(java: u32) -> &'static [&'static str] {
    // Warnings about archives go to stdout, which is the app's.
    match java {
        // These releases would also sum the whole archive at each start, which the launcher does only after a change.
        ..17 => &["-Xlog:cds*=off", "-XX:-VerifySharedSpaces"],
        17..25 => &["-Xlog:cds*=off"],
        25.. => &["-Xlog:cds*=off,aot*=off"],
    }
}

fn must_match(option: &str) -> bool {
    let flag = option.strip_prefix("-XX:+").or_else(|| option.strip_prefix("-XX:-"));
    begins_with_any(option, MUST_MATCH) || flag.is_some_and(|flag| MUST_MATCH_FLAGS.contains(&flag))
}

fn begins_with_any(option: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| option.starts_with(prefix))
}

/// The memory by which a JVM with these options sizes its heap.
fn total_memory(options: &[String]) -> u64 {
    let physical = os::physical_memory();
    if options.iter().any(|option| option == "-XX:-UseContainerSupport") {
        return physical;
    }
    os::memory_limit().map_or(physical, |limit| limit.min(physical))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(line: &str) -> Option<String> {
        archive_options(&line.split(' ').map(BString::from).collect::<Vec<_>>(), 21).map(|options| options.join(" "))
    }

    #[test]
    fn only_what_an_archive_depends_on_is_passed_on() {
        let line = "-Xmx1g -Da=b -Xlog:gc:file=gc.log -XX:+UseZGC --add-opens=a/b=c -XX:+AlwaysPreTouch";
        assert_eq!(options(line).unwrap(), "-XX:+UseZGC --add-opens=a/b=c");
        assert_eq!(options("-Xmx1g -Xmx40g").unwrap(), "-XX:-UseCompressedOops");
        assert_eq!(options("-Da=b -Xshare:off"), None);
        assert_eq!(options("-agentlib:jdwp=x"), None);
    }
}
