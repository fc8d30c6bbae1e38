//! Container images work with the tools that their users have.

mod bases;
mod layout;
mod logins;
mod registry;
mod sbom;

use self::registry::Registry;
use crate::support::background::Background;
use crate::support::root::Root;
use crate::support::{Runnable, Sandbox, args, toolbox};

/// Packs an image, unpacks it with skopeo and umoci, and runs it as its configuration says.
fn assert_image_runs(sandbox: &Sandbox, options: &[&str]) {
    let packed = sandbox.pack(args![sandbox.probe(), "--format", "oci", "--class-path", sandbox.hello(), options]);
    let image = format!("oci-archive:{}", packed.path.display());
    let folder = sandbox.new_folder();
    let tool = |name: &str, args: &[&str]| sandbox.command(name).current_dir(&folder).args(args).run().ok();
    tool("skopeo", &["copy", &image, "oci:layout:app"]);
    tool("skopeo", &["inspect", &format!("docker-archive:{}", packed.path.display())]);
    tool("umoci", &["unpack", "--image", "layout:app", "bundle"]);
    let image_config: serde_json::Value =
        serde_json::from_str(&tool("skopeo", &["inspect", "--config", &image])).unwrap();
    assert_eq!(image_config["rootfs"]["diff_ids"].as_array().unwrap().len(), 4);

    let root = Root { dir: folder.join("bundle/rootfs") };
    let config = &image_config["config"];
    let start = |args: &[&str]| {
        let mut command = root.command_as(config["User"].as_str().unwrap(), config["Entrypoint"][0].as_str().unwrap());
        command.env_remove("RPACK_STARTUP_CACHE");
        for (name, value) in [("LANG", "C.UTF-8"), ("HOME", "/home/nonroot")] {
            assert!(config["Env"].as_array().unwrap().contains(&format!("{name}={value}").into()));
            command.env(name, value);
        }
        Background::start(command.args(args))
    };
    assert_eq!(start(&["args", "é"]).finish().ok(), "<e9>\n");
    let mut server = start(&["wait"]);
    server.line();
    server.signal("TERM");
    assert_eq!(server.finish().stdout, "ready\nhook\n");
    assert!(sandbox.names_in(root.dir.join("home/nonroot")).is_empty());
}

#[test]
#[ignore = "needs root, skopeo, umoci and a registry: run scripts/test"]
fn an_image_runs_on_no_base_a_local_one_and_a_pulled_one() {
    let sandbox = Sandbox::with_committed_launcher();
    assert_image_runs(&sandbox, &[]);

    sandbox.run("umoci", ["init", "--layout", "base"]);
    sandbox.run("umoci", ["new", "--image", "base:1"]);
    sandbox.run("umoci", args!["insert", "--image", "base:1", toolbox("root"), "/"]);
    assert_image_runs(&sandbox, &["--base-image", "base:1"]);
    sandbox.try_pack(["probe.jar", "--format", "oci", "--base-image", "base:2"]).fails(1, "it has no such image");

    let registry = Registry::start(&sandbox, "");
    let reference = format!("{}/team/base:1", registry.address);
    sandbox.run(
        "skopeo",
        ["copy", "--format", "v2s2", "--dest-tls-verify=false", "oci:base:1", &format!("docker://{reference}")],
    );
    assert_image_runs(&sandbox, &["--base-image", &reference]);
    sandbox
        .try_pack(["probe.jar", "--format", "oci", "--base-image", &reference, "--offline"])
        .fails(1, "--offline forbids");
}
