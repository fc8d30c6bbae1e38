//! The name of an image in a registry, such as `quay.io/team/base:1`, with Docker's defaults.

pub const DOCKER_HUB: &str = "registry-1.docker.io";
const DOCKER_HUB_ALIASES: [&str; 2] = ["docker.io", "index.docker.io"];

#[derive(Debug, PartialEq)]
pub struct Reference {
    /// It may have a port.
    pub host: String,
    pub repository: String,
    /// It is the digest if the name has both.
    pub tag_or_digest: String,
}

impl Reference {
    pub fn parse(text: &str) -> Self {
        let (tagged_name, digest) = match text.split_once('@') {
            Some((tagged_name, digest)) => (tagged_name, Some(digest)),
            None => (text, None),
        };
        // A colon before a slash is that of a port.
        let (name, tag) = match tagged_name.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, tag),
            _ => (tagged_name, "latest"),
        };
        let (host, path) = match name.split_once('/') {
            Some((first, rest)) if first.contains(['.', ':']) || first == "localhost" => (first, rest),
            _ => (DOCKER_HUB, name),
        };
        let host = canonical_host(host);
        let is_official_image = host == DOCKER_HUB && !path.contains('/');
        let repository = if is_official_image { format!("library/{path}") } else { path.to_owned() };
        Self { host, repository, tag_or_digest: digest.unwrap_or(tag).to_owned() }
    }
}

/// Returns one spelling for all names of a registry's host.
pub fn canonical_host(host: &str) -> String {
    let host = host.to_ascii_lowercase();
    if DOCKER_HUB_ALIASES.contains(&host.as_str()) { DOCKER_HUB.to_owned() } else { host }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(host: &str, repository: &str, tag_or_digest: &str) -> Reference {
        Reference { host: host.into(), repository: repository.into(), tag_or_digest: tag_or_digest.into() }
    }

    #[test]
    fn references_get_dockers_defaults() {
        let parse = Reference::parse;
        assert_eq!(parse("debian"), reference(DOCKER_HUB, "library/debian", "latest"));
        assert_eq!(parse("team/base:1"), reference(DOCKER_HUB, "team/base", "1"));
        assert_eq!(parse("localhost:5000/base:1@sha256:ab"), reference("localhost:5000", "base", "sha256:ab"));
        assert_eq!(parse("index.docker.io/debian"), reference(DOCKER_HUB, "library/debian", "latest"));
    }
}
