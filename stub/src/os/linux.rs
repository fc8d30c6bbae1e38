use std::fs;
use std::path::Path;

/// Where a runtime may keep its native libraries. The second is Java 8's.
pub const LIBRARY_DIRS: [&str; 2] = ["lib", if cfg!(target_arch = "aarch64") { "lib/aarch64" } else { "lib/amd64" }];
/// HotSpot's own `java.library.path` is this variable and then these folders.
pub const LIBRARY_PATH: (&str, &str) = ("LD_LIBRARY_PATH", "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib");

/// Whether something will collect the exit status of a process that has outlived its parent. In a
/// container that falls to process 1, which may be a program that knows nothing of it.
pub fn orphans_are_collected() -> bool {
    const FIRST_PID_NAMESPACE: &str = "pid:[4026531836]";
    const INITS: [&str; 7] = ["systemd", "init", "tini", "docker-init", "catatonit", "podman-init", "dumb-init"];
    // These wait for their own children at most.
    const NO_INITS: [&str; 9] = ["sleep", "tail", "cat", "timeout", "java", "node", "python", "ruby", "perl"];
    if fs::read_link("/proc/self/ns/pid").is_ok_and(|namespace| namespace == Path::new(FIRST_PID_NAMESPACE)) {
        return true;
    }
    // Where process 1 is hidden, it is the host's.
    let Ok(stat) = fs::read_to_string("/proc/1/stat") else { return true };
    let Some((name, numbers)) = stat.split_once('(').and_then(|(_, rest)| rest.rsplit_once(") ")) else { return true };
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    if INITS.contains(&name) || NO_INITS.contains(&name) {
        return INITS.contains(&name);
    }
    // The fields are numbered as in proc_pid_stat(5), where the one after the name is the third.
    let field =
        |number: usize| numbers.split(' ').nth(number - 3).and_then(|text| text.parse::<u64>().ok()).unwrap_or(0);
    let (faults_of_collected_children, blocked, ignored, caught) = (field(11), field(32), field(33), field(34));
    let heeds_children = (blocked | ignored | caught) & (1 << (libc::SIGCHLD - 1)) != 0;
    heeds_children || faults_of_collected_children > 0
}

/// When memory runs out, the kernel then ends this process and its children before any other.
pub fn volunteer_to_be_killed() {
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
}

pub fn before_loading_libjvm(_libraries: &Path) {}

pub fn run_beside_event_loop(launch: impl FnOnce() -> i32) -> i32 {
    launch()
}
