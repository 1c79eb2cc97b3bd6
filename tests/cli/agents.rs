//! `play --agent`, with agents written for the shell.

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file, signal};

/// Writes `agent.sh`, which looks its move up in a list of every 2x2 board. `pick` is given the board's row of
/// `best --batch`.
fn write_agent(workspace: &Workspace, run: &str, pick: impl Fn(&Value) -> Option<String>) {
    let face = |number: usize, cell: u32| [0, 2, 4, 8, 16][number / 5usize.pow(cell) % 5];
    let board = |at| json!([[face(at, 0), face(at, 1)], [face(at, 2), face(at, 3)]]).to_string();
    let boards = Vec::from_iter((1..625).map(board));
    workspace.write("boards.txt", boards.join("\n"));
    let rows = workspace.json(&format!("best {run} --batch boards.txt"), 0)["rows"].take();
    let cases = boards.iter().zip(rows.as_array().unwrap());
    let cases = String::from_iter(
        cases.filter_map(|(board, row)| Some(format!("'{board}') echo {};;\n", pick(row)?))),
    );
    workspace.write("agent.sh", format!("while read -r board; do case $board in\n{cases}esac; done"));
}

fn first_legal(row: &Value) -> Option<String> {
    row["moves"].as_object()?.keys().next().cloned()
}

fn best(row: &Value) -> Option<String> {
    row["best"].as_str().map(String::from).or(first_legal(row))
}

#[test]
fn with_no_run_the_look_ahead_measures_an_agent() {
    let workspace = Workspace::new();
    let rules = "--board 2x2 --target 16 --effort 300";
    let trial = || workspace.json(&format!("play {rules} --agent 'sh agent.sh' --games 50 --seed 1"), 0);
    write_agent(&workspace, rules, best);
    let good = trial();
    assert!(good["measure"] == "estimate" && good["mean_regret"] == 0.0 && good["best_value"].is_null());
    write_agent(&workspace, rules, first_legal);
    let careless = trial();
    assert!(careless["mistakes"].as_u64() > Some(0) && careless["won"].as_u64() < good["won"].as_u64());
}

#[test]
fn the_best_agent_has_no_regret_and_another_loses_what_its_regret_says() {
    let (workspace, games) = (Workspace::new(), 1000.0);
    let exact = workspace.json("odds --board 2x2 --target 16 --out run", 0)["probability"].as_f64().unwrap();
    let trial = || {
        workspace
            .json(&format!("play run --agent 'sh agent.sh' --games {games} --seed 1 --out worst.json"), 0)
    };
    let assert_wins = |outcome: &Value, chance: f64| {
        let (share, error) =
            (outcome["won"].as_f64().unwrap() / games, (chance * (1.0 - chance) / games).sqrt());
        assert!((share - chance).abs() < 4.0 * error, "{chance}: {outcome}");
    };
    write_agent(&workspace, "run", best);
    let outcome = trial();
    assert_eq!(
        (&outcome["games"], &outcome["mean_regret"], &outcome["mistakes"]),
        (&json!(1000), &json!(0.0), &json!(0))
    );
    assert_wins(&outcome, exact);

    write_agent(&workspace, "run", |row| {
        let moves = row["moves"].as_object()?.iter();
        moves
            .min_by(|a, b| a.1.as_f64().partial_cmp(&b.1.as_f64()).unwrap())
            .map(|(word, _)| word.to_uppercase())
    });
    let outcome = trial();
    let regret = outcome["mean_regret"].as_f64().unwrap();
    assert!(regret > 0.1 && outcome == trial(), "{outcome}");
    assert_wins(&outcome, exact - regret);
    assert!(workspace.json("review run worst.json", 0)["accuracy"].as_f64() < Some(0.9));

    std::fs::copy(project_file("tests/data/game-v1.json"), workspace.path("mine.json")).unwrap();
    workspace.assert_fails("play run --agent 'sh agent.sh' --out mine.json", 2, "is not an agent's game");
}

#[test]
fn lower_bounds_find_no_fault_with_the_best_agent() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 16 --out exact", 0);
    workspace.json("odds --board 2x2 --target 16 --grow 1 --out grown", 0);
    write_agent(&workspace, "exact", best);
    let outcome = workspace.json("play grown --agent 'sh agent.sh' --games 50 --seed 1", 0);
    assert_eq!((&outcome["mistakes"], &outcome["mean_regret"]), (&json!(0), &Value::Null));
    assert!(outcome["only_bounded"].as_u64() > Some(0), "{outcome}");
}

#[test]
fn the_proved_adversary_beats_the_best_agent() {
    let (workspace, proofs) = (Workspace::new(), project_file("results/recorded/2x2-largest"));
    workspace.json("odds --board 2x2 --target 16 --out run", 0);
    write_agent(&workspace, "run", best);
    let play =
        |name: &str| format!("play '{}' --agent 'sh agent.sh' --games 20", proofs.join(name).display());
    let outcome = workspace.json(&play("not-always-16.cert"), 0);
    assert_eq!(
        (&outcome["games"], &outcome["won"], &outcome["mean_regret"]),
        (&json!(20), &json!(0), &Value::Null)
    );
    workspace.assert_fails(&play("always-8.cert"), 2, "has no adversary");
}

#[test]
fn a_faulty_agent_is_told_its_fault_and_the_position() {
    let workspace = Workspace::new();
    workspace.json("odds --from '2 . / 4 .' --target 16 --out run", 0);
    for (agent, fault) in [
        ("exec sleep 60' --move-time '0.2", "gave no move within 200ms"),
        ("printf right; sleep 60' --move-time '0.2", "gave no move within 200ms"),
        ("exit 7", "exited without a move (exit status: 7)"),
        ("no-such-agent", "exited without a move (exit status: 127)"),
        ("yes left", "played left, an illegal move"),
        ("echo thinking; echo right", "wrote \"thinking\", which is not left, right, up or down"),
        ("cat /dev/zero", "wrote \"\\0\\0"),
    ] {
        let message = format!("game 1, move 1, position [[2,0],[4,0]]: the agent {fault}");
        workspace.assert_fails(&format!("play run --agent '{agent}'"), 1, &message);
    }
    workspace.assert_fails("play run --agent true --games 0", 2, "--games");
    workspace.assert_fails("play run --games 5", 2, "--agent");
}

#[test]
fn ctrl_c_ends_a_trial_and_its_agent() {
    use std::io::Read;
    use std::process::Stdio;
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 16 --out run", 0);
    let mut command =
        workspace.command("play run --agent 'echo ready >&2; sleep 600; true' --move-time 10m --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0; 6]).unwrap();
    signal(&child, "INT");
    // This waits for every process that holds the pipe of standard error, and so also for the `sleep`.
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["games"], 0);
}
