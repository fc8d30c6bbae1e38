//! The command line. Exit status: 0 done, 1 failed, 2 bad usage.

mod cache;
mod init;
mod inspect;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use serde::Serialize;

use crate::error::{Usage, misuse};
use crate::request::Job;
use crate::request::options::Options;
use crate::{analysis, pack, ui};

const EXAMPLES: &str = "\
Examples:
  rpack app.jar                                  an app for this machine, in dist/
  rpack app.jar --gui --icon logo.png --target windows-x64 --target macos-arm64
  rpack app.jar --format single --train '--help' one file that is fast from its first start
  rpack inspect app.jar                          why each module is there
  rpack init && rpack                            keep the options in rpack.toml";

/// Turns a jar into a native app with its own trimmed Java runtime
#[derive(Parser)]
#[command(
    name = "rpack",
    bin_name = "rpack",
    version,
    args_conflicts_with_subcommands = true,
    args_override_self = true
)]
#[command(max_term_width = 120, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Show what would be packed, and why each module is there
    Inspect(Box<Options>),
    /// Write a starter rpack.toml
    Init {
        /// [default: the app that is found in this folder]
        jar: Option<PathBuf>,
    },
    /// Show or empty the cache folder
    #[command(subcommand)]
    Cache(cache::CacheCommand),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the entitlements that a JVM needs under macOS's hardened runtime
    Entitlements,
}

pub fn main() -> ExitCode {
    main_with_host_launcher(None)
}

/// Runs as [`main`] does, but apps for this machine's target get `host_launcher` in place of the embedded launcher.
/// The end-to-end tests pass a fresh build. `--launcher` still wins.
pub fn main_with_host_launcher(host_launcher: Option<&Path>) -> ExitCode {
    let printed =
        run(Cli::parse(), host_launcher).and_then(|text| match anstream::stdout().write_all(text.as_bytes()) {
            // The reader, such as `head`, has seen enough.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => Ok(result?),
        });
    let Err(error) = printed else { return ExitCode::SUCCESS };
    ui::error(&error);
    ExitCode::from(if error.chain().any(|cause| cause.is::<Usage>()) { 2 } else { 1 })
}

/// Returns what goes to stdout.
fn run(cli: Cli, host_launcher: Option<&Path>) -> Result<String> {
    let mut generated = Vec::new();
    match cli.command {
        None => {
            let mut job = Job::new(cli.options)?;
            for request in &mut job.requests {
                if request.target.is_host() && request.launcher_file.is_none() {
                    request.launcher_file = host_launcher.map(Path::to_owned);
                }
            }
            let report = pack::pack(&job)?;
            return if job.json || ui::shows(ui::Verbosity::Normal) {
                text_or_json(&report, job.json)
            } else {
                Ok(String::new())
            };
        }
        Some(Command::Inspect(options)) => return inspect(&Job::new(*options)?),
        Some(Command::Init { jar }) => return init::init(jar),
        Some(Command::Cache(command)) => return cache::run(command),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), "rpack", &mut generated)
        }
        Some(Command::Man) => clap_mangen::Man::new(Cli::command()).render(&mut generated)?,
        Some(Command::Entitlements) => generated.extend(rpack_templates::ENTITLEMENTS.bytes()),
    }
    Ok(String::from_utf8(generated)?)
}

fn inspect(job: &Job) -> Result<String> {
    if job.json && job.requests.len() > 1 {
        misuse!("`rpack inspect --json` describes one target"; "choose it with --target");
    }
    let describe = |analysis| text_or_json(&inspect::Inspection::of(analysis)?, job.json);
    Ok(analysis::analyse(job)?.iter().map(describe).collect::<Result<Vec<_>>>()?.join("\n"))
}

fn text_or_json(value: &(impl Display + Serialize), json: bool) -> Result<String> {
    Ok(if json { serde_json::to_string_pretty(value)? + "\n" } else { value.to_string() })
}
