//! A virtual X display.

use std::process::Command;

use super::background::Background;
use super::run::{Runnable, wait_until};

pub struct Xvfb {
    _process: Background,
    /// This is the value for `DISPLAY`.
    pub display: String,
}

impl Xvfb {
    pub fn start() -> Self {
        let options = "-displayfd 1 -nolisten tcp -noreset -screen 0 1024x768x24";
        let mut process = Background::start(Command::new("Xvfb").args(options.split(' ')));
        Self { display: format!(":{}", process.line()), _process: process }
    }

    #[track_caller]
    pub fn wait_for_window(&self, title: &str) {
        let mut search = Command::new("xdotool");
        search.env("DISPLAY", &self.display).args(["search", "--onlyvisible", "--name", title]);
        wait_until(&format!("the window {title} is shown"), || search.run().status == 0);
    }
}
