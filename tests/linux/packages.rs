//! deb and rpm, with the tools that their users have.

mod config;
mod file_types;
pub mod releases;

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use crate::support::servers::Root;
use crate::support::{Jar, Runnable, Sandbox, args, files_in, write_icon};

const NAME: &str = "Ünï \"Probe\" & <$x>";
const DESCRIPTION: &str = "Says \"hi\" & <b> $HOME `x` 100%\n\nDepends: nothing\n# 中文";

fn pack(sandbox: &Sandbox, format: &str, version: &str) -> std::path::PathBuf {
    write_icon(&sandbox.path("icon.png"));
    let about = [
        "--name",
        NAME,
        "--description",
        DESCRIPTION,
        "--vendor",
        "A & B\n<c>",
        "--app-version",
        version,
        "--identifier",
        "org.example.probe",
    ];
    let desktop =
        ["--gui", "--icon", "icon.png", "--file-association", "note::A <note> & more", "--url-scheme", "probe"];
    sandbox.pack([sandbox.probe(), "--format", format].into_iter().chain(about).chain(desktop)).path
}

fn rpm(sandbox: &Sandbox, root: &Path) -> Command {
    let mut command = sandbox.command("rpm");
    command.arg("--root").arg(root).args(["--dbpath", "/tmp/rpmdb"]);
    command
}

/// `install` installs or upgrades to a package, and `remove` removes it.
fn assert_life_cycle(sandbox: &Sandbox, root: &Root, format: &str, install: impl Fn(&Path), remove: impl Fn()) {
    let probe = |args: &[&str]| root.command(&["--userspec=1000:1000"], "uni-probe-x").args(args).run().ok();
    install(&pack(sandbox, format, "0.9.0-SNAPSHOT"));
    assert_eq!(probe(&["child", "echo", "child"]), "child\n");
    let entry = root.0.join("usr/share/applications/org.example.probe.desktop");
    assert_eq!(sandbox.command("desktop-file-validate").arg(&entry).run().ok(), "");
    assert!(
        sandbox.read(&entry).contains(&format!("\nName={NAME}\n"))
            && sandbox.read(&entry).contains("x-scheme-handler/probe;")
    );
    assert!(
        sandbox
            .read(root.0.join("usr/share/mime/packages/org.example.probe.xml"))
            .contains("A &lt;note&gt; &amp; more")
    );

    sandbox.write(root.0.join(format!("opt/uni-probe-x/{NAME}.vmoptions")), "-Dmine=kept\n");
    install(&pack(sandbox, format, "0.9.0"));
    assert_eq!(probe(&["property", "rpack.app.version", "mine"]), "0.9.0\nkept\n");
    remove();
    let left: Vec<_> = files_in(&root.0)
        .into_iter()
        .filter(|file| file.contains("probe") && !file.ends_with(".rpmsave") && !file.starts_with("tmp"))
        .collect();
    assert_eq!(left.iter().filter(|file| !file.contains("modprobe")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs root and a debootstrap system: run scripts/test"]
fn a_deb_installs_upgrades_and_is_removed() {
    let sandbox = Sandbox::with_committed_launcher();
    let root = Root::copy_into(&sandbox);
    let install = |deb: &Path| {
        assert_eq!(
            sandbox.command("dpkg-deb").arg("-f").arg(deb).arg("Description").run().ok(),
            DESCRIPTION.replace("\n\n", "\n.\n").replace('\n', "\n ") + "\n"
        );
        std::fs::copy(deb, root.0.join("tmp/app.deb")).unwrap();
        assert_eq!(root.command(&[], "dpkg").args(["--refuse-downgrade", "-i", "/tmp/app.deb"]).run().stderr, "");
    };
    assert_life_cycle(&sandbox, &root, "deb", install, || {
        drop(root.command(&[], "dpkg").args(["--purge", "uni-probe-x"]).run().ok())
    });

    let windowed =
        sandbox.pack(args![Jar::with_main("Window").save(sandbox.path("window.jar")), "--gui", "--format", "deb"]).path;
    let fields = sandbox.command("dpkg-deb").arg("-f").arg(windowed).args(["Depends", "Recommends"]).run().ok();
    assert!(
        fields.contains("libxtst6, libfontconfig1") && fields.contains("Recommends: libasound2t64 | libasound2"),
        "{fields}"
    );
}

#[test]
#[ignore = "needs root, rpm and a debootstrap system: run scripts/test"]
fn an_rpm_installs_upgrades_and_is_removed() {
    let sandbox = Sandbox::with_committed_launcher();
    let root = Root::copy_into(&sandbox);
    let rpm = || rpm(&sandbox, &root.0);
    let install = |package: &Path| {
        assert!(rpm().arg("-K").arg(package).run().ok().contains("digests OK"));
        assert_eq!(rpm().args(["-qp", "--qf", "%{DESCRIPTION}"]).arg(package).run().ok(), DESCRIPTION);
        assert!(rpm().arg("-qpR").arg(package).run().ok().contains("libc.so.6(GLIBC_2."));
        // This system's own libraries are not in rpm's database.
        rpm().args(["-U", "--nodeps"]).arg(package).run().ok();
        let verified = rpm().args(["-V", "--nodeps", "uni-probe-x"]).run();
        let options_file = format!("/opt/uni-probe-x/{NAME}.vmoptions");
        let is_edited = sandbox.read(root.0.join(&options_file[1..])).starts_with("-Dmine");
        let expected = if is_edited { (1, format!("S.5....T.  c {options_file}\n")) } else { (0, String::new()) };
        assert_eq!((verified.status, verified.stdout), expected, "{}", verified.stderr);
    };
    assert_life_cycle(&sandbox, &root, "rpm", install, || drop(rpm().args(["-e", "uni-probe-x"]).run().ok()));
}

#[test]
#[ignore = "needs rpm: run scripts/test"]
fn an_rpm_keeps_the_dates_of_included_files() {
    let sandbox = Sandbox::new();
    let page = File::options().write(true).open(sandbox.write("index.jsp", "")).unwrap();
    page.set_modified(UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
    let package = sandbox.pack([sandbox.hello(), "--include", "index.jsp", "--format", "rpm"]).path;
    let dates = sandbox.command("rpm").args(["-qp", "--qf", "[%{FILEMTIMES} %{FILENAMES}\n]"]).arg(package).run().ok();
    let own: Vec<_> = dates.lines().filter(|line| !line.starts_with("318211200 ")).collect();
    assert_eq!(own, ["1700000000 /opt/hello/lib/index.jsp"]);
}
