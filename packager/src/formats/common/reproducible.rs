//! Dates and UUIDs that follow from the inputs, where other tools would ask the clock or chance.

use std::time::Duration;

use time::OffsetDateTime;
use uuid::Uuid;

/// Turns seconds since 1970 into a date in UTC.
pub fn date_time(timestamp: u32) -> OffsetDateTime {
    OffsetDateTime::UNIX_EPOCH + Duration::from_secs(timestamp.into())
}

/// Returns a UUID that is always the same for the same parts.
pub fn uuid_of(parts: &[&str]) -> Uuid {
    let mut bytes = uuid::Bytes::default();
    blake3::Hasher::new().update(parts.join("\0").as_bytes()).finalize_xof().fill(&mut bytes);
    uuid::Builder::from_custom_bytes(bytes).into_uuid()
}
