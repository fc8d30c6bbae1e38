//! The JDK escapes each UTF-16 unit of a path by itself, so a character beyond U+FFFF becomes two
//! sequences that are not UTF-8.

/// Escapes each such character as its four bytes of UTF-8.
pub fn join_surrogates(url: &str) -> String {
    const ESCAPED_UNIT: usize = "%ed%a0%80".len();
    let surrogate = |text: &str| {
        let text = text.get(..ESCAPED_UNIT)?.strip_prefix("%ed%")?;
        let [high, low] =
            [text.get(..2)?, text.get(3..)?].map(|byte| u16::from_str_radix(byte, 16).unwrap_or(0) & 0x3f);
        Some(0xd000 | high << 6 | low)
    };
    let pair = |text: &str| {
        let units = [surrogate(text)?, surrogate(text.get(ESCAPED_UNIT..)?)?];
        char::decode_utf16(units).next()?.ok().filter(|letter| letter.len_utf16() == 2)
    };
    let (mut joined, mut rest) = (String::new(), url);
    while let Some(first) = rest.chars().next() {
        match pair(rest) {
            Some(letter) => {
                joined.extend(letter.to_string().bytes().map(|byte| format!("%{byte:02x}")));
                rest = &rest[2 * ESCAPED_UNIT..];
            }
            None => {
                joined.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_pairs_of_surrogates_change() {
        let hangul = "%ed%95%9c%ed%95%9c";
        assert_eq!(
            super::join_surrogates(&format!("/a%20{hangul}%ed%a0%bd%ed%b8%80/")),
            format!("/a%20{hangul}%f0%9f%98%80/")
        );
    }
}
