//! Windows apps, under Wine.

use std::fs;

use object::Object;

use super::graphical::SWING_SET;
use super::real_apps;
use crate::launcher::assert_same_behaviour;
use crate::support::servers::{Background, Wine};
use crate::support::{Jar, Jdk, Packed, Runnable, Sandbox, args, contains, files_in, toolbox, wait_until, write_icon};

fn jdk() -> Jdk {
    Jdk::named("windows-x64", 21)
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
        let mut command = wine.command(&sandbox, jdk().tool("java.exe"));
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
    assert_same_behaviour(java, || wine.command(&sandbox, &packed.launcher), &cases);

    let mut app = Background::start(wine.command(&sandbox, &packed.launcher).arg("wait"));
    app.line();
    app.signal("INT");
    assert_eq!(app.finish().stdout, "ready\nhook\n");

    let moved = sandbox.path("中文 ığ 😀");
    fs::rename(&packed.path, &moved).unwrap();
    let run = wine.command(&sandbox, moved.join("probe.exe")).args(["args", "中ı😀"]).run();
    assert_eq!(run.ok(), "<4e2d><131><d83d><de00>\n");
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
        assert!(contains(&bytes, "PerMonitorV2") && contains(&bytes, b"\x89PNG"));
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
fn the_app_warms_itself_without_holding_its_files() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let packed = &pack(&sandbox, &[sandbox.probe(), "--identifier", "warm", "--single-instance"])[0];
    let command = || {
        let mut command = wine.command(&sandbox, &packed.launcher);
        command.env_remove("RPACK_STARTUP_CACHE").env("PROBE_OPTS", "-Xlog:class+load:file=loaded.log");
        command
    };
    let mut first = Background::start(command().args(["wait", "for input"]));
    first.line();
    assert_eq!(command().arg("中").run().ok(), "");
    assert!(first.line().starts_with("again [<4e2d>] in rpack-test-"));
    drop(first);

    let cache = wine.profile("AppData/Local/rpack/startup-v1");
    wait_until("the builder's JVM has started", || files_in(&cache).iter().any(|file| file.ends_with("dump.log")));
    let maps: String =
        sandbox.names_in("/proc").iter().filter_map(|id| fs::read_to_string(format!("/proc/{id}/maps")).ok()).collect();
    assert!(!maps.contains(packed.path.to_str().unwrap()));
    wait_until("there is an archive", || {
        files_in(&cache).iter().any(|file| file.ends_with("checked"))
            && !files_in(&cache).iter().any(|file| file.contains("scratch"))
    });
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
    let rpack_exe = toolbox("cross/x86_64-pc-windows-gnu/debug/rpack.exe");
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
