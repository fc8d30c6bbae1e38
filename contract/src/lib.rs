//! What the packager and the launcher agree on.
