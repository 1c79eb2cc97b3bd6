//! What comes with the binary. `scripts/check-release.sh` tests the installing itself.

use crate::harness::Workspace;

#[test]
fn completions_and_the_man_page_cover_every_command() {
    let workspace = Workspace::new();
    let help = workspace.run("--help").stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = Vec::from_iter(
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next()),
    );
    let page = workspace.run("man").stdout;
    assert!(commands.len() > 14 && page.contains(".TH solve2048 1") && page.contains(r"spawn\-sequence"));
    assert!(
        commands
            .iter()
            .all(|name| *name == "help" || page.contains(&format!("SOLVE2048 {}", name.to_uppercase())))
    );
    for shell in ["bash", "ZSH", "fish", "elvish", "powershell"] {
        let script = workspace.run(&format!("completions {shell}")).stdout;
        assert!(commands.iter().chain(&["spawn-sequence"]).all(|word| script.contains(word)), "{shell}");
    }
    assert!(workspace.run("completions bash").stdout.contains("no-move board-full"));
    workspace.assert_fails("completions bsh", 2, "did you mean `bash`?");
}

#[test]
fn the_flags_that_only_shape_a_sweep_have_their_own_heading() {
    let help = Workspace::new().run("verdict --help").stdout;
    let section = help.split_once("Shaping a sweep:\n").unwrap().1;
    let lines = section.lines().take_while(|line| line.is_empty() || line.starts_with(' '));
    let flags = lines.filter_map(|line| line.split_whitespace().next()?.strip_prefix("--"));
    assert_eq!(
        Vec::from_iter(flags).join(" "),
        "threshold horizon past-horizon min-mass max-mass max-large-tiles max-small-sum corner max-rest large-tile prune no-prune"
    );
}

#[test]
fn the_program_carries_the_notices_of_its_dependencies() {
    let notices = Workspace::new().run("licences").stdout;
    assert!(notices.starts_with("MIT License") && notices.contains("Microsoft Corporation, Daan Leijen"));
}
