//! Container images, with the tools that their users have.

mod bases;
mod logins;
mod sbom;

use std::process::Command;

use crate::support::servers::{Background, Root, free_port};
use crate::support::{Runnable, Sandbox, toolbox, wait_until};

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

/// Returns its address too. `auth` is that section of its configuration. A sandbox's registries share their images.
fn start_registry(sandbox: &Sandbox, auth: &str) -> (Background, String) {
    let address = format!("127.0.0.1:{}", free_port());
    let config = format!(
        "version: 0.1\nlog: {{level: error, accesslog: {{disabled: true}}}}\n\
         storage: {{filesystem: {{rootdirectory: store}}}}\nhttp: {{addr: '{address}'}}\n{auth}"
    );
    let config = sandbox.write("registry.yml", config);
    let registry =
        Background::start(Command::new("docker-registry").current_dir(sandbox.root()).arg("serve").arg(config));
    wait_until("the registry listens", || std::net::TcpStream::connect(&address).is_ok());
    (registry, address)
}

#[test]
#[ignore = "needs root, skopeo, umoci and a registry: run scripts/test"]
fn an_image_runs_on_no_base_a_local_one_and_a_pulled_one() {
    let sandbox = Sandbox::with_committed_launcher();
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

    let (_registry, address) = start_registry(&sandbox, "");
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
