//! A runtime that travels: the JDK that it comes from, its files, its trust store and its libraries.

mod choice;
mod copy;
mod private;
mod vendors;

use crate::support::servers::{Root, TlsServer};
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in};

#[test]
fn only_public_roots_and_added_ones_are_trusted() {
    let sandbox = Sandbox::new();
    let server = TlsServer::start(&sandbox);
    let jar = Jar::with_main("Fetch").fixture("Trusted").save(sandbox.path("fetch.jar"));
    for jdk in Jdk::since(8) {
        // A JDK that trusts the server, as a company's own does.
        let private = sandbox.pack(args![jar, "--jdk", jdk.home, "--ca-cert", "server.pem", "-o", "private"]);
        assert_eq!(sandbox.command(&private.launcher).arg(&server.url).run().ok(), "secure\n");

        let packed = sandbox.pack(args![jar, "--jdk", private.path.join("jre"), "--add-launcher", "trusted=Trusted"]);
        sandbox.command(&packed.launcher).arg(&server.url).run().fails(1, "unable to find valid certification path");
        let roots = sandbox.command(packed.path.join("trusted")).run().ok();
        assert!(
            roots.lines().count() > 100 && roots.contains("ISRG Root X1") && !roots.contains("localhost"),
            "{roots}"
        );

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
    let (root, server) = (Root::copy_into(&sandbox), TlsServer::start(&sandbox));
    assert!(
        !files_in(&root.0.join("usr/lib")).iter().any(|file| file.contains("harfbuzz") || file.contains("libjpeg"))
    );
    let jar = Jar::with_main("Draw").fixture("Fetch").save(sandbox.path("draw.jar"));
    let mut carried = 0;
    for home in Jdk::since(8).map(|jdk| &jdk.home) {
        let run = sandbox.try_pack(args![
            jar,
            "--jdk",
            home,
            "--ca-cert",
            "server.pem",
            "--add-launcher",
            "fetch=Fetch",
            "-o",
            root.0.join("opt")
        ]);
        assert!(!run.stderr.contains("warning") && run.ok().contains("needs glibc 2."));
        assert_eq!(root.command(&[], "/opt/draw/draw").run().ok(), "drawn\n", "{}", home.display());
        assert_eq!(root.command(&[], "/opt/draw/fetch").arg(&server.url).run().ok(), "secure\n");
        let files = files_in(&root.0.join("opt/draw/jre"));
        for library in files.iter().filter_map(|file| file.strip_prefix("lib/jre")) {
            let licence = format!("legal/lib{}/", library.split(".so").next().unwrap());
            assert!(files.iter().any(|file| file.starts_with(&licence)), "{licence}");
            carried += 1;
        }
    }
    assert!(carried > 0, "no JDK took a library from its system");
}
