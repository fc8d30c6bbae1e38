//! Sorts command lines into kinds, each of which may load other classes.

use bstr::ByteSlice;
use rpack_contract::digest::Digest;

use crate::os::Argument;

/// Tells `--help` from `build FILE`, which load different classes, and not one file from another.
pub(crate) fn usage(args: &[Argument]) -> String {
    let mut digest = Digest::default();
    for (position, arg) in args.iter().enumerate().take(32) {
        let text = arg.text.as_encoded_bytes();
        let is_subcommand = position == 0 && text.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'-');
        if text.starts_with(b"-") || is_subcommand {
            digest.add(text.split_once_str("=").map_or(text, |(name, _)| name));
        } else if position < 2 {
            digest.add("");
        }
    }
    digest.short_hex()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usage_ignores_file_names() {
        let of = |line: &str| {
            usage(&line.split(' ').map(|text| Argument { text: text.into(), wildcard: false }).collect::<Vec<_>>())
        };
        assert_eq!(of("build a.txt --out=x"), of("build b.txt --out=y"));
        assert_ne!(of("build a.txt"), of("check a.txt"));
        assert_ne!(of("--help"), of("a.txt"));
    }
}
