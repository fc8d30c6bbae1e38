//! Large files: checked against their SHA-256, and resumed where a connection broke.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use ureq::http::StatusCode;

use super::retry::Retries;
use super::{Client, Headers, Refused, Request, Url, header};
use crate::sha256::Sha256Writer;
use crate::ui;

/// Fewer bytes than this are no progress: a server that only drips is as good as stalled.
const LEAST_PROGRESS: u64 = 1024;

struct Download<'a> {
    client: &'a Client,
    url: &'a Url,
    headers: &'a Headers<'a>,
    file: &'a mut File,
    size: u64,
    received: u64,
    bar: ProgressBar,
}

impl Client {
    /// Fills `file` with exactly the bytes that have this size and SHA-256.
    pub fn download(&self, url: &Url, headers: &Headers<'_>, size: u64, sha256: &str, file: &mut File) -> Result<()> {
        let bar = ui::progress("downloading", size);
        let mut download = Download { client: self, url, headers, file, size, received: 0, bar };
        download.start_over()?;
        let mut retries = Retries::new(url);
        let mut furthest = 0;
        loop {
            let Err(error) = download.receive_rest().and_then(|()| download.verify(sha256)) else { return Ok(()) };
            if download.received >= furthest + LEAST_PROGRESS {
                furthest = download.received;
                retries.note_progress();
            }
            retries.after(error)?;
        }
    }
}

impl Download<'_> {
    fn start_over(&mut self) -> io::Result<()> {
        self.received = 0;
        self.file.set_len(0)?;
        self.file.rewind()
    }

    fn receive_rest(&mut self) -> Result<()> {
        let range = format!("bytes={}-", self.received);
        let mut headers = self.headers.to_vec();
        if self.received > 0 {
            headers.push(("Range", &range));
        }
        let request = Request { url: self.url, headers: &headers, form: None, is_verified: true };
        let response = match self.client.send(&request) {
            Err(error) if Refused::status_of(&error) == Some(StatusCode::RANGE_NOT_SATISFIABLE) => {
                self.start_over()?;
                bail!("the server cannot resume the download");
            }
            response => response?,
        };
        let expected_range = format!("bytes {}-", self.received);
        if response.status() != StatusCode::PARTIAL_CONTENT {
            self.start_over()?;
        } else if !header(&response, "content-range").is_some_and(|range| range.starts_with(&expected_range)) {
            self.start_over()?;
            bail!("the server resumed the download at the wrong place");
        }
        let body = response.into_body().into_reader().take(self.size - self.received);
        self.copy(body).with_context(|| format!("the download ended after {} of {} bytes", self.received, self.size))
    }

    fn copy(&mut self, mut body: impl Read) -> Result<()> {
        let mut buffer = vec![0; 1 << 16];
        let (mut progress_time, mut progress_bytes) = (Instant::now(), self.received);
        while self.received < self.size {
            let count = body.read(&mut buffer)?;
            ensure!(count > 0, "the server sent no more");
            self.file.write_all(&buffer[..count])?;
            self.received += count as u64;
            self.bar.set_position(self.received);
            if self.received >= progress_bytes + LEAST_PROGRESS || self.received == self.size {
                (progress_time, progress_bytes) = (Instant::now(), self.received);
            }
            ensure!(progress_time.elapsed() < self.client.stall_limit, "the server has all but stalled");
        }
        Ok(())
    }

    fn verify(&mut self, sha256: &str) -> Result<()> {
        self.file.rewind()?;
        let mut hasher = Sha256Writer::new(io::sink());
        io::copy(self.file, &mut hasher)?;
        if !hasher.finish().1.eq_ignore_ascii_case(sha256) {
            self.start_over()?;
            bail!("the download is corrupt: its SHA-256 checksum is wrong");
        }
        Ok(self.file.rewind()?)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_server_that_stalls_or_drips_is_left_and_asked_for_the_rest() {
        let body: Vec<u8> = (0..9000).map(|index| (index % 251) as u8).collect();
        let (listener, served) = (TcpListener::bind("127.0.0.1:0").unwrap(), body.clone());
        let url = Url::parse(&format!("http://{}/file", listener.local_addr().unwrap())).unwrap();
        std::thread::spawn(move || {
            for (attempt, stream) in listener.incoming().enumerate() {
                let (mut stream, body) = (stream.unwrap(), served.clone());
                let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let range = lines.filter_map(|line| line.strip_prefix("range: bytes=")?.trim_matches('-').parse().ok());
                let start: usize = range.last().unwrap_or(0);
                assert!(start >= attempt * 2000);
                std::thread::spawn(move || -> io::Result<()> {
                    let head = format!("Content-Length: {}\r\nContent-Range: bytes {start}-8999/9000", 9000 - start);
                    write!(stream, "HTTP/1.1 206 X\r\n{head}\r\n\r\n")?;
                    let pause = Duration::from_millis([60_000, 50, 0][attempt.min(2)]);
                    stream.write_all(&body[start..start + 2000])?;
                    for byte in &body[start + 2000..] {
                        std::thread::sleep(pause);
                        stream.write_all(&[*byte])?;
                    }
                    Ok(())
                });
            }
        });

        let client = Client { uses_proxies: false, ..Client::with_stall_limit(Duration::from_secs(1)) };
        let (mut file, started) = (tempfile::tempfile().unwrap(), Instant::now());
        client.download(&url, &[], 9000, &crate::sha256::of_bytes(&body), &mut file).unwrap();
        assert!(started.elapsed() < Duration::from_secs(30));
    }
}
