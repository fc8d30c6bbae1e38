//! Runs a program, and checks how it ended.

use std::io::Write;
use std::process::{Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

/// What the README's example prints.
pub const HELLO: &str = "Hello, world!\n";

/// A shell adds this to the number of the signal that ended a program.
const ENDED_BY_SIGNAL: i32 = 128;
pub const ENDED_BY_SIGINT: i32 = ENDED_BY_SIGNAL + 2;
pub const ENDED_BY_SIGABRT: i32 = ENDED_BY_SIGNAL + 6;
pub const ENDED_BY_SIGTERM: i32 = ENDED_BY_SIGNAL + 15;

#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    /// This is the status that a shell would report.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        Self { status: shell_status(output.status), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Checks that the program succeeded, and returns its stdout.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Checks that the program succeeded, with this on stdout and nothing on stderr.
    #[track_caller]
    pub fn prints_only(&self, stdout: &str) {
        assert_eq!(*self, Self { status: 0, stdout: stdout.to_owned(), stderr: String::new() });
    }

    /// Checks that the program succeeded, with `message` somewhere on stderr.
    #[track_caller]
    pub fn succeeds_saying(&self, message: &str) {
        assert!(self.status == 0 && self.stderr.contains(message), "expected success with `{message}`: {self:#?}");
    }

    /// Checks that the program ended with `status`, and with `message` somewhere on stderr.
    #[track_caller]
    pub fn fails(&self, status: i32, message: &str) {
        let is_as_expected = self.status == status && self.stderr.contains(message);
        assert!(is_as_expected, "expected status {status} with `{message}`: {self:#?}");
    }
}

fn shell_status(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ENDED_BY_SIGNAL + signal;
    }
    status.code().unwrap()
}

pub trait Runnable {
    fn run(&mut self) -> Run;
    fn run_with_input(&mut self, input: &[u8]) -> Run;
}

impl Runnable for Command {
    #[track_caller]
    fn run(&mut self) -> Run {
        Run::of(self.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{self:?}: {error}")))
    }

    fn run_with_input(&mut self, input: &[u8]) -> Run {
        let mut child = self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        Run::of(child.wait_with_output().unwrap())
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    const PATIENCE: Duration = Duration::from_secs(300);
    const SHORTEST_PAUSE: Duration = Duration::from_millis(25);
    const LONGEST_PAUSE: Duration = Duration::from_millis(250);
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        // The pauses grow, since many a check starts a program or reads all of `/proc`.
        std::thread::sleep((started.elapsed() / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}
