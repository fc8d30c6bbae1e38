use std::env;
use std::ffi::CStr;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

pub use super::control_groups::{memory_limit, spare_memory};
use super::{EnvChanges, folder_from_env};

/// Where a runtime may keep its native libraries. The second is Java 8's.
pub const LIBRARY_DIRS: [&str; 2] = ["lib", if cfg!(target_arch = "aarch64") { "lib/aarch64" } else { "lib/amd64" }];
/// HotSpot's own `java.library.path` is this variable and then these folders.
pub const LIBRARY_PATH: (&str, &str) = ("LD_LIBRARY_PATH", "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib");

pub fn user_cache_dir() -> Option<PathBuf> {
    folder_from_env("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))
}

pub fn user_config_dir() -> Option<PathBuf> {
    folder_from_env("XDG_CONFIG_HOME").or_else(|| Some(env::home_dir()?.join(".config")))
}

pub fn user_data_dir() -> Option<PathBuf> {
    folder_from_env("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")))
}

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

/// A path that is the same for every copy of an app, and leads to this one's home while the process lives.
pub fn alias_for_home(home: &Path, for_children: bool) -> Option<PathBuf> {
    const DESCRIPTOR: libc::c_int = 211;
    let folder = File::open(home).ok()?;
    let command = if for_children { libc::F_DUPFD } else { libc::F_DUPFD_CLOEXEC };
    // SAFETY: the folder is open. This takes the first free descriptor from that number on, so it closes none.
    let copy = unsafe { libc::fcntl(folder.as_raw_fd(), command, DESCRIPTOR) };
    (copy == DESCRIPTOR).then(|| format!("/proc/self/fd/{DESCRIPTOR}").into())
}

pub fn before_loading_libjvm(_libraries: &Path) {}

pub fn run_beside_event_loop(launch: impl FnOnce() -> i32) -> i32 {
    launch()
}

/// If the user's locale is plain ASCII, the changes that let the JVM open any file name.
pub fn unicode_locale() -> EnvChanges {
    if has_more_than_ascii(libc::LC_ALL_MASK, c"") {
        return Vec::new();
    }
    let usable = [c"C.UTF-8", c"en_US.UTF-8"].into_iter().find(|name| has_more_than_ascii(libc::LC_CTYPE_MASK, name));
    let Some(usable) = usable else { return Vec::new() };
    // One variable that names a missing locale would void them all.
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let others = names.filter(|name| name == "LANG" || name.starts_with("LC_")).map(|name| (name, None));
    others.chain([("LC_CTYPE".to_owned(), Some(usable.to_string_lossy().into_owned().into()))]).collect()
}

fn has_more_than_ascii(categories: libc::c_int, name: &CStr) -> bool {
    // SAFETY: the locale is checked for null, and freed only after its string was read.
    unsafe {
        let locale = libc::newlocale(categories, name.as_ptr(), std::ptr::null_mut());
        if locale.is_null() {
            return false;
        }
        let is_ascii = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale)) == c"ANSI_X3.4-1968";
        libc::freelocale(locale);
        !is_ascii
    }
}
