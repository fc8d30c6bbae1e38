//! Takes off the `\\?\` with which Windows reports a file's real path, since Java before 21 refuses it.

/// Spells the path like `C:\app` or `\\server\share\app`. Returns `None` if it has no such form.
pub fn plain(path: &str) -> Option<String> {
    let Some(verbatim) = path.strip_prefix(r"\\?\") else { return Some(path.to_owned()) };
    if let Some(on_share) = verbatim.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{on_share}"));
    }
    let has_drive_letter = verbatim.as_bytes().get(1) == Some(&b':');
    if has_drive_letter { Some(verbatim.to_owned()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn shares_and_long_paths_lose_their_prefix() {
        assert_eq!(plain(r"\\?\UNC\server\share\app").unwrap(), r"\\server\share\app");
        assert_eq!(plain(r"\\server\share").unwrap(), r"\\server\share");
        let long = format!(r"C:\{}app", r"folder\".repeat(50));
        assert_eq!(plain(&format!(r"\\?\{long}")).unwrap(), long);
        assert_eq!(plain(r"\\?\Volume{1}\app"), None);
    }
}
