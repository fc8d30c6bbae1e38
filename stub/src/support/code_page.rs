//! What Java derives from a Windows code page.
//!
//! The JVM on Windows takes its own paths and its options in the process's code page. An app in a
//! folder that the system's code page cannot spell runs in a twin of the launcher whose code page is
//! UTF-8. Java would then read and write text as UTF-8 too, so it is told to use the system's.

use std::io::{self, IsTerminal};

/// One of Windows's numbers for a character set, such as 1252.
#[derive(Clone, Copy)]
pub struct CodePage(pub u32);

impl CodePage {
    /// The name that Java gives this code page.
    pub fn charset(self) -> String {
        match self.0 {
            874 | 932 | 949 | 950 | 1361 => format!("MS{}", self.0),
            936 => "GBK".into(),
            54936 => "GB18030".into(),
            65001 => "UTF-8".into(),
            number => format!("Cp{number}"),
        }
    }
}

/// The names of the system properties that `java.exe` of this release would derive from the code page.
pub fn encoding_properties(java: u32) -> Vec<&'static str> {
    // From Java 18 on, the default charset is UTF-8 everywhere, and only the standard streams follow the code page.
    if java < 18 {
        return vec!["file.encoding"];
    }
    // A console has a code page of its own, which Java asks it for.
    let mut names = Vec::new();
    if !io::stdout().is_terminal() {
        names.push(if java == 18 { "sun.stdout.encoding" } else { "stdout.encoding" });
    }
    if !io::stderr().is_terminal() {
        names.push(if java == 18 { "sun.stderr.encoding" } else { "stderr.encoding" });
    }
    if java >= 25 && !io::stdin().is_terminal() {
        names.push("stdin.encoding");
    }
    names
}
