//! What the tests share: a folder and an environment for each, JDKs, and jars.
#![allow(dead_code, reason = "each host runs only some of the tests")]

#[cfg(target_os = "linux")]
pub mod cache;
#[cfg(target_os = "linux")]
pub mod http;
mod jar;
mod jdks;
#[cfg(target_os = "linux")]
pub mod servers;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

pub use jar::Jar;
pub use jdks::{Jdk, toolbox};

/// `args![a, b]`: paths and texts in one list.
macro_rules! args {
    ($($arg:expr),* $(,)?) => { [$(std::ffi::OsString::from(&$arg)),*] };
}
pub(crate) use args;

/// With the value `committed`, rpack packs the embedded launcher on Linux too, and not a fresh one.
const LAUNCHER_VARIABLE: &str = "RPACK_TEST_LAUNCHER";

pub struct Sandbox {
    root: PathBuf,
    uses_committed_launcher: bool,
    _removed_when_dropped: tempfile::TempDir,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    /// 128 plus the signal, if one ended the program.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(output: std::process::Output) -> Self {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&output.status).unwrap_or(0);
        #[cfg(not(unix))]
        let signal = 0;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        Self {
            status: output.status.code().unwrap_or(128 + signal),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Returns stdout.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn fails(&self, status: i32, message: &str) {
        assert!(
            self.status == status && self.stderr.contains(message),
            "expected {status} with `{message}`: {self:#?}"
        );
    }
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

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("rpack-test-").tempdir().unwrap();
        Self {
            root: dunce::canonicalize(folder.path()).unwrap(),
            uses_committed_launcher: false,
            _removed_when_dropped: folder,
        }
    }

    /// For a test of what only the committed launcher promises, such as that it runs on other Linux systems.
    pub fn with_committed_launcher() -> Self {
        Self { uses_committed_launcher: true, ..Self::new() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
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

    /// Runs in this folder, as a user whose home is in it, with the start-up cache off.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let is_kept = |name: &String| cfg!(windows) && !name.contains("JAVA") && name != "CI" || name == "PATH";
        command.env_clear().envs(env::vars().filter(|(name, _)| is_kept(name))).current_dir(self.root());
        command
            .env("HOME", self.path("home"))
            .env("LOCALAPPDATA", self.path("home/local"))
            .env("APPDATA", self.path("home/roaming"));
        command.env("LANG", "C.UTF-8").env("RPACK_STARTUP_CACHE", "off");
        command
    }

    /// With [`Jdk::newest`] as `JAVA_HOME`, and no way to the internet.
    pub fn rpack(&self) -> Command {
        self.packer(env!("CARGO_BIN_EXE_rpack-under-test"))
    }

    /// As [`Sandbox::rpack`], with the released 0.1.0, whose output later versions must keep working with.
    pub fn released_rpack(&self) -> Command {
        self.packer(toolbox("released/rpack-0.1.0"))
    }

    fn packer(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.command(program);
        command.env("JAVA_HOME", &Jdk::newest().home).env("RPACK_JDK_MIRROR", "http://127.0.0.1:1");
        if self.uses_committed_launcher {
            command.env(LAUNCHER_VARIABLE, "committed");
        }
        command
    }

    pub fn try_pack(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        self.rpack().args(args).run()
    }

    /// Returns the report's outputs.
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

    #[track_caller]
    pub fn pack(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Packed {
        self.pack_all(args).remove(0)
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

    /// Compiles sources, each given with its path, into a new folder.
    pub fn compile(&self, jdk: &Jdk, options: &[&str], sources: &[(&str, &str)]) -> PathBuf {
        let folder = tempfile::tempdir_in(self.root()).unwrap().keep();
        let files: Vec<_> =
            sources.iter().map(|(name, text)| self.write(folder.join("src").join(name), text)).collect();
        self.command(jdk.tool("javac")).args(options).arg("-d").arg(folder.join("classes")).args(files).run().ok();
        folder.join("classes")
    }

    /// Compares with `snapshots/<name>.snap`, with paths, versions, sizes and times masked.
    pub fn assert_snapshot(&self, name: &str, text: &str) {
        let jdk = dunce::canonicalize(&Jdk::newest().home).unwrap();
        let masked = text
            .replace(&format!("{}{}", self.root().display(), std::path::MAIN_SEPARATOR), "")
            .replace(jdk.to_str().unwrap(), "<jdk>");
        let mut settings = insta::Settings::clone_current();
        settings.add_filter(&format!(r"Java {}(\.\d+)*", Jdk::newest().feature), "Java <version>");
        settings.add_filter(r" *\d+\.\d+ (MB|s)\b", " <number> $1");
        settings.add_filter(r", \d+ modules?\b", ", <number> modules");
        settings.add_filter(r", needs glibc [\d.]+|\.exe\b", "");
        settings.add_filter(r"(?m)(^note:|MB,) (linux|windows|macos)-\w+", "$1 <host>");
        settings.add_filter(r"\b(out|tool|taken)\\", "$1/");
        settings.add_filter(r"(?m): [^:]+ \(os error \d+\)$", ": <os error>");
        settings.set_snapshot_path("../snapshots");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, masked));
    }

    pub fn names_in(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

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

    pub fn java_command(&self) -> PathBuf {
        self.path.join("jre/bin/java")
    }
}

/// Each file's path below `root`, with `/`.
pub fn files_in(root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    entries.map(|entry| entry.path().strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/")).collect()
}

/// Each file's permissions and a hash of its bytes.
pub fn fingerprints(root: &Path) -> BTreeMap<String, String> {
    let describe =
        |path: &Path| format!("{:?} {}", fs::metadata(path).unwrap().permissions(), sha256(&fs::read(path).unwrap()));
    files_in(root).into_iter().map(|name| (name.clone(), describe(&root.join(name)))).collect()
}

pub fn size_of_folder(root: &Path) -> u64 {
    files_in(root).iter().map(|name| fs::symlink_metadata(root.join(name)).unwrap().len()).sum()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

pub fn contains(bytes: &[u8], part: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(bytes, part.as_ref()).is_some()
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(300), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// A picture with a gradient, so that its sizes differ.
pub fn write_icon(path: &Path) {
    image::RgbaImage::from_fn(300, 256, |x, y| image::Rgba([x as u8, y as u8, 200, 255])).save(path).unwrap();
}
