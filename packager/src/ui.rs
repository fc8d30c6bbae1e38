//! Everything that rpack says on stderr.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::Hinted;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

static STARTED: OnceLock<(Verbosity, Instant)> = OnceLock::new();
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
/// Each line is printed only once, since several targets often have the same thing to say.
static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Starts the clock. Until then, only warnings and errors are shown.
pub fn start(verbosity: Verbosity) {
    STARTED.get_or_init(|| (verbosity, Instant::now()));
}

pub fn shows(level: Verbosity) -> bool {
    STARTED.get().is_some_and(|(verbosity, _)| *verbosity >= level)
}

pub fn elapsed() -> Duration {
    STARTED.get().map_or(Duration::ZERO, |(_, started)| started.elapsed())
}

fn say(label: &str, color: AnsiColor, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    let line = format!("{style}{label}:{style:#} {text}");
    let is_new = SAID.lock().is_ok_and(|mut said| said.insert(line.clone()));
    if is_new {
        let _ = BARS.suspend(|| writeln!(anstream::stderr(), "{line}"));
    }
}

/// Prints the failure, each cause, and then the hints from the innermost to the outermost.
pub fn error(error: &anyhow::Error) {
    let (hints, causes): (Vec<_>, Vec<_>) = error.chain().partition(|cause| cause.is::<Hinted>());
    for (depth, cause) in causes.into_iter().enumerate() {
        say(if depth == 0 { "error" } else { "  cause" }, AnsiColor::Red, cause);
    }
    for hint in hints.into_iter().rev() {
        say("hint", AnsiColor::Cyan, hint);
    }
}

/// Says that the app may not work as its author expects. It is shown even with `--quiet`.
pub fn warn(text: impl Display) {
    say("warning", AnsiColor::Yellow, text);
}

pub fn note(text: impl Display) {
    if shows(Verbosity::Normal) {
        say("note", AnsiColor::Cyan, text);
    }
}

pub fn hint(text: impl Display) {
    if shows(Verbosity::Normal) {
        say("hint", AnsiColor::Cyan, text);
    }
}

/// Tells of a step of the work, with `--verbose`.
pub fn step(text: impl Display) {
    if shows(Verbosity::Verbose) {
        say(&format!("{:>6} ms", elapsed().as_millis()), AnsiColor::Green, text);
    }
}

/// The bar is drawn only on a terminal, and is cleared when it is dropped.
pub fn progress(what: impl Display, bytes: u64) -> ProgressBar {
    if !shows(Verbosity::Normal) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}");
    let bar = ProgressBar::new(bytes).with_message(what.to_string()).with_finish(ProgressFinish::AndClear);
    BARS.add(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
