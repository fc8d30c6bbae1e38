//! Runs rpack itself on Windows, under Wine.

use crate::support::background::Background;
use crate::support::wine::{Wine, built_for_wine, windows_jdk};
use crate::support::{HELLO, Jdk, Runnable, Sandbox, args};

#[test]
#[ignore = "needs Wine, and the rpack.exe that scripts/test builds"]
fn rpack_itself_makes_the_same_files_on_windows() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let rpack_exe = built_for_wine("rpack.exe");
    let jdks = [windows_jdk().dir, Jdk::named("linux-arm64", 25).dir, Jdk::named("macos-arm64", 25).dir];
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
    // The second run must replace the first one's files.
    on_windows().ok();
    for archive in sandbox.names_in("dist").into_iter().filter(|name| name.ends_with(".tar.gz")) {
        let from_linux = sandbox.read_bytes(format!("dist/{archive}"));
        assert!(from_linux == sandbox.read_bytes(format!("other/{archive}")), "{archive}");
    }
    assert_eq!(wine.command(&sandbox, sandbox.path("other/hello/hello-console.exe")).run().ok(), HELLO);
}

#[test]
#[ignore = "needs Wine, and the rpack.exe that scripts/test builds"]
fn rpack_on_windows_waits_for_a_scanner_and_finds_a_signer_that_is_a_script() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    sandbox.write("tools/signer.cmd", "@echo %~nx1>> signed.txt\r\n");
    let rpack = || {
        let mut command = wine.command(&sandbox, built_for_wine("rpack.exe"));
        command.env("WINEPATH", Wine::path(&sandbox.path("tools")));
        command.args([sandbox.hello(), "--jdk", &Wine::path(&windows_jdk().dir)]);
        command.args(["--ignore-user-options", "--format", "tar.gz"]);
        command
    };
    rpack().args(["--sign-command", "signer"]).run().ok();
    assert!(sandbox.read("signed.txt").contains("hello.exe"));

    let archive = Wine::path(&sandbox.path("dist/hello-1.0.0-windows-x64.tar.gz"));
    let mut scanner =
        Background::start(wine.command(&sandbox, built_for_wine("helper.exe")).args(["scanner", &archive]));
    assert_eq!(scanner.line(), "held");
    let mut again = Background::start(rpack().arg("--verbose"));
    again.wait_for_error_line("made dist");
    // This gives rpack time to find the file in use.
    std::thread::sleep(std::time::Duration::from_secs(1));
    scanner.finish();
    again.finish().ok();
}
