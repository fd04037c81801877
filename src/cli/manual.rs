//! `crdlint man`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;

use super::args::Cli;

/// One page for all commands, since only one is installed.
pub fn write(out: &mut dyn Write) -> io::Result<()> {
    let mut program = Cli::command();
    program.build();
    let page = Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for command in program.get_subcommands() {
        let (part, mut roff) = (Man::new(command.clone()), Vec::new());
        part.render_synopsis_section(&mut roff)?;
        part.render_description_section(&mut roff)?;
        part.render_options_section(&mut roff)?;
        writeln!(out, ".SH \"CRDLINT {}\"", command.get_name().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&roff).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    page.render_extra_section(out)?;
    page.render_version_section(out)
}
