//! The kinds of secret by which a user logs in to a registry.

/// It has no `Debug` and no `Display`, so that no message can show a part of one.
#[derive(PartialEq)]
pub enum Secret {
    /// The bytes are `user:password`.
    Password(Vec<u8>),
    /// This is an OAuth refresh token, for the registry's token server.
    IdentityToken(String),
    /// This is a token for the registry itself.
    RegistryToken(String),
}

impl Secret {
    pub fn password(user: &str, password: &str) -> Self {
        Self::Password(format!("{user}:{password}").into_bytes())
    }
}
