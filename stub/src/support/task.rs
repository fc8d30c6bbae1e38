//! Work that the launcher does in a second, detached process of its own program.

use std::{env, io, process};

use rpack_contract::record::Record;

use crate::os;

/// This variable holds the task, and is set for that second process alone.
const VARIABLE: &str = "_RPACK_TASK";

#[derive(Clone, Copy)]
pub enum TaskKind {
    /// Shows a dialog if the JVM of a windowed app ends the process while it starts.
    WatchStart,
    /// Builds a class archive from what a launch has recorded.
    BuildArchive,
}

impl TaskKind {
    const ALL: [Self; 2] = [Self::WatchStart, Self::BuildArchive];

    fn name(self) -> &'static str {
        match self {
            Self::WatchStart => "watch",
            Self::BuildArchive => "build",
        }
    }
}

pub struct Task {
    pub kind: TaskKind,
    /// The id of the launcher's process that started the task.
    pub started_by: u32,
    /// What the task needs to know. Each kind has its own keys.
    pub details: Record,
}

impl Task {
    pub fn spawn(kind: TaskKind, mut details: Record) -> io::Result<()> {
        details.put("task", kind.name()).put("launcher", process::id());
        os::spawn_detached(&env::current_exe()?, VARIABLE, &details.to_string())
    }

    /// Returns `None` if this process was started to run the app.
    pub fn of_this_process() -> Option<Self> {
        let details = Record::parse(&env::var(VARIABLE).ok()?).ok()?;
        let name: String = details.optional("task")?;
        let kind = TaskKind::ALL.into_iter().find(|kind| kind.name() == name)?;
        Some(Self { kind, started_by: details.optional("launcher").unwrap_or_default(), details })
    }
}
