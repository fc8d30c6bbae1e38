//! What a slot remembers between launches, and what follows from it: when to record, and when to build.

use rpack_contract::record::Record;

use super::clock::{self, DAY};

/// This many kinds of command line are each recorded at first sight.
const MOST_COMMAND_KINDS: usize = 16;
/// The same arguments may do other work on another day, so these launches are recorded too.
const EARLY_RECORDED_LAUNCHES: [u64; 3] = [8, 32, 128];
/// After those, one launch in this many is recorded.
pub const LAUNCHES_PER_RECORDING: u64 = 512;
/// An archive is made again once the class list has grown by more than this share of its lines.
const GROWTH_PERCENT: usize = 2;
/// The wait after a first failure, in seconds. It grows by [`RETRY_FACTOR`] with each further one, up to a day.
const FIRST_RETRY_WAIT: u64 = 60;
const RETRY_FACTOR: u64 = 4;

/// Only a builder that holds the slot's lock writes this.
#[derive(Default)]
pub struct State {
    /// The path of the launcher's settings file. When that is gone, so is the app.
    pub owner: String,
    /// The fingerprint of the files that the class list and the archive belong to.
    pub fingerprint: String,
    /// The archive's file is named after this.
    pub archive_digest: Option<String>,
    /// How many lines the class list had when the archive was made.
    pub archived_lines: usize,
    /// The kinds of command line that have been recorded.
    pub command_kinds: Vec<String>,
    /// How many builds in a row have failed or were killed.
    pub failures: u32,
    /// Nothing is recorded or built before this time.
    pub retry_at: u64,
}

impl State {
    /// A text that is damaged gives the state of a new slot.
    pub fn parse(text: &str) -> Self {
        let record = Record::parse(text).unwrap_or_default();
        Self {
            owner: record.optional("owner").unwrap_or_default(),
            fingerprint: record.optional("inputs").unwrap_or_default(),
            archive_digest: record.optional("archive"),
            archived_lines: record.optional("archived-lines").unwrap_or(0),
            command_kinds: record.all("usage"),
            failures: record.optional("failures").unwrap_or(0),
            retry_at: record.optional("retry-at").unwrap_or(0),
        }
    }

    pub fn to_text(&self) -> String {
        let mut record = Record::default();
        record
            .put("owner", &self.owner)
            .put("inputs", &self.fingerprint)
            .put_all("archive", &self.archive_digest)
            .put("archived-lines", self.archived_lines)
            .put_all("usage", &self.command_kinds)
            .put("failures", self.failures)
            .put("retry-at", self.retry_at);
        record.to_string()
    }

    /// `launches` counts this launch too.
    pub fn wants_recording(&self, has_archive: bool, command_kind: &str, launches: u64) -> bool {
        if self.waits_for_retry() {
            return false;
        }
        let is_due = EARLY_RECORDED_LAUNCHES.contains(&launches) || launches.is_multiple_of(LAUNCHES_PER_RECORDING);
        !has_archive || self.would_add(command_kind) || is_due
    }

    pub fn add_command_kind(&mut self, command_kind: &str) {
        if self.would_add(command_kind) {
            self.command_kinds.push(command_kind.to_owned());
        }
    }

    fn would_add(&self, command_kind: &str) -> bool {
        self.command_kinds.len() < MOST_COMMAND_KINDS && !self.command_kinds.iter().any(|known| known == command_kind)
    }

    /// Whether a class list of so many lines deserves a new archive.
    pub fn is_outgrown_by(&self, lines: usize) -> bool {
        lines > self.archived_lines + self.archived_lines * GROWTH_PERCENT / 100
    }

    pub fn waits_for_retry(&self) -> bool {
        self.retry_at > clock::now()
    }

    /// When to try again, if the build that was counted last turns out to fail.
    pub fn next_retry_time(&self) -> u64 {
        clock::now() + retry_wait(self.failures)
    }

    pub fn note_new_archive(&mut self, digest: String, lines: usize) {
        self.archive_digest = Some(digest);
        self.archived_lines = lines;
        self.failures = 0;
        self.retry_at = 0;
    }
}

fn retry_wait(failures: u32) -> u64 {
    let factor = RETRY_FACTOR.saturating_pow(failures.saturating_sub(1));
    FIRST_RETRY_WAIT.saturating_mul(factor).min(DAY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_grows_from_a_minute_to_a_day() {
        assert_eq!([1, 2, 6, 7, u32::MAX].map(retry_wait), [60, 240, 61_440, DAY, DAY]);
    }
}
