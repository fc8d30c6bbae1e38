//! Runs a process beside a test.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use super::run::{Run, Runnable};

/// The process is killed when this is dropped.
pub struct Background {
    child: Child,
    stdout: BufReader<ChildStdout>,
    printed: String,
}

impl Background {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()), child, printed: String::new() }
    }

    /// Waits for the next line on stdout, and returns it.
    #[track_caller]
    pub fn line(&mut self) -> String {
        let start = self.printed.len();
        if self.stdout.read_line(&mut self.printed).unwrap() == 0 {
            panic!("it ended early: {:#?}", self.finish());
        }
        self.printed[start..].trim_end().to_owned()
    }

    /// Reads stderr up to the first line that has `text`.
    #[track_caller]
    pub fn wait_for_error_line(&mut self, text: &str) {
        let mut lines = BufReader::new(self.child.stderr.as_mut().unwrap()).lines().map_while(Result::ok);
        assert!(lines.any(|line| line.contains(text)), "it ended without saying `{text}`");
    }

    pub fn signal(&self, name: &str) {
        Command::new("kill").arg(format!("-{name}")).arg(self.child.id().to_string()).run().ok();
    }

    /// Closes its input, and waits for its end.
    pub fn finish(&mut self) -> Run {
        drop(self.child.stdin.take());
        let mut stderr = Vec::new();
        self.stdout.read_to_string(&mut self.printed).unwrap();
        self.child.stderr.take().unwrap().read_to_end(&mut stderr).unwrap();
        let status = self.child.wait().unwrap();
        Run::of(Output { status, stdout: self.printed.clone().into(), stderr })
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
