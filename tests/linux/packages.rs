//! deb, rpm and oci, with the tools that their users have.

use std::path::Path;
use std::process::Command;

use crate::support::servers::{Background, Root, free_port};
use crate::support::{Jar, Runnable, Sandbox, args, files_in, toolbox, wait_until, write_icon};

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
    let sandbox = Sandbox::new();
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
    let sandbox = Sandbox::new();
    let root = Root::copy_into(&sandbox);
    let rpm = || {
        let mut command = sandbox.command("rpm");
        command.arg("--root").arg(&root.0).args(["--dbpath", "/tmp/rpmdb"]);
        command
    };
    let install = |package: &Path| {
        assert!(rpm().arg("-K").arg(package).run().ok().contains("digests OK"));
        assert_eq!(rpm().args(["-qp", "--qf", "%{DESCRIPTION}"]).arg(package).run().ok(), DESCRIPTION);
        assert!(rpm().arg("-qpR").arg(package).run().ok().contains("libc.so.6(GLIBC_2."));
        // This system's own libraries are not in rpm's database.
        rpm().args(["-U", "--nodeps"]).arg(package).run().ok();
        let differences = rpm().args(["-V", "--nodeps", "uni-probe-x"]).run().stdout;
        assert!(differences.lines().all(|line| line.ends_with(".vmoptions")), "{differences}");
    };
    assert_life_cycle(&sandbox, &root, "rpm", install, || drop(rpm().args(["-e", "uni-probe-x"]).run().ok()));
}

/// Unpacks the image with skopeo and umoci, and runs it as its configuration says.
fn assert_image_runs(sandbox: &Sandbox, options: &[&str], layers: usize) {
    let image = format!(
        "oci-archive:{}",
        sandbox
            .pack([sandbox.probe(), "--format", "oci", "--class-path", sandbox.hello()].iter().chain(options))
            .path
            .display()
    );
    let folder = tempfile::tempdir_in(sandbox.root()).unwrap().keep();
    let tool = |name: &str, args: &[&str]| sandbox.command(name).current_dir(&folder).args(args).run().ok();
    tool("skopeo", &["copy", &image, "oci:layout:app"]);
    tool("skopeo", &["inspect", &image.replacen("oci-", "docker-", 1)]);
    tool("umoci", &["unpack", "--image", "layout:app", "bundle"]);
    let config: serde_json::Value = serde_json::from_str(&tool("skopeo", &["inspect", "--config", &image])).unwrap();
    assert_eq!(config["rootfs"]["diff_ids"].as_array().unwrap().len(), layers);

    let (root, config) = (Root(folder.join("bundle/rootfs")), &config["config"]);
    let start = |args: &[&str]| {
        let mut command = root.command(
            &[&format!("--userspec={}", config["User"].as_str().unwrap())],
            config["Entrypoint"][0].as_str().unwrap(),
        );
        command.env_remove("RPACK_STARTUP_CACHE").envs(["LANG=C.UTF-8", "HOME=/home/nonroot"].map(|setting| {
            assert!(config["Env"].as_array().unwrap().contains(&setting.into()));
            setting.split_once('=').unwrap()
        }));
        Background::start(command.args(args))
    };
    assert_eq!(start(&["args", "é"]).finish().ok(), "<e9>\n");
    let mut server = start(&["wait"]);
    server.line();
    server.signal("TERM");
    assert_eq!(
        (server.finish().stdout.as_str(), sandbox.names_in(root.0.join("home/nonroot")).len()),
        ("ready\nhook\n", 0)
    );
}

#[test]
#[ignore = "needs root, skopeo, umoci and a registry: run scripts/test"]
fn an_image_runs_on_no_base_a_local_one_and_a_pulled_one() {
    let sandbox = Sandbox::new();
    assert_image_runs(&sandbox, &[], 4);

    let root = toolbox("root");
    for step in [
        &["init", "--layout", "base"][..],
        &["new", "--image", "base:1"],
        &["insert", "--image", "base:1", root.to_str().unwrap(), "/"],
    ] {
        sandbox.command("umoci").args(step).run().ok();
    }
    assert_image_runs(&sandbox, &["--base-image", "base:1"], 4);
    sandbox.try_pack(["probe.jar", "--format", "oci", "--base-image", "base:2"]).fails(1, "it has no such image");

    let address = format!("127.0.0.1:{}", free_port());
    let config = format!(
        "version: 0.1\nlog: {{level: error, accesslog: {{disabled: true}}}}\nstorage: {{filesystem: {{rootdirectory: store}}}}\nhttp: {{addr: '{address}'}}"
    );
    let _registry = Background::start(
        Command::new("docker-registry")
            .current_dir(sandbox.root())
            .arg("serve")
            .arg(sandbox.write("registry.yml", config)),
    );
    wait_until("the registry listens", || std::net::TcpStream::connect(&address).is_ok());
    let reference = format!("{address}/team/base:1");
    sandbox
        .command("skopeo")
        .args(["copy", "--format", "v2s2", "--dest-tls-verify=false", "oci:base:1", &format!("docker://{reference}")])
        .run()
        .ok();
    assert_image_runs(&sandbox, &["--base-image", &reference], 4);
    sandbox
        .try_pack(["probe.jar", "--format", "oci", "--base-image", &reference, "--offline"])
        .fails(1, "--offline forbids");
}
