//! Windows apps, under Wine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::Object;

use super::graphical::SWING_SET;
use super::real_apps;
use crate::launcher::assert_same_behaviour;
use crate::support::servers::{Background, Wine};
use crate::support::{Jar, Jdk, Packed, Runnable, Sandbox, args, contains, files_in, toolbox, wait_until, write_icon};

/// The Windows JDKs that the Wine at hand can run, oldest first. `scripts/test` names them.
fn jdks() -> Vec<Jdk> {
    let releases = std::env::var("RPACK_TEST_WINDOWS_JAVA").unwrap_or("17,21".into());
    releases.split(',').map(|feature| Jdk::named("windows-x64", feature.parse().unwrap())).collect()
}

fn jdk() -> Jdk {
    jdks().pop().unwrap()
}

/// `scripts/test` builds rpack.exe there, and the programs of `fixtures/windows_helpers.c`.
fn helper(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/cross/x86_64-pc-windows-gnu/cross").join(name)
}

/// Wine 10 now and then gives Linux a wrong status for a process with several threads, `java.exe` included.
/// Another Windows process always gets the right one.
fn relayed(wine: &Wine, sandbox: &Sandbox, program: &Path) -> Command {
    let mut command = wine.command(sandbox, helper("helper.exe"));
    command.args(["relay", &Wine::path(program)]);
    command
}

pub fn pack(sandbox: &Sandbox, options: &[&str]) -> Vec<Packed> {
    sandbox.pack_all(args!["--jdk", jdk().home].into_iter().chain(options.iter().map(Into::into)))
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn the_app_behaves_as_under_java_exe() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let packed = &pack(&sandbox, &[sandbox.probe()])[0];
    let java = || {
        let mut command = relayed(&wine, &sandbox, &jdk().tool("java.exe"));
        command.args(["-jar", &Wine::path(&packed.path.join("lib/probe.jar"))]);
        command
    };
    ["a.txt", "b.txt"].iter().for_each(|name| drop(sandbox.write(name, "")));
    let long = "x".repeat(20_000);
    let cases: [&[&str]; 3] = [
        &["args", "*.txt", "no*match", "quoted *.txt", &long],
        &["property", "sun.java.command"],
        &["child", "cmd", "/c", "exit 3"],
    ];
    assert_same_behaviour(java, || relayed(&wine, &sandbox, &packed.launcher), &cases);

    let mut app = Background::start(wine.command(&sandbox, &packed.launcher).arg("wait"));
    app.line();
    app.signal("INT");
    assert_eq!(app.finish().stdout, "ready\nhook\n");
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn text_is_read_and_written_as_under_java_exe_from_any_folder() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    sandbox.write("legacy.txt", b"\xe9");
    let text = |command: &mut Command| {
        command.args(["text", "legacy.txt"]).output().unwrap().stdout.escape_ascii().to_string()
    };
    for jdk in jdks() {
        let expected = text(wine.command(&sandbox, jdk.tool("java.exe")).args(["-jar", sandbox.probe()]));
        assert!(expected.ends_with(r"Cp1252\r\n\xe9\r\n"), "{expected}");
        let mut home = sandbox.pack(args!["probe.jar", "--jdk", jdk.home]).path;
        for folder in ["José", "中文 ığ 😀"].map(|name| sandbox.path(format!("{name} {}", jdk.feature))) {
            fs::rename(&home, &folder).unwrap();
            home = folder;
            let app = || relayed(&wine, &sandbox, &home.join("probe.exe"));
            assert_eq!(text(&mut app()), expected, "{}", home.display());
            assert_eq!(app().args(["args", "中ı😀"]).run().ok(), "<4e2d><131><d83d><de00>\n");
            assert_eq!(app().args(["exit", "42"]).run().status, 42);
            assert!(!app().arg("env").run().ok().contains("_RPACK"));
        }
    }
    let with_option = &pack(&sandbox, &["probe.jar", "--gui", "--jvm-option", "-Dname=中"])[0];
    assert_eq!(relayed(&wine, &sandbox, &with_option.launcher).args(["property", "name"]).run().ok(), "<4e2d>\n");
}

