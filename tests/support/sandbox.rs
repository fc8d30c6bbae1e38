//! Gives each test a folder and an environment of its own, in which it runs rpack and what rpack made.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::files::toolbox;
use super::jar::Jar;
use super::jdks::{Jdk, SHORT_RUN_OPTIONS};
use super::run::{HELLO, Run, Runnable};

/// The path of rpack, for a test that starts it through another program.
pub const RPACK: &str = env!("CARGO_BIN_EXE_rpack-under-test");
/// Where rpack keeps linked and compressed runtimes on Linux, from a sandbox's root.
pub const RUNTIME_CACHE: &str = "home/.cache/rpack/runtimes-v1";

pub struct Sandbox {
    root: PathBuf,
    uses_committed_launcher: bool,
    shares_runtime_cache: bool,
    _removed_when_dropped: tempfile::TempDir,
}

/// One of the outputs in rpack's report.
#[derive(Debug)]
pub struct Packed {
    pub path: PathBuf,
    pub launcher: PathBuf,
    pub modules: Vec<String>,
    pub java: String,
}

impl Packed {
    pub fn has(&self, module: &str) -> bool {
        self.modules.iter().any(|name| name == module)
    }

    pub fn runtime(&self) -> PathBuf {
        self.path.join("jre")
    }

    pub fn java_command(&self) -> PathBuf {
        self.path.join("jre/bin/java")
    }
}

