//! Finds out how much memory a Linux process may still take, by the machine and by its control groups.

use std::fs;
use std::path::{Path, PathBuf};

/// The names of a control group's files in one version of the kernel's interface.
struct Interface {
    mount_point: &'static str,
    /// The controller in `/proc/self/cgroup`. Version 2 names none.
    controller: &'static str,
    limit: &'static str,
    used: &'static str,
    /// The line of `memory.stat` with the cached files that the kernel drops before it kills anything.
    droppable: &'static str,
}

const INTERFACES: [Interface; 2] = [
    Interface {
        mount_point: "/sys/fs/cgroup",
        controller: "",
        limit: "memory.max",
        used: "memory.current",
        droppable: "inactive_file ",
    },
    Interface {
        mount_point: "/sys/fs/cgroup/memory",
        controller: "memory",
        limit: "memory.limit_in_bytes",
        used: "memory.usage_in_bytes",
        droppable: "total_inactive_file ",
    },
];

struct LimitedGroup {
    folder: PathBuf,
    interface: &'static Interface,
    limit: u64,
}

impl LimitedGroup {
    fn spare_memory(&self) -> u64 {
        let used = number_after("", &self.folder.join(self.interface.used)).unwrap_or(0);
        let droppable = number_after(self.interface.droppable, &self.folder.join("memory.stat")).unwrap_or(0);
        self.limit.saturating_sub(used.saturating_sub(droppable))
    }
}

/// The lowest limit of this process's control groups, in bytes.
pub fn memory_limit() -> Option<u64> {
    limited_groups().iter().map(|group| group.limit).min()
}

/// The bytes that can still be taken before something is killed or swapped out.
pub fn spare_memory() -> Option<u64> {
    let in_machine = number_after("MemAvailable:", Path::new("/proc/meminfo")).map(|kilobytes| kilobytes * 1024);
    limited_groups().iter().map(LimitedGroup::spare_memory).chain(in_machine).min()
}

/// Those of this process's control group and the groups above it that have a limit.
fn limited_groups() -> Vec<LimitedGroup> {
    let mut groups = Vec::new();
    for line in fs::read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
        let Some((_hierarchy, rest)) = line.split_once(':') else { continue };
        let Some((controllers, path)) = rest.split_once(':') else { continue };
        let is_named = |interface: &&Interface| controllers.split(',').any(|name| name == interface.controller);
        let Some(interface) = INTERFACES.iter().find(is_named) else { continue };
        // A container may see its own group at the mount point, which is the last of these.
        for ancestor in Path::new(path.trim_start_matches('/')).ancestors() {
            let folder = Path::new(interface.mount_point).join(ancestor);
            if let Some(limit) = number_after("", &folder.join(interface.limit)) {
                groups.push(LimitedGroup { folder, interface, limit });
            }
        }
    }
    groups
}

/// The number on the first line of the file that begins with `label`.
fn number_after(label: &str, file: &Path) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
