//! A vulnerability scanner can read the bill of materials.

use serde_json::Value;

use crate::support::{Jdk, Runnable, Sandbox, args, toolbox};

#[test]
#[ignore = "needs syft: run scripts/test"]
fn a_scanner_finds_the_runtime_under_its_name_in_the_vulnerability_database() {
    for feature in [8, 17] {
        let sandbox = Sandbox::new();
        let java = sandbox.pack(args![sandbox.hello(), "--sbom", "--jdk", Jdk::linux(feature).dir]).java;
        let bill = sandbox.names_in("dist").into_iter().find(|name| name.ends_with(".cdx.json")).unwrap();
        // Grype reads a bill with Syft's code.
        let mut syft = sandbox.command(toolbox("conda/syft/bin/syft"));
        syft.env("SYFT_CHECK_FOR_APP_UPDATE", "false").args(["convert", &format!("dist/{bill}"), "-o", "syft-json"]);
        let read: Value = serde_json::from_str(&syft.run().ok()).unwrap();
        let packages = read["artifacts"].as_array().unwrap();
        let runtimes: Vec<&Value> = packages.iter().filter(|package| package["name"] == "openjdk").collect();
        let [runtime] = runtimes[..] else { panic!("the runtime is not listed once: {runtimes:#?}") };

        let version = match java.strip_prefix("1.8.0_") {
            Some(update) => format!("1.8.0:update{update}"),
            None => format!("{java}:*"),
        };
        assert_eq!(runtime["cpes"][0]["cpe"], format!("cpe:2.3:a:oracle:openjdk:{version}:*:*:*:*:*:*"));
        assert_eq!(runtime["type"], "binary");
    }
}
