//! Sorts command lines into kinds, each of which may load other classes.

use rpack_contract::digest::Digest;

use crate::os::Argument;

const MOST_ARGUMENTS: usize = 32;
/// Among this many first arguments, it counts that there is a value such as a file name, though not which.
const LEADING_ARGUMENTS: usize = 2;

/// The result tells `--help` from `build FILE`, but not one file from another.
pub fn of(args: &[Argument]) -> String {
    let mut digest = Digest::default();
    for (position, arg) in args.iter().enumerate().take(MOST_ARGUMENTS) {
        let text = arg.text.as_encoded_bytes();
        let is_subcommand = position == 0 && text.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'-');
        if text.starts_with(b"-") || is_subcommand {
            let name_without_value = text.split(|&byte| byte == b'=').next().unwrap_or_default();
            digest.add(name_without_value);
        } else if position < LEADING_ARGUMENTS {
            digest.add("");
        }
    }
    digest.short_hex()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(line: &str) -> String {
        of(&line.split(' ').map(|text| Argument::literal(text.into())).collect::<Vec<_>>())
    }

    #[test]
    fn file_names_make_no_difference() {
        assert_eq!(kind("build a.txt --out=x"), kind("build b.txt --out=y"));
        assert_ne!(kind("build a.txt"), kind("check a.txt"));
        assert_ne!(kind("--help"), kind("a.txt"));
    }
}