impl Sandbox {
    /// On Linux, the apps that are packed in it get a launcher that is built from the present sources.
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("rpack-test-").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        Self { root, uses_committed_launcher: false, shares_runtime_cache: true, _removed_when_dropped: folder }
    }

    /// This is for a test of what only the committed launcher promises, such as that it runs on other Linux systems.
    pub fn with_committed_launcher() -> Self {
        Self { uses_committed_launcher: true, ..Self::new() }
    }

    /// The others share one cache of runtimes, which saves minutes.
    pub fn with_own_runtime_cache() -> Self {
        Self { shares_runtime_cache: false, ..Self::new() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// Makes an empty folder with a name that nothing else has.
    pub fn new_folder(&self) -> PathBuf {
        tempfile::tempdir_in(&self.root).unwrap().keep()
    }

    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub fn read_bytes(&self, relative: impl AsRef<Path>) -> Vec<u8> {
        let path = self.path(relative);
        fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Returns the sorted names in a folder. A missing folder has none.
    pub fn names_in(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let Ok(entries) = fs::read_dir(self.path(folder)) else { return Vec::new() };
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command runs in this folder, as a user whose home folder is in it, with the start-up cache off.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear();
        command.envs(env::vars().filter(|(name, _)| is_inherited(name)));
        command.env("HOME", self.path("home"));
        command.env("LOCALAPPDATA", self.path("home/local")).env("APPDATA", self.path("home/roaming"));
        command.env("LANG", "C.UTF-8").env("RPACK_STARTUP_CACHE", "off");
        command
    }

    /// As [`Sandbox::command`], but with the start-up cache on, as it is for users.
    pub fn command_with_cache(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.command(program);
        command.env_remove("RPACK_STARTUP_CACHE");
        command
    }

    /// Runs a program that must succeed, and returns its stdout.
    #[track_caller]
    pub fn run(&self, program: impl AsRef<OsStr>, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
        self.command(program).args(args).run().ok()
    }

    /// Runs a script that must succeed, and returns its stdout.
    #[track_caller]
    pub fn run_shell(&self, script: &str) -> String {
        self.run("bash", ["-c", script])
    }

    /// Starts a program of the JDK that is written in Java, such as `javac`.
    pub fn jdk_tool(&self, jdk: &Jdk, name: &str) -> Command {
        let mut command = self.command(jdk.tool(name));
        command.args(SHORT_RUN_OPTIONS);
        command
    }

    /// Checks that an app of the README's example works. The launcher's path may be relative.
    #[track_caller]
    pub fn assert_says_hello(&self, launcher: impl AsRef<Path>) {
        assert_eq!(self.command(self.path(launcher)).run().ok(), HELLO);
    }

    /// rpack gets [`Jdk::newest`] as `JAVA_HOME`, and no way to the internet.
    pub fn rpack(&self) -> Command {
        let mut command = self.packer(RPACK);
        #[cfg(target_os = "linux")]
        if self.shares_runtime_cache {
            let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtimes");
            fs::create_dir_all(&shared).unwrap();
            // This fails if the link is there already, or if the test has made the home folder useless.
            let _ = fs::create_dir_all(self.path(RUNTIME_CACHE).with_file_name(""));
            let _ = std::os::unix::fs::symlink(shared, self.path(RUNTIME_CACHE));
        }
        if self.uses_committed_launcher {
            // Only `rpack_under_test.rs` reads this. rpack itself has no such variable.
            command.env("RPACK_TEST_LAUNCHER", "committed");
        }
        command
    }

    /// As [`Sandbox::rpack`], but this is the released 0.1.0, whose output later versions must keep working with.
    pub fn released_rpack(&self) -> Command {
        self.packer(toolbox("released/rpack-0.1.0"))
    }

    fn packer(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.command(program);
        command.env("JAVA_HOME", &Jdk::newest().dir).env("RPACK_JDK_MIRROR", "http://127.0.0.1:1");
        command
    }

    pub fn try_pack(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        self.rpack().args(args).run()
    }

    /// Packs, and returns the first output.
    #[track_caller]
    pub fn pack(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Packed {
        self.pack_all(args).remove(0)
    }

    #[track_caller]
    pub fn pack_all(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<Packed> {
        self.outputs_of(self.rpack().args(args))
    }

    /// Runs an rpack command, and returns its report's outputs.
    #[track_caller]
    pub fn outputs_of(&self, rpack: &mut Command) -> Vec<Packed> {
        let report: serde_json::Value = serde_json::from_str(&rpack.arg("--json").run().ok()).unwrap();
        let packed = |output: &serde_json::Value| Packed {
            path: self.path(output["path"].as_str().unwrap()),
            launcher: self.path(output["launcher"].as_str().unwrap_or_default()),
            modules: serde_json::from_value(output["modules"].clone()).unwrap(),
            java: output["java"].as_str().unwrap().to_owned(),
        };
        report["outputs"].as_array().unwrap().iter().map(packed).collect()
    }

    /// Makes a runtime that has no module but `java.base`, in `base/hello/jre`. It can serve as a small JDK.
    pub fn base_runtime(&self) -> PathBuf {
        self.pack([self.hello(), "--ignore-user-options", "-o", "base"]).runtime()
    }

    /// Writes `hello.jar`, of the README's example, and returns that name.
    pub fn hello(&self) -> &'static str {
        Jar::with_main("Hello").save(self.path("hello.jar"));
        "hello.jar"
    }

    /// Writes `probe.jar`, of `fixtures/Probe.java`, and returns that name.
    pub fn probe(&self) -> &'static str {
        Jar::with_main("Probe").save(self.path("probe.jar"));
        "probe.jar"
    }

    /// Compiles sources, each given as its path and its text. Returns a new folder with the classes.
    pub fn compile(&self, jdk: &Jdk, options: &[&str], sources: &[(&str, &str)]) -> PathBuf {
        let folder = self.new_folder();
        let mut javac = self.jdk_tool(jdk, "javac");
        javac.args(options).arg("-d").arg(folder.join("classes"));
        for (path, text) in sources {
            javac.arg(self.write(folder.join("src").join(path), text));
        }
        javac.run().ok();
        folder.join("classes")
    }
}

fn is_inherited(variable: &str) -> bool {
    if cfg!(windows) {
        // Programs need many of the system's variables there.
        return !variable.contains("JAVA") && variable != "CI";
    }
    variable == "PATH"
}
