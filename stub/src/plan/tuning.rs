//! Chooses the compilers and the collector for a fast start, where the user has not.
//!
//! Only HotSpot understands these options. They would win over `JAVA_TOOL_OPTIONS`, and the VM refuses a second
//! collector, so each is left out as soon as the user has any option on the same subject.

use rpack_contract::class_archive::heap;
use rpack_contract::options::search::has_any;

/// These are ten times HotSpot's own. Code that is hot for long still reaches C2, a few milliseconds later,
/// but a short run no longer shares its cores with compilations that it will not live to use.
const LATER_C2: [&str; 4] = [
    "-XX:Tier4InvocationThreshold=50000",
    "-XX:Tier4MinInvocationThreshold=6000",
    "-XX:Tier4CompileThreshold=150000",
    "-XX:Tier4BackEdgeThreshold=400000",
];
const ONLY_C1: &str = "-XX:TieredStopAtLevel=1";
/// C1's frames are larger than C2's, so a recursion that fits under `java` needs more stack. This is at least twice
/// what any system's JVM gives a thread.
pub const STACK_FOR_C1: &str = "-Xss4m";
pub const STACK_BYTES_FOR_C1: usize = 4 << 20;
const STACK_OPTIONS: [&str; 2] = ["-Xss", "-XX:ThreadStackSize="];
const SERIAL_COLLECTOR: &str = "-XX:+UseSerialGC";

/// The VM reads further options from these files, which may say anything.
const OPTIONS_FILES: [&str; 2] = ["-XX:Flags=", "-XX:VMOptionsFile="];
const COMPILER_OPTIONS: [&str; 2] = ["-Xint", "-Xcomp"];
/// A flag is about the compilers if its name holds one of these.
const COMPILER_WORDS: [&str; 5] = ["Tier", "CompileThreshold", "CompilationMode", "JVMCI", "ServerClassMachine"];
const COLLECTOR_OPTIONS: [&str; 3] = ["-Xincgc", "-Xconcgc", "-Xnoconcgc"];
const COLLECTOR_WORDS: [&str; 5] = ["GC", "G1", "AggressiveHeap", "StringDeduplication", "ServerClassMachine"];

/// The options of `--optimize startup`. `given` are the user's and the packed ones.
pub fn for_fastest_start(given: &[String]) -> Vec<String> {
    let mut options = Vec::new();
    if has_any(given, &OPTIONS_FILES) {
        return options;
    }
    if leaves_compilers_open(given) {
        options.push(ONLY_C1.to_owned());
        if !has_any(given, &STACK_OPTIONS) {
            options.push(STACK_FOR_C1.to_owned());
        }
    }
    if !has_any(given, &COLLECTOR_OPTIONS) && !has_flag_about(given, &COLLECTOR_WORDS) {
        options.push(SERIAL_COLLECTOR.to_owned());
    }
    options.extend(heap::initial_size_option(given));
    options
}

/// The options that go with the start-up cache. `given` are all the others that the VM will get.
pub fn with_cache(given: &[String]) -> &'static [&'static str] {
    if leaves_compilers_open(given) { &LATER_C2 } else { &[] }
}

fn leaves_compilers_open(given: &[String]) -> bool {
    !has_any(given, &OPTIONS_FILES) && !has_any(given, &COMPILER_OPTIONS) && !has_flag_about(given, &COMPILER_WORDS)
}

fn has_flag_about(options: &[String], words: &[&str]) -> bool {
    let mut names = options.iter().filter_map(|option| option.strip_prefix("-XX:")?.split('=').next());
    names.any(|name| words.iter().any(|word| name.contains(word)))
}

#[cfg(test)]
mod tests {
    fn for_fastest_start(line: &str) -> String {
        super::for_fastest_start(&line.split(' ').map(str::to_owned).collect::<Vec<_>>()).join(" ")
    }

    #[test]
    fn what_the_user_has_chosen_is_left_alone() {
        assert_eq!(
            for_fastest_start("-Xms1g -XX:ErrorFile=GC -DTier=1 -Xss1m"),
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        );
        assert_eq!(for_fastest_start("-Xms1g -XX:+AggressiveHeap"), "-XX:TieredStopAtLevel=1 -Xss4m");
        assert_eq!(for_fastest_start("-Xms1g -XX:-TieredCompilation"), "-XX:+UseSerialGC");
        assert_eq!(for_fastest_start("-XX:VMOptionsFile=more"), "");
    }
}
