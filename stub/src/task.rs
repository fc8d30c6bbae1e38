//! Work that the launcher does in a second, detached process.

use std::{env, io, process};

use crate::record::Record;
use crate::{os, report, startup_cache};

/// Set for that process alone.
const VARIABLE: &str = "_RPACK_TASK";

pub fn spawn(kind: &str, mut job: Record) -> io::Result<()> {
    job.put("task", kind).put("launcher", process::id());
    os::spawn_detached(&env::current_exe()?, VARIABLE, &job.to_string())
}

pub fn run_if_asked() -> bool {
    let Some(job) = env::var(VARIABLE).ok().and_then(|text| Record::parse(&text).ok()) else { return false };
    let launcher = job.optional("launcher").unwrap_or_default();
    // Nobody listens to a task, so a failure only ends it.
    let _ = match job.optional::<String>("task").as_deref() {
        Some(report::WATCH_TASK) => report::watch(&job, launcher),
        Some(startup_cache::BUILD_TASK) => startup_cache::build_in_background(&job, launcher),
        _ => return false,
    };
    true
}
