//! Runs Windows apps under Wine.

mod as_host;
mod programs;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::launcher::assert_same_behaviour;
use crate::support::background::Background;
use crate::support::real_apps::{SWING_SET, assert_wiremock_answers, closure_compiler, html_checker};
use crate::support::startup_cache::LOG_CLASSES;
use crate::support::wine::{Wine, built_for_wine, pack_for_windows, windows_jdk, windows_jdks};
use crate::support::{HELLO, Jar, Jdk, Packed, Runnable, Sandbox, args, contains, files_in, toolbox, wait_until};

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn the_app_behaves_as_under_java_exe() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let packed = &pack_for_windows(&sandbox, [sandbox.probe()])[0];
    let java = || {
        let mut command = wine.relayed(&sandbox, &windows_jdk().tool("java.exe"));
        command.args(["-jar", &Wine::path(&packed.path.join("lib/probe.jar"))]);
        command
    };
    sandbox.write("a.txt", "");
    sandbox.write("b.txt", "");
    let long = "x".repeat(20_000);
    let cases: [&[&str]; 3] = [
        &["args", "*.txt", "no*match", "quoted *.txt", &long],
        &["property", "sun.java.command"],
        &["child", "cmd", "/c", "exit 3"],
    ];
    assert_same_behaviour(java, || wine.relayed(&sandbox, &packed.launcher), &cases);

    let mut app = Background::start(wine.command(&sandbox, &packed.launcher).arg("wait"));
    app.line();
    app.signal("INT");
    assert_eq!(app.finish().stdout, "ready\nhook\n");
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn text_is_read_and_written_as_under_java_exe_from_any_folder() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    sandbox.write("legacy.txt", b"\xe9");
    let text = |command: &mut Command| {
        command.args(["text", "legacy.txt"]).output().unwrap().stdout.escape_ascii().to_string()
    };
    for jdk in windows_jdks() {
        let expected = text(wine.command(&sandbox, jdk.tool("java.exe")).args(["-jar", sandbox.probe()]));
        assert!(expected.ends_with(r"Cp1252\r\n\xe9\r\n"), "{expected}");
        let mut app_home = sandbox.pack(args!["probe.jar", "--jdk", jdk.dir]).path;
        for folder in ["José", "中文 ığ 😀"].map(|name| sandbox.path(format!("{name} {}", jdk.feature))) {
            fs::rename(&app_home, &folder).unwrap();
            app_home = folder;
            let app = || wine.relayed(&sandbox, &app_home.join("probe.exe"));
            assert_eq!(text(&mut app()), expected, "{}", app_home.display());
            assert_eq!(app().args(["args", "中ı😀"]).run().ok(), "<4e2d><131><d83d><de00>\n");
            assert_eq!(app().args(["exit", "42"]).run().status, 42);
            assert!(!app().arg("env").run().ok().contains("_RPACK"));
        }
    }
    let with_option = &pack_for_windows(&sandbox, ["probe.jar", "--gui", "--jvm-option", "-Dname=中"])[0];
    assert_eq!(wine.relayed(&sandbox, &with_option.launcher).args(["property", "name"]).run().ok(), "<4e2d>\n");
}

