//! Processes and servers that run beside a test. All listen on loopback only.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, Once};

use super::{Jar, Jdk, Run, Runnable, Sandbox, toolbox, wait_until};

/// Killed when it is dropped.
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

    pub fn id(&self) -> u32 {
        self.child.id()
    }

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
        Command::new("kill").arg(format!("-{name}")).arg(self.id().to_string()).run().ok();
    }

    /// Closes its input, and waits for its end.
    pub fn finish(&mut self) -> Run {
        drop(self.child.stdin.take());
        let mut stderr = Vec::new();
        self.stdout.read_to_string(&mut self.printed).unwrap();
        self.child.stderr.take().unwrap().read_to_end(&mut stderr).unwrap();
        Run::of(std::process::Output {
            status: self.child.wait().unwrap(),
            stdout: self.printed.clone().into(),
            stderr,
        })
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// An HTTPS server with an elliptic-curve key, whose certificate is the sandbox's `server.pem`.
pub struct TlsServer {
    _process: Background,
    pub url: String,
}

impl TlsServer {
    pub fn start(sandbox: &Sandbox) -> Self {
        let keytool = |args: &str| {
            sandbox
                .command(Jdk::newest().tool("keytool"))
                .args(args.split(' '))
                .args(["-keystore", "server.p12", "-storepass", "secret"])
                .run()
                .ok()
        };
        keytool(
            "-genkeypair -keyalg EC -groupname secp256r1 -sigalg SHA256withECDSA -dname CN=localhost -ext san=ip:127.0.0.1",
        );
        keytool("-exportcert -rfc -file server.pem");
        let jar = Jar::with_main("TlsServer").save(sandbox.path("server.jar"));
        let mut process = Background::start(sandbox.command(Jdk::newest().tool("java")).arg("-jar").arg(jar));
        Self { url: format!("https://127.0.0.1:{}/", process.line()), _process: process }
    }
}

pub struct Xvfb {
    _process: Background,
    pub display: String,
}

impl Xvfb {
    pub fn start() -> Self {
        let mut process = Background::start(Command::new("Xvfb").args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            "1024x768x24",
        ]));
        Self { display: format!(":{}", process.line()), _process: process }
    }

    #[track_caller]
    pub fn wait_for_window(&self, title: &str) {
        let is_shown = || {
            Command::new("xdotool")
                .env("DISPLAY", &self.display)
                .args(["search", "--onlyvisible", "--name", title])
                .run()
                .status
                == 0
        };
        wait_until(&format!("the window {title} is shown"), is_shown);
    }
}

/// One Wine prefix serves all tests, one at a time.
pub struct Wine {
    display: Xvfb,
    _turn: MutexGuard<'static, ()>,
}

impl Wine {
    pub fn start() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        static MADE: Once = Once::new();
        let turn = TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let wine = Self { display: Xvfb::start(), _turn: turn };
        MADE.call_once_force(|_| drop(std::fs::remove_dir_all(Self::prefix())));
        std::fs::create_dir_all(Self::prefix()).unwrap();
        // Started apart from any test's pipes, which Wine's own processes would hold open.
        for args in [&["wineserver", "-p"][..], &["wine", "wineboot"]] {
            let mut command = Command::new(args[0]);
            wine.configure(&mut command).args(&args[1..]).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
        }
        wine
    }

    /// It is named after Wine's version, since the tests in the sid root run at the same time with another Wine.
    fn prefix() -> PathBuf {
        static VERSION: LazyLock<String> = LazyLock::new(|| Command::new("wine").arg("--version").run().ok());
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(VERSION.split_whitespace().next().unwrap())
    }

    fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("WINEPREFIX", Self::prefix())
            .env("WINEDEBUG", "-all")
            .env("WINEDLLOVERRIDES", "mscoree,mshtml=")
            .env("DISPLAY", &self.display.display)
    }

    pub fn command(&self, sandbox: &Sandbox, program: impl AsRef<OsStr>) -> Command {
        let mut command = sandbox.command("wine");
        self.configure(&mut command).env_remove("LOCALAPPDATA").env_remove("APPDATA").arg(program);
        // Wine 10 complains on stderr without it.
        command.env("XDG_RUNTIME_DIR", sandbox.root());
        // The JVM warns, any number of times, of a call that Wine lacks.
        command.env("JAVA_TOOL_OPTIONS", "-XX:-PrintWarnings");
        command
    }

    pub fn wait_for_window(&self, title: &str) {
        self.display.wait_for_window(title);
    }

    /// A path in the Windows user's profile.
    pub fn profile(&self, relative: &str) -> PathBuf {
        let users = std::fs::read_dir(Self::prefix().join("drive_c/users")).unwrap().map(|entry| entry.unwrap().path());
        users.into_iter().find(|user| !user.ends_with("Public")).unwrap().join(relative)
    }

    /// Makes the share `\\server\name`, and returns its folder.
    pub fn share(&self, server: &str, name: &str) -> PathBuf {
        let folder = Self::prefix().join("dosdevices/unc").join(server).join(name);
        std::fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// With the drive `Z:`, Wine gives every file a real path on that drive, also a file on a share.
    pub fn without_root_drive<T>(&self, work: impl FnOnce() -> T) -> T {
        let drive = Self::prefix().join("dosdevices/z:");
        std::fs::remove_file(&drive).unwrap();
        let result = work();
        std::os::unix::fs::symlink("/", drive).unwrap();
        result
    }

    pub fn path(path: &Path) -> String {
        format!("Z:{}", path.display()).replace('/', "\\")
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        for option in ["-k", "-w"] {
            let _ = self.configure(&mut Command::new("wineserver")).arg(option).status();
        }
    }
}

/// A copy of the minimal Debian system that `scripts/setup` makes, with no Java in it.
pub struct Root(pub PathBuf);

impl Root {
    pub fn copy_into(sandbox: &Sandbox) -> Self {
        sandbox.command("cp").arg("-a").arg(toolbox("root")).arg("root").run().ok();
        Self(sandbox.path("root"))
    }

    /// With `/proc`, in a mount namespace of its own. `options` are chroot's.
    pub fn command(&self, options: &[&str], program: &str) -> Command {
        let mut command = Command::new("unshare");
        std::fs::create_dir_all(self.0.join("proc")).unwrap();
        command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").env("RPACK_STARTUP_CACHE", "off");
        command
            .arg(format!("--mount-proc={}", self.0.join("proc").display()))
            .arg("chroot")
            .args(options)
            .arg(&self.0)
            .arg(program);
        command
    }
}
