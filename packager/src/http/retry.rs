//! When a failed request is made again.

use std::time::{Duration, SystemTime};

use anyhow::{Error, Result};
use ureq::http::StatusCode;

use super::{Forbidden, Refused, Url};
use crate::error::Hinted;
use crate::ui;

/// How many attempts in a row may fail without getting any further.
const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(300);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// An answer that may be different soon.
#[derive(Debug, thiserror::Error)]
#[error("the server answered {status}")]
pub struct Busy {
    status: StatusCode,
    retry_after: Option<Duration>,
}

impl Busy {
    pub fn of(status: StatusCode, retry_after: Option<&str>) -> Option<Self> {
        let may_pass = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&status);
        if !may_pass && !status.is_server_error() {
            return None;
        }
        Some(Self { status, retry_after: retry_after.and_then(parse_retry_after) })
    }
}

/// The header has a number of seconds, or a date.
fn parse_retry_after(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok()
}

pub struct Retries<'a> {
    url: &'a Url,
    failures: u32,
}

impl<'a> Retries<'a> {
    pub fn new(url: &'a Url) -> Self {
        Self { url, failures: 0 }
    }

    /// The last attempt got further than any before it, so it does not count.
    pub fn note_progress(&mut self) {
        self.failures = 0;
    }

    /// Waits for the next attempt, or gives the error back if there is to be none.
    pub fn after(&mut self, error: Error) -> Result<()> {
        let url = self.url;
        if error.is::<Refused>() {
            return Err(error);
        }
        self.failures += 1;
        if self.failures == ATTEMPTS || error.is::<Forbidden>() || error.is::<Hinted>() {
            return Err(error.context(format!("cannot get {url}")));
        }
        let mut pause = FIRST_PAUSE * self.failures;
        if let Some(asked) = error.downcast_ref::<Busy>().and_then(|busy| busy.retry_after) {
            let seconds = asked.as_secs_f64().ceil();
            if asked > LONGEST_PAUSE {
                return Err(error.context(format!("cannot get {url} for the next {seconds} s")));
            }
            ui::note(format_args!("{} is busy; trying again in {seconds} s, as it asks", url.host));
            pause = pause.max(asked);
        }
        ui::step(format_args!("an attempt at {url} failed: {error:#}"));
        std::thread::sleep(pause);
        Ok(())
    }
}
