//! Decides from a launch's JVM options which class archive fits it.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{FIRST_JAVA, heap};
use crate::app::settings::Settings;
use crate::options::paths::MAIN_MODULE_OPTION;
use crate::options::search::{begins_with_any, has_any};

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
/// These begin like one of those, and yet `java` uses the JDK's own archive with them.
const NOT_RULED_OUT: &[&str] = &["-Xshare:auto", MAIN_MODULE_OPTION];
/// These bring code that may replace the app's classes. The JDK's may come from an archive, as they do under `java`.
const JDK_ONLY: &[&str] = &["-javaagent:", "-agent", "-Xrun", "-Xbootclasspath", MAIN_MODULE_OPTION];
/// From this release on, a JDK has an archive of its own.
const FIRST_JAVA_WITH_DEFAULT_ARCHIVE: u32 = 12;
/// These change the modules behind the scenes, and the JVM then refuses the whole of an archive with linked classes.
const NOT_LINKED: &[&str] = &[
    "-Dcom.sun.management",
    "-XX:StartFlightRecording",
    "-XX:FlightRecorderOptions",
    "-XX:+EnableJVMCI",
    "-XX:+UseJVMCI",
    "-Djava.security.manager",
    "--illegal-",
];
/// Later releases link only the classes of an AOT cache, which the app itself must write as it ends.
const JAVAS_THAT_LINK: RangeInclusive<u32> = 25..=27;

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

/// These may name the app's modules. The JDK's own archive is made without them, and so is one that stands in for it.
const MODULE_OPTIONS: &[&str] = &["--add-", "--module-path"];

/// How much an archive may do for a launch, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// It stands in for the archive that a full JDK has, and holds none of the app's classes.
    Jdk,
    /// It holds the app's classes too, and the JVM loads each when it is first used.
    App,
    /// The JVM may load and link all its classes before `main`.
    Linked,
}

/// The class archive that a launch can use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fit {
    pub kind: Kind,
    /// The archive must be made with these options.
    pub options: Vec<String>,
}

impl Fit {
    /// The options may allow less than `wanted`. Returns `None` if the launch should have no archive.
    pub fn of(options: &[String], java: u32, wanted: Kind) -> Option<Self> {
        let rules_out = |option: &String| begins_with_any(option, RULE_OUT) && !begins_with_any(option, NOT_RULED_OUT);
        if java < FIRST_JAVA || options.iter().any(rules_out) {
            return None;
        }
        let kind = match wanted {
            _ if has_any(options, JDK_ONLY) => Kind::Jdk,
            Kind::Linked if !allows_linking(options, java) => Kind::App,
            _ => wanted,
        };
        let mut matching: Vec<String> = options.iter().filter(|option| must_match(option)).cloned().collect();
        if kind == Kind::Jdk {
            if java < FIRST_JAVA_WITH_DEFAULT_ARCHIVE {
                return None;
            }
            matching.retain(|option| !begins_with_any(option, MODULE_OPTIONS));
        }
        if heap::needs_wide_pointers(options, java, || heap::total_memory(options)) {
            matching.push("-XX:-UseCompressedOops".into());
        }
        Some(Self { kind, options: matching })
    }
}

impl Kind {
    const ALL: [Self; 3] = [Self::Jdk, Self::App, Self::Linked];

    /// The most that an app with these settings may have. An agent must see the app's classes being loaded.
    pub fn wanted_by(settings: &Settings) -> Self {
        if settings.optimizes_startup && !settings.manifest.agent { Self::Linked } else { Self::App }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Jdk => "jdk",
            Self::App => "app",
            Self::Linked => "linked",
        }
    }
}

impl FromStr for Kind {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or(())
    }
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

fn allows_linking(options: &[String], java: u32) -> bool {
    JAVAS_THAT_LINK.contains(&java) && !has_any(options, NOT_LINKED) && heap::has_room_for_linked(options)
}

fn must_match(option: &str) -> bool {
    let flag = option.strip_prefix("-XX:+").or_else(|| option.strip_prefix("-XX:-"));
    begins_with_any(option, MUST_MATCH) || flag.is_some_and(|flag| MUST_MATCH_FLAGS.contains(&flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(line: &str, java: u32) -> Option<Fit> {
        Fit::of(&line.split(' ').map(str::to_owned).collect::<Vec<_>>(), java, Kind::App)
    }

    fn options(line: &str) -> Option<String> {
        fit(line, 21).map(|fit| fit.options.join(" "))
    }

    #[test]
    fn only_what_an_archive_depends_on_is_passed_on() {
        let line = "-Xmx1g -Da=b -Xlog:gc:file=gc.log -XX:+UseZGC --add-opens=a/b=c -XX:+AlwaysPreTouch";
        assert_eq!(options(line).unwrap(), "-XX:+UseZGC --add-opens=a/b=c");
        assert_eq!(options("-Xmx1g -Xmx40g").unwrap(), "-XX:-UseCompressedOops");
        assert_eq!(options("-Da=b -Xshare:off"), None);
    }

    #[test]
    fn an_agent_gets_what_a_full_jdk_would_give_it() {
        let line = "-agentlib:jdwp=x --add-modules=mine -XX:+UseZGC";
        assert_eq!(fit(line, 17), Some(Fit { kind: Kind::Jdk, options: vec!["-XX:+UseZGC".into()] }));
        assert_eq!(fit(line, 11), None);
        assert_eq!(fit("-javaagent:a.jar --patch-module=a=b", 17), None);
    }
}
