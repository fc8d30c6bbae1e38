//! A small HTTP server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub struct HttpServer {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    /// Send only this much of the body, and hang up.
    pub cut_at: Option<usize>,
}

impl Reply {
    pub fn with(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), cut_at: None }
    }
}

impl HttpServer {
    /// `answer` gets the server's URL and the request's path. As a proxy, it answers for any host itself.
    pub fn start(answer: impl Fn(&str, &str) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (url, requests) = (server.url.clone(), server.requests.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let first =
                    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().first().cloned().unwrap_or_default();
                let target = first.split(' ').nth(1).unwrap_or_default();
                let path =
                    target.strip_prefix("http://").and_then(|rest| Some(&rest[rest.find('/')?..])).unwrap_or(target);
                requests.lock().unwrap().push(path.to_owned());
                let reply = answer(&url, path);
                let _ = write!(
                    stream,
                    "HTTP/1.1 {} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                    reply.status,
                    reply.body.len()
                );
                let _ = stream.write_all(&reply.body[..reply.cut_at.unwrap_or(reply.body.len())]);
            }
        });
        server
    }

    pub fn count(&self, part: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|path| path.contains(part)).count()
    }
}