#[test]
#[ignore = "needs Wine 10, since Wine 8 starts no program from a share: run scripts/test"]
fn only_in_sid_an_app_on_a_share_gets_plain_paths() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    sandbox.pack(args![
        sandbox.probe(),
        "--jdk",
        Jdk::named("windows-x64", 17).home,
        "-o",
        wine.share("server", "apps")
    ]);
    let home = r"\\server\apps\probe-windows-x64";
    let mut app = wine.command(&sandbox, format!(r"{home}\probe.exe"));
    app.current_dir(wine.profile(""));
    let run = wine.without_root_drive(|| app.args(["property", "java.home", "java.class.path"]).run());
    assert_eq!(run.ok(), format!("{home}\\jre\n{home}\\lib\\probe.jar\n"));
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn the_runtimes_dlls_load_with_no_search_path_that_children_would_inherit() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let agent = Jar::default().attribute("Premain-Class", "Probe").save(sandbox.path("agent.jar"));
    let jar = Jar::with_main("Probe").fixture("Draw").save(sandbox.path("probe.jar"));
    for jdk in jdks() {
        let packed = sandbox.pack(args![jar, "--jdk", jdk.home, "--add-launcher", "draw=Draw"]);
        assert!(!contains(&fs::read(&packed.launcher).unwrap(), "SetDllDirectory"));
        let mut with_agent = relayed(&wine, &sandbox, &packed.launcher);
        with_agent.env("PROBE_OPTS", format!("-javaagent:{}", Wine::path(&agent))).args(["property", "agent"]);
        assert_eq!(with_agent.run().ok(), "ran\n");
        // From Java 21 on, drawing takes a call that Wine 8 lacks.
        if jdk.feature != 21 {
            assert_eq!(relayed(&wine, &sandbox, &packed.path.join("draw.exe")).run().ok(), "drawn\n");
        }
    }
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn a_single_file_loads_no_dll_from_beside_it_and_waits_for_a_scanner() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let options = [sandbox.probe(), "--format", "single", "--identifier", "downloaded"];
    let single = pack(&sandbox, &options).remove(0).launcher;
    for name in ["version.dll", "winmm.dll", "vcruntime140.dll", "msvcp140.dll", "java.dll", "planted.dll"] {
        fs::copy(helper("planted.dll"), single.with_file_name(name)).unwrap();
    }
    // Wine takes its own system DLLs first unless it is told to search as Windows does.
    let launch = |single: &Path| {
        let mut command = relayed(&wine, &sandbox, single);
        command.env("WINEDLLOVERRIDES", "version,winmm=n,b");
        command
    };
    launch(&single).args(["library", "planted"]).run().fails(1, "UnsatisfiedLinkError");
    assert_eq!(launch(&single).arg("stdin").run_with_input(b"a").ok(), "97 ");
    let mut app = Background::start(wine.command(&sandbox, &single).arg("wait"));
    app.line();
    drop(app);
    wait_until("the app has ended with the file that was started", || !is_any_file_mapped("single-v2/downloaded"));

    let home = launch(&single).args(["property", "rpack.app.home"]).run().ok();
    let old_jar = format!(r"{}\lib\probe.jar", home.trim());
    let mut scanner = Background::start(wine.command(&sandbox, helper("helper.exe")).args(["scanner", &old_jar]));
    assert_eq!(scanner.line(), "held");
    let newer = pack(&sandbox, &[&options[..], &["--app-version", "2"]].concat()).remove(0).launcher;
    let mut upgrade = Background::start(launch(&newer).args(["property", "rpack.app.version"]));
    std::thread::sleep(std::time::Duration::from_secs(2));
    scanner.finish();
    assert_eq!(upgrade.finish().ok(), "2\n");
}

/// Whether any process runs a program, or has loaded a library, with this text in its path.
fn is_any_file_mapped(part: &str) -> bool {
    let maps = |process: fs::DirEntry| fs::read(process.path().join("maps")).unwrap_or_default();
    fs::read_dir("/proc").unwrap().flatten().any(|process| contains(&maps(process), part))
}

#[test]
#[ignore = "needs Wine and the real apps: run scripts/test"]
fn real_apps_work() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    for (jar, _, job) in real_apps::jobs(&sandbox).into_iter().take(2) {
        let expected = wine.command(&sandbox, jdk().tool("java.exe")).arg("-jar").arg(&jar).args(job).run();
        assert!(!expected.stderr.contains("Exception"), "{expected:#?}");
        assert_eq!(
            wine.command(&sandbox, &pack(&sandbox, &[jar.to_str().unwrap()])[0].launcher).args(job).run(),
            expected
        );
    }
    // From Java 21 on, listing network interfaces takes a call that Wine 8 lacks.
    let server = sandbox.pack(args![toolbox("apps/wiremock.jar"), "--jdk", Jdk::named("windows-x64", 17).home]);
    assert!(server.has("jdk.crypto.mscapi"));
    assert_eq!(real_apps::serve_https(&sandbox, &mut wine.command(&sandbox, &server.launcher), "KILL").0, "hello");

    let _app = Background::start(&mut wine.command(&sandbox, &pack(&sandbox, &[SWING_SET, "--gui"])[0].launcher));
    wine.wait_for_window("SwingSet");
}

