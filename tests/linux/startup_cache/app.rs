//! The probe as an app with its start-up cache on.

use std::path::PathBuf;
use std::process::Command;

use crate::support::startup_cache::{LOG_CLASSES, builders, shared_classes, wait_for_builders};
use crate::support::{Jdk, Runnable, Sandbox, args, files_in};

pub struct CachingApp {
    pub sandbox: Sandbox,
    pub launcher: PathBuf,
}

impl CachingApp {
    pub fn pack(jdk: &Jdk, options: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        let launcher = sandbox.pack(args![sandbox.probe(), "--jdk", jdk.dir, options]).launcher;
        // The app's user has none of what packing has cached.
        std::fs::remove_dir_all(sandbox.path("home")).unwrap();
        Self { sandbox, launcher }
    }

    pub fn command(&self) -> Command {
        self.sandbox.command_with_cache(&self.launcher)
    }

    /// Runs it with these JVM options, and checks that only the app printed.
    #[track_caller]
    pub fn launch(&self, options: &str) {
        println!("launching with `{options}`");
        self.command().env("PROBE_OPTS", options).args(["args", "fine"]).run().prints_only("fine\n");
    }

    /// Runs a shell script, in which `$0` is the launcher, behind the command `prefix`. Only the app may print.
    #[track_caller]
    pub fn run_script(&self, prefix: &[&str], script: &str) -> String {
        let run = self.sandbox.command_with_cache("env").args(args![prefix, "sh", "-c", script, self.launcher]).run();
        assert!(run.status == 0 && run.stderr.is_empty(), "{script}: {run:#?}");
        run.stdout
    }

    pub fn builders(&self) -> Vec<String> {
        builders(&self.sandbox)
    }

    pub fn wait_for_builders(&self) {
        wait_for_builders(&self.sandbox);
    }

    fn cached_files(&self, ending: &str) -> Vec<PathBuf> {
        let cache = self.sandbox.path("home/.cache");
        files_in(&cache).into_iter().filter(|file| file.ends_with(ending)).map(|file| cache.join(file)).collect()
    }

    pub fn count_recordings(&self) -> usize {
        self.cached_files(".recording").len()
    }

    pub fn class_archives(&self) -> Vec<PathBuf> {
        self.cached_files(".jsa")
    }

    /// Tells whether the last launch with [`LOG_CLASSES`] took the class from a class archive.
    pub fn last_launch_shared(&self, class: &str) -> bool {
        let log = self.sandbox.path("loaded.log");
        assert!(log.exists(), "no launch has logged its classes");
        shared_classes(&log).contains(class)
    }

    /// Launches it, and tells whether it took the class from a class archive.
    pub fn shares(&self, class: &str, options: &str, args: &[&str]) -> bool {
        self.command().env("PROBE_OPTS", format!("{options} {LOG_CLASSES}")).args(args).run().ok();
        self.last_launch_shared(class)
    }

    #[track_caller]
    pub fn assert_warms(&self, options: &str) {
        self.launch(options);
        self.wait_for_builders();
        assert!(self.shares("Probe", options, &["args", "fine"]), "{options}");
    }
}

impl Drop for CachingApp {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.wait_for_builders();
        }
    }
}
