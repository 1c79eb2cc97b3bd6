//! Shell completions and the man page, both from the definition of the commands.

use std::process::ExitCode;

use clap::{Arg, Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::settings::Settings;
use crate::cli::{flags, output, survey};
use crate::odds::Objective;
use crate::verdict::Method;
use rules::{Loss, SpawnCells, text};
use runtime::error::{Error, Result};

const SHELL: &str = "SHELL";

pub fn completions_command() -> Command {
    let shell = flags::positional(SHELL, "bash, zsh, fish, elvish or powershell").required(true);
    Command::new("completions").about("Print completions for a shell").arg(shell)
}

pub fn completions(settings: &Settings) -> Result<ExitCode> {
    let shells = Shell::value_variants();
    let names = Vec::from_iter(shells.iter().map(Shell::to_string));
    let shell = settings
        .get(SHELL, |typed| text::choose(typed, &Vec::from_iter(names.iter().map(String::as_str))))?;
    let mut script = Vec::new();
    clap_complete::generate(
        shells[shell.expect("it is required")],
        &mut with_choices(crate::cli::command()),
        "solve2048",
        &mut script,
    );
    output::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

/// Lists the words that a flag takes. The commands themselves read any spelling of them.
fn with_choices(command: Command) -> Command {
    let offer = |arg: Arg| {
        let words: &[&str] = match arg.get_id().as_str() {
            "spawn-cells" => &SpawnCells::WORDS,
            "loss" => &Loss::WORDS,
            "method" => &Method::WORDS,
            "objective" => &Objective::WORDS,
            "question" => &survey::Kind::WORDS,
            _ => return arg,
        };
        arg.value_parser(words.to_vec())
    };
    command.mut_args(offer).mut_subcommands(with_choices)
}

pub fn man_command() -> Command {
    Command::new("man").about("Print the man page")
}

/// One page, with a section for each command.
pub fn man(_: &Settings) -> Result<ExitCode> {
    let mut root = crate::cli::command().disable_help_subcommand(true);
    root.build();
    let render = || {
        let (mut page, whole) = (Vec::new(), Man::new(root.clone()));
        whole.render_title(&mut page)?;
        whole.render_name_section(&mut page)?;
        whole.render_synopsis_section(&mut page)?;
        whole.render_extra_section(&mut page)?;
        let mut page = String::from_utf8_lossy(&page).replace(".SH EXTRA", ".SH \"EXIT STATUS\"");
        for command in root.get_subcommands() {
            let (mut section, part) = (Vec::new(), Man::new(command.clone()));
            part.render_synopsis_section(&mut section)?;
            part.render_description_section(&mut section)?;
            part.render_options_section(&mut section)?;
            let section = String::from_utf8_lossy(&section).replace(".SH ", ".SS ");
            page += &format!(".SH \"SOLVE2048 {}\"\n{section}", command.get_name().to_uppercase());
        }
        Ok(page)
    };
    let page = render()
        .map_err(|cause: std::io::Error| Error::Failed(format!("cannot make the man page: {cause}")))?;
    output::print(&page).map(|()| ExitCode::SUCCESS)
}