#[test]
#[ignore = "needs a Windows JDK: run scripts/test"]
fn the_exe_has_its_resources_and_needs_nothing_that_windows_lacks() {
    const SYSTEM: &str = "advapi32 bcrypt comctl32 comdlg32 crypt32 dbghelp dsound gdi32 imm32 iphlpapi kernel32 mswsock ncrypt \
        netapi32 ntdll ole32 oleaut32 powrprof psapi secur32 shell32 shlwapi ucrtbase user32 userenv version winhttp winmm winscard winspool ws2_32 wsock32";
    let sandbox = Sandbox::new();
    write_icon(&sandbox.path("icon.png"));
    let app = &pack(
        &sandbox,
        &[sandbox.hello(), "--gui", "--icon", "icon.png", "--vendor", "Ünï & Co", "--add-modules", "java.se"],
    )[0]
    .path;
    let files = files_in(app);
    for file in files.iter().filter(|file| file.ends_with(".dll") || file.ends_with(".exe")) {
        let bytes = fs::read(app.join(file)).unwrap();
        for import in object::File::parse(&*bytes).unwrap().imports().unwrap() {
            let library = String::from_utf8_lossy(import.unwrap().library()).to_lowercase();
            let is_shipped = file.starts_with("jre/")
                && files.iter().any(|file| file.to_lowercase().ends_with(&format!("/{library}")));
            assert!(
                is_shipped
                    || library.starts_with("api-ms-")
                    || SYSTEM.split_whitespace().any(|name| library.split('.').next() == Some(name)),
                "{file}: {library}"
            );
        }
    }
    for (name, subsystem) in [("hello.exe", 2), ("hello-console.exe", 3)] {
        let bytes = fs::read(app.join(name)).unwrap();
        assert_eq!(bytes[usize::from(bytes[0x3c]) + 92], subsystem);
        assert!(
            !contains(&bytes, "activeCodePage") && contains(&bytes, "PerMonitorV2") && contains(&bytes, b"\x89PNG")
        );
        assert!(contains(&bytes, "Ünï & Co".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()));
    }
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn a_windowed_app_that_fails_shows_and_logs_why() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    type Damage = fn(&Packed);
    let cases: [(&str, &str, Damage); 5] = [
        ("", "Caused by: java.io.IOException: the cause", |_| {}),
        ("-Xmx1k", "Too small maximum heap", |_| {}),
        ("-Xnonsense", "Unrecognized option: -Xnonsense", |_| {}),
        ("", "Could not find or load main class Probe", |app| {
            drop(Jar::default().attribute("Main-Class", "Probe").save(app.path.join("lib/probe.jar")))
        }),
        ("", "could not find the Java runtime", |app| fs::remove_dir_all(app.path.join("jre")).unwrap()),
    ];
    for (number, (options, cause, damage)) in cases.into_iter().enumerate() {
        let name = format!("Case{number}");
        let app = &pack(&sandbox, &[sandbox.probe(), "--gui", "--name", &name, "--identifier", "failing"])[0];
        damage(app);
        let _app = Background::start(
            wine.command(&sandbox, &app.launcher).env(format!("CASE{number}_OPTS"), options).arg("throw"),
        );
        wine.wait_for_window(&name);
        let log = sandbox.read(wine.profile(&format!("AppData/Local/rpack/logs/failing/{name}.log")));
        assert!(log.contains(cause), "{log}");
    }
    for launcher in ["Case0.exe", "Case0-console.exe"] {
        assert_eq!(
            wine.command(&sandbox, sandbox.path("dist/Case0-windows-x64").join(launcher))
                .args(["args", "piped"])
                .run()
                .ok(),
            "piped\n"
        );
    }
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn the_app_warms_itself_with_no_copy_of_a_program_and_gives_way_to_an_installer() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let packed = &pack(&sandbox, &[sandbox.probe(), "--identifier", "warm", "--single-instance"])[0];
    let with_cache = |mut command: Command| {
        command.env_remove("RPACK_STARTUP_CACHE").env("PROBE_OPTS", "-Xlog:class+load:file=loaded.log");
        command
    };
    let command = || with_cache(relayed(&wine, &sandbox, &packed.launcher));
    let mut first = Background::start(with_cache(wine.command(&sandbox, &packed.launcher)).args(["wait", "for input"]));
    first.line();
    assert_eq!(command().arg("中").run().ok(), "");
    assert!(first.line().starts_with("again [<4e2d>] in rpack-test-"));
    let mut installer = Background::start(wine.command(&sandbox, helper("helper.exe")).arg("installer"));
    assert_eq!(installer.line(), "held");
    drop(first);
    let wait_for_builder =
        || wait_until("no file of the app is in use", || !is_any_file_mapped(packed.path.to_str().unwrap()));
    wait_for_builder();
    let cached = |extension: &str| {
        let files = files_in(&wine.profile("AppData/Local/rpack/startup-v1"));
        files.iter().filter(|file| file.starts_with("warm-") && file.ends_with(extension)).count()
    };
    assert_eq!(cached(".jsa"), 0);

    installer.finish();
    command().args(["args", "fine"]).run().ok();
    wait_until("there is an archive", || {
        assert_eq!(cached(".exe") + cached(".dll"), 0);
        cached("checked") == 1
    });
    wait_for_builder();
    assert_eq!(
        command().arg("location").stderr(std::process::Stdio::null()).run().ok(),
        format!("file:/Z:{}/lib/probe.jar\n", packed.path.display())
    );
    assert!(sandbox.read("loaded.log").contains(" Probe source: shared objects file"));
}

