//! An HTTPS server on loopback.

use super::background::Background;
use super::jar::Jar;
use super::jdks::Jdk;
use super::run::Runnable;
use super::sandbox::Sandbox;

/// It has an elliptic-curve key, and its certificate is the sandbox's `server.pem`.
pub struct TlsServer {
    _process: Background,
    pub url: String,
}

impl TlsServer {
    pub fn start(sandbox: &Sandbox) -> Self {
        let new_key = "-genkeypair -keyalg EC -groupname secp256r1 -sigalg SHA256withECDSA -dname CN=localhost \
            -ext san=ip:127.0.0.1";
        for options in [new_key, "-exportcert -rfc -file server.pem"] {
            let mut keytool = sandbox.jdk_tool(Jdk::newest(), "keytool");
            keytool.args(options.split(' ')).args(["-keystore", "server.p12", "-storepass", "secret"]).run().ok();
        }
        let jar = Jar::with_main("TlsServer").save(sandbox.path("server.jar"));
        let mut process = Background::start(sandbox.command(Jdk::newest().tool("java")).arg("-jar").arg(jar));
        Self { url: format!("https://127.0.0.1:{}/", process.line()), _process: process }
    }
}
