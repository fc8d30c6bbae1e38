//! Tells the user why the app did not start: on stderr, and for a windowed Windows app, which has
//! none, in a log file and a dialog.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, process};

use crate::failure::Failure;
use crate::home::App;
use crate::record::Record;
use crate::{dirs, os, task};

pub const WATCH_TASK: &str = "watch";
const DIALOG_LINES: usize = 25;

pub struct Report {
    title: String,
    log: Option<PathBuf>,
}

impl Report {
    pub fn new(app: Option<&App>, is_windowed: bool) -> Self {
        if !is_windowed {
            return Self { title: String::new(), log: None };
        }
        let own_name = || Some(env::current_exe().ok()?.file_stem()?.to_string_lossy().into_owned());
        let title = app.map(|app| app.settings.name.clone()).or_else(own_name).unwrap_or_default();
        let folder = dirs::private_or_temporary("logs", app.map_or(&title, |app| &app.settings.identifier));
        let log = folder.ok().map(|folder| folder.join(format!("{title}.log")));
        Self { log: log.filter(|log| File::create(log).is_ok()), title }
    }

    pub fn log(&self) -> Option<&Path> {
        self.log.as_deref()
    }

    /// Returns the exit status.
    pub fn fail(&self, failure: &Failure) -> i32 {
        let text = format!("Error: {failure}");
        for line in text.lines() {
            os::print_error(line.as_bytes());
        }
        self.started();
        match &self.log {
            Some(log) => {
                let _ = OpenOptions::new().append(true).open(log).and_then(|mut log| writeln!(log, "{text}"));
                self.show_log();
            }
            None => os::show_dialog(&self.title, &text),
        }
        failure.status
    }

    pub fn show_log(&self) {
        if let Some(log) = &self.log {
            let bytes = fs::read(log).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let lines =
                text.lines().enumerate().filter(|(index, line)| *index < DIALOG_LINES || line.starts_with("Caused by"));
            let shown: String = lines.map(|(_, line)| format!("{line}\n")).collect();
            os::show_dialog(&self.title, &format!("{shown}\nThis is saved in {}", log.display()));
        }
    }

    /// A JVM that cannot start often ends the process from within. A second process notices that,
    /// and leaves as soon as [`Report::started`] is called. JNI's exit hooks would serve too, but
    /// they show among the app's input arguments and break a JVM that is started with those.
    pub fn watch_start(&self) {
        let Some(log) = &self.log else { return };
        os::send_c_output_to(log);
        let mut job = Record::default();
        job.put("title", &self.title).put("log", log.display());
        if File::create(starting_mark(log, process::id())).is_ok() {
            let _ = task::spawn(WATCH_TASK, job);
        }
    }

    pub fn started(&self) {
        if let Some(log) = &self.log {
            let _ = fs::remove_file(starting_mark(log, process::id()));
        }
    }
}

fn starting_mark(log: &Path, process: u32) -> PathBuf {
    log.with_extension(format!("starting-{process}"))
}

pub fn watch(job: &Record, launcher: u32) -> Option<()> {
    let log: PathBuf = job.optional("log")?;
    let mark = starting_mark(&log, launcher);
    while mark.exists() && !os::wait_for_exit(launcher, Duration::from_millis(20)) {}
    fs::remove_file(mark).ok()?;
    // With nothing in the log, somebody ended the process.
    if fs::metadata(&log).ok()?.len() > 0 {
        Report { title: job.optional("title")?, log: Some(log) }.show_log();
    }
    Some(())
}