#[test]
#[ignore = "needs Wine 10, since Wine 8 starts no program from a share: run scripts/test"]
fn only_in_sid_an_app_on_a_share_gets_plain_paths() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let jdk = Jdk::named("windows-x64", 17);
    sandbox.pack(args![sandbox.probe(), "--jdk", jdk.dir, "-o", wine.share("server", "apps")]);
    let app_home = r"\\server\apps\probe-windows-x64";
    let mut app = wine.command(&sandbox, format!(r"{app_home}\probe.exe"));
    app.current_dir(wine.profile(""));
    let run = wine.without_root_drive(|| app.args(["property", "java.home", "java.class.path"]).run());
    assert_eq!(run.ok(), format!("{app_home}\\jre\n{app_home}\\lib\\probe.jar\n"));
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn the_runtimes_dlls_load_with_no_search_path_that_children_would_inherit() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let agent = Jar::default().attribute("Premain-Class", "Probe").save(sandbox.path("agent.jar"));
    let jar = Jar::with_main("Probe").fixture("Draw").save(sandbox.path("probe.jar"));
    for jdk in windows_jdks() {
        let packed = sandbox.pack(args![jar, "--jdk", jdk.dir, "--add-launcher", "draw=Draw"]);
        assert!(!contains(&fs::read(&packed.launcher).unwrap(), "SetDllDirectory"));
        let mut with_agent = wine.relayed(&sandbox, &packed.launcher);
        with_agent.env("PROBE_OPTS", format!("-javaagent:{}", Wine::path(&agent))).args(["property", "agent"]);
        assert_eq!(with_agent.run().ok(), "ran\n");
        // From Java 21 on, drawing takes a call that Wine 8 lacks.
        if jdk.feature != 21 {
            assert_eq!(wine.relayed(&sandbox, &packed.path.join("draw.exe")).run().ok(), "drawn\n");
        }
    }
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn a_single_file_loads_no_dll_from_beside_it_and_waits_for_a_scanner() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let options = [sandbox.probe(), "--format", "single", "--identifier", "downloaded"];
    let single = pack_for_windows(&sandbox, options).remove(0).launcher;
    for name in ["version.dll", "winmm.dll", "vcruntime140.dll", "msvcp140.dll", "java.dll", "planted.dll"] {
        fs::copy(built_for_wine("planted.dll"), single.with_file_name(name)).unwrap();
    }
    // Wine takes its own system DLLs first unless it is told to search as Windows does.
    let launch = |single: &Path| {
        let mut command = wine.relayed(&sandbox, single);
        command.env("WINEDLLOVERRIDES", "version,winmm=n,b");
        command
    };
    launch(&single).args(["library", "planted"]).run().fails(1, "UnsatisfiedLinkError");
    assert_eq!(launch(&single).arg("stdin").run_with_input(b"a").ok(), "97 ");
    let mut app = Background::start(wine.command(&sandbox, &single).arg("wait"));
    app.line();
    drop(app);
    wait_until("the app has ended with the file that was started", || !is_any_file_mapped("single-v2/downloaded"));

    let app_home = launch(&single).args(["property", "rpack.app.home"]).run().ok();
    let old_jar = format!(r"{}\lib\probe.jar", app_home.trim());
    let mut scanner =
        Background::start(wine.command(&sandbox, built_for_wine("helper.exe")).args(["scanner", &old_jar]));
    assert_eq!(scanner.line(), "held");
    let newer = pack_for_windows(&sandbox, args![options, "--app-version", "2"]).remove(0).launcher;
    let mut upgrade = Background::start(launch(&newer).args(["property", "rpack.app.version"]));
    // This gives the launcher time to find the file in use.
    std::thread::sleep(std::time::Duration::from_secs(2));
    scanner.finish();
    assert_eq!(upgrade.finish().ok(), "2\n");
}

/// Tells whether any process runs a program, or has loaded a library, with this text in its path.
fn is_any_file_mapped(part: &str) -> bool {
    let maps = |process: fs::DirEntry| fs::read(process.path().join("maps")).unwrap_or_default();
    fs::read_dir("/proc").unwrap().flatten().any(|process| contains(&maps(process), part))
}