#[test]
#[ignore = "needs Wine and osslsigncode: run scripts/test"]
fn a_signed_single_file_verifies_and_runs() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let make_key = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext extendedKeyUsage=codeSigning";
    sandbox.command("openssl").args(make_key.split(' ')).run().ok();
    let signer = "osslsigncode sign -certs cert.pem -key key.pem -in {file} -out {out}";
    let outputs = pack(&sandbox, &[sandbox.hello(), "--format", "dir,single,msi", "--sign-command", signer]);
    for file in [&outputs[0].launcher, &outputs[1].path, &outputs[2].path] {
        sandbox.command("osslsigncode").args(["verify", "-CAfile", "cert.pem", "-in"]).arg(file).run().ok();
    }
    let windowed = pack(&sandbox, &["hello.jar", "--format", "single", "--gui", "-o", "windowed"]);
    for single in [&outputs[1], &windowed[0]] {
        assert_eq!(wine.command(&sandbox, &single.launcher).run().ok(), "Hello, world!\n");
    }
}

#[test]
#[ignore = "needs Wine, and the rpack.exe that scripts/test builds"]
fn rpack_itself_makes_the_same_files_on_windows() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let rpack_exe = helper("rpack.exe");
    let jdks = [jdk().home, Jdk::named("linux-arm64", 25).home, Jdk::named("macos-arm64", 25).home];
    let options = [sandbox.hello(), "--gui", "--format", "dir,tar.gz"];
    sandbox.rpack().args(options).args(jdks.iter().flat_map(|jdk| args!["--jdk", jdk])).run().ok();
    let on_windows = || {
        wine.command(&sandbox, &rpack_exe)
            .args(options)
            .args(["-o", "other"])
            .args(jdks.iter().flat_map(|jdk| args!["--jdk", Wine::path(jdk)]))
            .run()
    };
    on_windows().ok();
    on_windows().ok();
    for archive in sandbox.names_in("dist").into_iter().filter(|name| name.ends_with(".tar.gz")) {
        assert!(
            fs::read(sandbox.path("dist").join(&archive)).unwrap()
                == fs::read(sandbox.path("other").join(&archive)).unwrap(),
            "{archive}"
        );
    }
    assert_eq!(wine.command(&sandbox, sandbox.path("other/hello/hello-console.exe")).run().ok(), "Hello, world!\n");
}

#[test]
#[ignore = "needs Wine, and the rpack.exe that scripts/test builds"]
fn rpack_on_windows_waits_for_a_scanner_and_finds_a_signer_that_is_a_script() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    sandbox.write("tools/signer.cmd", "@echo %~nx1>> signed.txt\r\n");
    let rpack = || {
        let mut command = wine.command(&sandbox, helper("rpack.exe"));
        command.env("WINEPATH", Wine::path(&sandbox.path("tools")));
        command.args([
            sandbox.hello(),
            "--jdk",
            &Wine::path(&jdk().home),
            "--ignore-user-options",
            "--format",
            "tar.gz",
        ]);
        command
    };
    rpack().args(["--sign-command", "signer"]).run().ok();
    assert!(sandbox.read("signed.txt").contains("hello.exe"));

    let archive = Wine::path(&sandbox.path("dist/hello-1.0.0-windows-x64.tar.gz"));
    let mut scanner = Background::start(wine.command(&sandbox, helper("helper.exe")).args(["scanner", &archive]));
    assert_eq!(scanner.line(), "held");
    let mut again = Background::start(rpack().arg("--verbose"));
    again.wait_for_error_line("made dist");
    std::thread::sleep(std::time::Duration::from_secs(1));
    scanner.finish();
    again.finish().ok();
}
