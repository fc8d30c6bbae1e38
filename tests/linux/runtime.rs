//! A runtime works on other machines. These tests cover its JDK, its files, its trust store and its libraries.

mod choice;
mod copy;
mod private;
mod vendors;

use crate::support::root::Root;
use crate::support::tls::TlsServer;
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in};

#[test]
fn only_public_roots_and_added_ones_are_trusted() {
    let sandbox = Sandbox::new();
    let server = TlsServer::start(&sandbox);
    let jar = Jar::with_main("Fetch").fixture("Trusted").save(sandbox.path("fetch.jar"));
    for jdk in Jdk::since(8) {
        // This runtime stands for a JDK that trusts the server, as a company's own does.
        let private = sandbox.pack(args![jar, "--jdk", jdk.dir, "--ca-cert", "server.pem", "-o", "private"]);
        assert_eq!(sandbox.run(&private.launcher, [&server.url]), "secure\n");

        let packed = sandbox.pack(args![jar, "--jdk", private.runtime(), "--add-launcher", "trusted=Trusted"]);
        sandbox.command(&packed.launcher).arg(&server.url).run().fails(1, "unable to find valid certification path");
        let roots = sandbox.command(packed.path.join("trusted")).run().ok();
        assert!(roots.lines().count() > 100, "{roots}");
        assert!(roots.contains("ISRG Root X1"), "{roots}");
        assert!(!roots.contains("localhost"), "{roots}");

        let own_store =
            format!("-Djavax.net.ssl.trustStore={}", private.path.join("jre/lib/security/cacerts").display());
        assert_eq!(
            sandbox.command(&packed.launcher).env("FETCH_OPTS", own_store).arg(&server.url).run().ok(),
            "secure\n"
        );
    }
}

#[test]
#[ignore = "needs root and a debootstrap system: run scripts/test"]
fn apps_draw_and_fetch_on_a_system_with_no_java() {
    let sandbox = Sandbox::with_committed_launcher();
    let root = Root::copy_into(&sandbox);
    let server = TlsServer::start(&sandbox);
    assert!(
        !files_in(&root.dir.join("usr/lib")).iter().any(|file| file.contains("harfbuzz") || file.contains("libjpeg"))
    );
    let jar = Jar::with_main("Draw").fixture("Fetch").save(sandbox.path("draw.jar"));
    let mut carried = 0;
    for jdk in Jdk::since(8) {
        let options = ["--ca-cert", "server.pem", "--add-launcher", "fetch=Fetch"];
        let run = sandbox.try_pack(args![jar, "--jdk", jdk.dir, options, "-o", root.dir.join("opt")]);
        assert!(!run.stderr.contains("warning"));
        assert!(run.ok().contains("needs glibc 2."));
        assert_eq!(root.command("/opt/draw/draw").run().ok(), "drawn\n");
        assert_eq!(root.command("/opt/draw/fetch").arg(&server.url).run().ok(), "secure\n");
        let files = files_in(&root.dir.join("opt/draw/jre"));
        for library in files.iter().filter_map(|file| file.strip_prefix("lib/jre")) {
            let licence = format!("legal/lib{}/", library.split(".so").next().unwrap());
            assert!(files.iter().any(|file| file.starts_with(&licence)), "{licence}");
            carried += 1;
        }
    }
    assert!(carried > 0, "no JDK took a library from its system");
}
