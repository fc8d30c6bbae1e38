//! Prints each step with its time while `_JAVA_LAUNCHER_DEBUG` is set. As with `java`, this goes to stdout.

use std::fmt::Arguments;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

use rpack_contract::options::variables;

/// This is set only if the user has asked for a trace.
static STARTED: OnceLock<Instant> = OnceLock::new();

pub fn start() {
    if std::env::var_os(variables::LAUNCHER_DEBUG).is_some() {
        STARTED.get_or_init(Instant::now);
    }
}

pub fn is_enabled() -> bool {
    STARTED.get().is_some()
}

pub fn step(text: Arguments<'_>) {
    if let Some(started) = STARTED.get() {
        let micros = started.elapsed().as_micros();
        let _ = writeln!(std::io::stdout(), "[rpack {micros:>7} us] {text}");
    }
}

macro_rules! trace {
    ($($text:tt)*) => { $crate::support::trace::step(format_args!($($text)*)) };
}
pub(crate) use trace;
