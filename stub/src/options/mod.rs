//! Gathers the JVM options of a launch.

pub(crate) mod sources;
pub(crate) mod wildcard;

// Temporary, until the packager takes these from the contract crate.
pub use rpack_contract::options::{Word, split};
pub mod parser {
    pub use rpack_contract::options::parser::*;
    pub use rpack_contract::options::variables::JDK_OPTIONS as JDK_VARIABLE;

    pub fn parse(words: Vec<super::Word>, java: u32, is_vm: impl Fn(&str) -> bool) -> Result<Options, crate::Failure> {
        rpack_contract::options::parser::parse(words, java, is_vm).map_err(crate::Failure::new)
    }
}
