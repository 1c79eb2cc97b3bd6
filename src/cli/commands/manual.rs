//! What the program says of itself: `completions` and `man`, both made from the definition of the commands, and
//! `licences`.

use std::process::ExitCode;

use clap::{Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;
use library::{Error, Result, text};

use crate::cli::output;

#[derive(clap::Args)]
pub struct Completions {
    /// bash, zsh, fish, elvish or powershell
    #[arg(value_parser = parse_shell)]
    shell: Shell,
}

impl Completions {
    pub fn run(&self, mut root: Command) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root, "solve2048", &mut script);
        output::stream(|out| out.write_all(&script)).map(|()| ExitCode::SUCCESS)
    }
}

fn parse_shell(typed: &str) -> std::result::Result<Shell, String> {
    let names = Vec::from_iter(Shell::value_variants().iter().map(Shell::to_string));
    let index = text::choose(typed, &Vec::from_iter(names.iter().map(String::as_str)))?;
    Ok(Shell::value_variants()[index])
}

pub fn licences() -> Result<ExitCode> {
    let notices =
        concat!(include_str!("../../../LICENSE"), "\n", include_str!("../../../THIRD-PARTY-NOTICES"));
    output::print(notices).map(|()| ExitCode::SUCCESS)
}

/// One page, with a section for each command.
pub fn man(root: Command) -> Result<ExitCode> {
    let mut root = root.disable_help_subcommand(true);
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