#[test]
#[ignore = "needs Wine and the real apps: run scripts/test"]
fn real_apps_work() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    for job in [closure_compiler(&sandbox), html_checker(&sandbox)] {
        let expected =
            wine.command(&sandbox, windows_jdk().tool("java.exe")).args(args!["-jar", job.jar, job.args]).run();
        assert!(!expected.stderr.contains("Exception"), "{expected:#?}");
        let packed = &pack_for_windows(&sandbox, [&job.jar])[0];
        assert_eq!(wine.command(&sandbox, &packed.launcher).args(job.args).run(), expected);
    }
    // From Java 21 on, listing network interfaces takes a call that Wine 8 lacks.
    let server = sandbox.pack(args![toolbox("apps/wiremock.jar"), "--jdk", Jdk::named("windows-x64", 17).dir]);
    assert!(server.has("jdk.crypto.mscapi"));
    assert_wiremock_answers(&sandbox, &mut wine.command(&sandbox, &server.launcher));

    let swing_set = &pack_for_windows(&sandbox, [SWING_SET, "--gui"])[0];
    let _app = Background::start(&mut wine.command(&sandbox, &swing_set.launcher));
    wine.wait_for_window("SwingSet");
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn a_windowed_app_that_fails_shows_and_logs_why() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let pack = |name: &str| {
        pack_for_windows(&sandbox, [sandbox.probe(), "--gui", "--name", name, "--identifier", "failing"]).remove(0)
    };
    let assert_shows = |app: &Packed, options: &str, cause: &str| {
        let name = app.launcher.file_stem().unwrap().to_str().unwrap();
        let mut command = wine.command(&sandbox, &app.launcher);
        let _app = Background::start(command.env(format!("{}_OPTS", name.to_uppercase()), options).arg("throw"));
        wine.wait_for_window(name);
        let log = sandbox.read(wine.profile(&format!("AppData/Local/rpack/logs/failing/{name}.log")));
        assert!(log.contains(cause), "{log}");
    };
    let throwing = pack("Throwing");
    assert_shows(&throwing, "", "Caused by: java.io.IOException: the cause");
    assert_shows(&pack("SmallHeap"), "-Xmx1k", "Too small maximum heap");
    assert_shows(&pack("BadOption"), "-Xnonsense", "Unrecognized option: -Xnonsense");

    let without_class = pack("NoClass");
    Jar::default().attribute("Main-Class", "Probe").save(without_class.path.join("lib/probe.jar"));
    assert_shows(&without_class, "", "Could not find or load main class Probe");

    let without_runtime = pack("NoRuntime");
    fs::remove_dir_all(without_runtime.runtime()).unwrap();
    assert_shows(&without_runtime, "", "could not find the Java runtime");

    for launcher in ["Throwing.exe", "Throwing-console.exe"] {
        let mut command = wine.command(&sandbox, throwing.path.join(launcher));
        assert_eq!(command.args(["args", "piped"]).run().ok(), "piped\n");
    }
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn the_app_warms_itself_with_no_copy_of_a_program_and_gives_way_to_an_installer() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let packed = &pack_for_windows(&sandbox, [sandbox.probe(), "--identifier", "warm", "--single-instance"])[0];
    let with_cache = |mut command: Command| {
        command.env_remove("RPACK_STARTUP_CACHE").env("PROBE_OPTS", LOG_CLASSES);
        command
    };
    let command = || with_cache(wine.relayed(&sandbox, &packed.launcher));
    let mut first = Background::start(with_cache(wine.command(&sandbox, &packed.launcher)).args(["wait", "for input"]));
    first.line();
    assert_eq!(command().arg("中").run().ok(), "");
    assert!(first.line().starts_with("again [<4e2d>] in rpack-test-"));
    let mut installer = Background::start(wine.command(&sandbox, built_for_wine("helper.exe")).arg("installer"));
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
    wait_until("there is a class archive", || {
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
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let make_key = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
        -addext extendedKeyUsage=codeSigning";
    sandbox.run("openssl", make_key.split(' '));
    let signer = "osslsigncode sign -certs cert.pem -key key.pem -in {file} -out {out}";
    let options = [sandbox.hello(), "--format", "dir,single,msi", "--sign-command", signer];
    let [folder, single, msi] = pack_for_windows(&sandbox, options).try_into().unwrap();
    for file in [&folder.launcher, &single.path, &msi.path] {
        sandbox.run("osslsigncode", args!["verify", "-CAfile", "cert.pem", "-in", file]);
    }
    let windowed = pack_for_windows(&sandbox, ["hello.jar", "--format", "single", "--gui", "-o", "windowed"]);
    for app in [&single, &windowed[0]] {
        assert_eq!(wine.command(&sandbox, &app.launcher).run().ok(), HELLO);
    }
}
