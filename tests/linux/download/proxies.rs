//! rpack reads the proxy variables as curl does.

use crate::support::http::{HttpServer, Reply, free_port};
use crate::support::{RPACK, Runnable, Sandbox};

/// Within the test, these names are this machine's.
const HOSTS: &str = "127.0.0.1 localhost corp.test jdk.corp.test notcorp.test files.test\n";

/// Each case has the mirror's scheme and host, and the variables. `A` and `B` stand for two proxies.
const CASES: [(&str, &str); 17] = [
    ("https://corp.test", "ALL_PROXY=A HTTPS_PROXY=B"),
    ("https://corp.test", "HTTPS_PROXY=A https_proxy=B"),
    ("https://corp.test", "https_proxy= HTTPS_PROXY=A all_proxy=B"),
    ("https://corp.test", "ALL_PROXY=A all_proxy=B"),
    ("https://corp.test", "http_proxy=A"),
    ("http://corp.test", "HTTPS_PROXY=A"),
    ("http://corp.test", "ALL_PROXY=A http_proxy=B"),
    ("http://corp.test", "ALL_PROXY=A HTTP_PROXY=B"),
    ("http://corp.test", "http_proxy=A NO_PROXY=*"),
    ("http://corp.test", "http_proxy=A NO_PROXY=* no_proxy=other.test"),
    ("http://corp.test", "http_proxy=A NO_PROXY=.corp.test"),
    ("http://jdk.corp.test", "http_proxy=A NO_PROXY=other.test,CORP.test"),
    ("http://notcorp.test", "http_proxy=A NO_PROXY=corp.test"),
    ("http://corp.test", "http_proxy=A NO_PROXY=files.test"),
    ("http://127.0.0.1", "http_proxy=A NO_PROXY=127.0.0.0/8"),
    ("http://127.0.0.1", "http_proxy=A NO_PROXY=127.0.0.2/31"),
    ("http://127.0.0.1", "http_proxy=A NO_PROXY=0.0.1,localhost"),
];

#[derive(Debug, PartialEq)]
struct Seen {
    first_request: bool,
    redirected_request: bool,
}

/// Returns what the server has seen since the last call.
fn seen_by(server: &HttpServer) -> Seen {
    let requests = server.take_requests();
    Seen {
        first_request: requests.iter().any(|request| request.path() != "/end"),
        redirected_request: requests.iter().any(|request| request.path() == "/end"),
    }
}

#[test]
#[ignore = "needs root and curl: run scripts/test"]
fn each_address_of_a_redirect_goes_the_way_that_curl_takes() {
    let sandbox = Sandbox::new();
    let jar = sandbox.hello();
    sandbox.write("hosts", HOSTS);
    let files = HttpServer::start(|_, _| Reply::with(404, ""));
    let redirecting = || {
        let elsewhere = format!("{}/end", files.url.replace("127.0.0.1", "files.test"));
        HttpServer::start(move |_, request| match request.path() {
            path if path.starts_with("/v3/") => Reply::redirect(&elsewhere),
            _ => Reply::with(404, ""),
        })
    };
    let mirror = redirecting();
    let proxy_a = redirecting();
    let proxy_b = redirecting();

    for (start, variables) in CASES {
        // Nothing here speaks TLS, so only a proxy sees such a request.
        let port = if start.starts_with("https") { free_port() } else { mirror.port() };
        let url = format!("{start}:{port}");

        let route_of = |program: &str, args: &[&str]| {
            let mut command = sandbox.command("unshare");
            command.args(["--mount", "sh", "-c", "mount --bind hosts /etc/hosts && exec \"$@\"", "sh", program]);
            for (name, value) in variables.split(' ').filter_map(|setting| setting.split_once('=')) {
                let value = match value {
                    "A" => &proxy_a.url,
                    "B" => &proxy_b.url,
                    _ => value,
                };
                command.env(name, value);
            }
            command.args(args).run();
            [&mirror, &files, &proxy_a, &proxy_b].map(seen_by)
        };
        let expected = route_of("curl", &["--location", &format!("{url}/v3/start")]);
        assert!(start.starts_with("https") || expected.iter().any(|seen| seen.redirected_request));
        let args = ["inspect", jar, "--jdk", "99", "--jdk-mirror", &url];
        assert_eq!(route_of(RPACK, &args), expected, "{start} with {variables}");
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_named_and_its_password_is_not() {
    let mirror = HttpServer::start(|_, _| Reply::with(404, ""));
    let closed = format!("me:secret@127.0.0.1:{}", free_port());
    for (proxy, message) in [
        (format!("http://{closed}"), "through the proxy in all_proxy"),
        (format!("socks5h://{closed}"), "through the proxy in all_proxy"),
        (format!("gopher://{closed}"), "all_proxy does not hold the address of a proxy"),
    ] {
        let run = super::fetch(&mirror.url, "99", &[("all_proxy", &proxy)]);
        run.fails(1, message);
        assert!(!run.stderr.contains("secret") && mirror.take_requests().is_empty(), "{run:#?}");
    }
}
