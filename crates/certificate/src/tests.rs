use std::io::Cursor;

use fastrand::Rng;
use serde_json::{Value, json};

use super::file::Choices;
use super::prover::Prover;
use checker::{Claim, Fault, Verified};
use rules::board::{Expander, Key, Word};
use rules::plain_solver::{PlainSolver, random_rules};
use rules::{Move, Rules, Setup, notation};
use runtime::control::{Control, step_of};
use search::{Conclusion, Search};

const MEMORY: u64 = 8 << 20;

fn rules(board: &str, target: u64) -> Rules {
    Setup { board: Some(board.into()), target: Some(target), ..Setup::default() }.validate().unwrap()
}

fn claim_of(is_always: bool) -> Claim {
    if is_always { Claim::Always } else { Claim::NotAlways }
}

fn prove<W: Word>(rules: &Rules) -> Vec<u8> {
    let (mut search, control) = (Search::new(rules, None), Control::unlimited());
    let claim = claim_of(matches!(search.advance(&control), Ok(Conclusion::Always)));
    let oracle = |Key { board, phase }: Key<W>| search.is_safe(&board.unpack(rules.shape), phase.into());
    let (choices, _) =
        step_of(Prover::new(rules, claim, &oracle, &control, 0, None).prove()).unwrap().unwrap();
    choices.to_file(rules, claim)
}

fn check(file: &[u8]) -> Result<Verified, Fault> {
    checker::check(Cursor::new(file), MEMORY)
}

fn assert_rejected(file: &[u8], cause: &str) {
    match check(file) {
        Err(Fault::Invalid(why)) => assert!(why.contains(cause), "`{why}` is not about `{cause}`"),
        other => panic!("{:?} where `{cause}` was expected", other.map(|verified| verified.header.claim)),
    }
}

fn open(file: &[u8]) -> (Value, Vec<u8>) {
    let end = 12 + file[12..].iter().position(|&byte| byte == b'\n').unwrap();
    (serde_json::from_slice(&file[12..end]).unwrap(), file[end + 1..file.len() - 32].to_vec())
}

fn with_checksum(body: &[u8]) -> Vec<u8> {
    [body, blake3::hash(body).as_bytes()].concat()
}

fn seal(header: &Value, choices: &[u8]) -> Vec<u8> {
    with_checksum(&[&b"S2048CRT\x01\0\0\0"[..], format!("{header}\n").as_bytes(), choices].concat())
}

/// What the checker accepts must be so by the plain solver. Gives whether it accepted.
fn assert_sound(file: &[u8]) -> bool {
    let Ok(Verified { header, .. }) = check(file) else { return false };
    let setup: Setup = serde_json::from_value(json!(header.rules)).unwrap();
    // The checker takes a few spellings that users may not type, such as the target 2.
    if let (Ok(rules), false) = (setup.validate(), header.claim == Claim::Possible) {
        assert_eq!(claim_of(PlainSolver::new(&rules).always_wins()), header.claim, "{setup:?}");
    }
    true
}

#[test]
fn the_search_proves_what_the_plain_solver_finds_under_random_rules() {
    let random = &mut Rng::with_seed(11);
    for _ in 0..150 {
        let rules = random_rules(random);
        let claim = claim_of(PlainSolver::new(&rules).always_wins());
        for file in [prove::<u64>(&rules), prove::<u128>(&rules)] {
            let header = check(&file).unwrap_or_else(|fault| panic!("{fault:?}: {:?}", rules.setup())).header;
            assert_eq!((header.claim, json!(header.rules)), (claim, json!(rules.setup())));
        }
    }
}

#[test]
fn a_choice_takes_at_most_four_bits() {
    for (board, target) in [("3x3", 32), ("3x3", 64), ("2x4", 64), ("1x16", 2048), ("1x25", 8), ("5x5", 4)] {
        let (header, choices) = open(&prove::<u128>(&rules(board, target)));
        assert!(
            8 * choices.len() as u64 <= 4 * header["choices"].as_u64().unwrap() + 6,
            "{board} to {target}"
        );
    }
}

#[test]
fn any_changed_byte_or_truncation_is_rejected() {
    let file = prove::<u64>(&rules("2x3", 16));
    assert!(check(&file).is_ok());
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 1 << (at % 8);
        assert_rejected(&changed, if at < 8 { "magic" } else { "checksum" });
        assert_rejected(&file[..at], if at <= 44 { "too short" } else { "checksum" });
    }
    assert_rejected(&[&file[..], &[0]].concat(), "checksum");
    assert_rejected(&with_checksum(&[&file[..8], &[2], &file[9..file.len() - 32]].concat()), "version");
}

#[test]
fn too_few_or_too_many_choices_are_rejected() {
    for target in [16, 32] {
        let (header, choices) = open(&prove::<u64>(&rules("2x3", target)));
        let counting =
            |count: u64| json!({ "claim": header["claim"], "rules": header["rules"], "choices": count });
        let count = header["choices"].as_u64().unwrap();
        assert!(check(&seal(&counting(count), &choices)).is_ok());
        assert_rejected(&seal(&counting(count - 1), &choices), "too few");
        assert_rejected(&seal(&header, &choices[..choices.len() - 1]), "too few");
        assert_rejected(&seal(&counting(count + 1), &choices), "too many");
        assert_rejected(&seal(&counting(u64::MAX), &choices), "too many");
        assert_rejected(&seal(&header, &[&choices[..], &[0]].concat()), "too many");
    }
}

#[test]
fn a_header_in_another_spelling_is_rejected() {
    let (header, choices) = open(&prove::<u64>(&rules("2x2", 8)));
    let with = |path: &str, value| {
        let mut changed = header.clone();
        *changed.pointer_mut(path).unwrap() = value;
        seal(&changed, &choices)
    };
    let as_list = |object: &Value| Value::from_iter(object.as_object().unwrap().values().cloned());
    assert!(check(&with("/rules/spawn", json!("2:1,4:1e-300"))).is_ok());
    assert_rejected(&with("", as_list(&header)), "header");
    assert_rejected(&with("/rules", as_list(&header["rules"])), "header");
    assert_rejected(&with("/claim", json!({ "always": null })), "header");
    for board in ["+2x2", "2x02"] {
        assert_rejected(&with("/rules/board", json!(board)), "not a board");
    }
    for weight in [".9", "1.", "+0.9", "00.9", " 0.9", "1e-400"] {
        assert_rejected(&with("/rules/spawn", json!(format!("2:{weight},4"))), "not a weight");
    }
}

#[test]
fn illegal_and_losing_choices_are_named() {
    let from = |position: &str, target| {
        Setup { from: Some(position.into()), target: Some(target), ..Setup::default() }.validate().unwrap()
    };
    let file = |rules: &Rules, claim, moves: &[Move], spawns: &[usize]| {
        let mut choices = Choices::default();
        moves.iter().for_each(|&towards| choices.push_move(towards));
        spawns.iter().for_each(|&index| choices.push_spawn(index));
        choices.to_file(rules, claim)
    };
    // Symmetry turns these to `8 8 / 4 2` and `4 8 .`.
    let (square, line) = (from("8 8 / 2 4", 16), from(". 8 4", 16));
    assert!(check(&file(&square, Claim::Always, &[Move::Left], &[])).is_ok());
    assert_rejected(&file(&square, Claim::Always, &[Move::Up], &[]), "illegal move");
    assert_rejected(&file(&square, Claim::NotAlways, &[], &[0]), "the game is won");
    assert!(check(&file(&line, Claim::NotAlways, &[], &[0])).is_ok());
    assert_rejected(&file(&line, Claim::NotAlways, &[], &[2]), "illegal spawn");
    assert_rejected(&file(&line, Claim::NotAlways, &[], &[4000]), "illegal spawn");
    assert_rejected(&file(&line, Claim::Always, &[Move::Right], &[]), "the game is lost");
    assert_rejected(&file(&line, Claim::Possible, &[Move::Right], &[0]), "the game is lost");
}

#[test]
fn a_proof_that_leaves_out_an_opening_is_rejected() {
    let rules = rules("2x3", 16);
    let (mut search, control) = (Search::new(&rules, None), Control::unlimited());
    assert!(matches!(search.advance(&control), Ok(Conclusion::Always)));
    // A sound strategy from one opening, passed off as one for all of them.
    let one = Setup { from: Some("2 2 . / . . .".into()), ..rules.setup() }.validate().unwrap();
    let oracle = |Key { board, .. }: Key<u64>| search.is_safe(&board.unpack(rules.shape), 0);
    let (choices, _) =
        step_of(Prover::new(&one, Claim::Always, &oracle, &control, 0, None).prove()).unwrap().unwrap();
    assert!(check(&choices.to_file(&one, Claim::Always)).is_ok());
    assert!(matches!(check(&choices.to_file(&rules, Claim::Always)), Err(Fault::Invalid(_))));
}

#[test]
fn an_engine_that_lies_gets_no_valid_certificate() {
    for (target, claim) in [(32, Claim::Always), (16, Claim::NotAlways)] {
        let (rules, control) = (rules("2x3", target), Control::unlimited());
        let (expander, is_safe) = (Expander::<u64>::new(&rules), claim == Claim::Always);
        let oracle = |_| Some(is_safe);
        let proved = step_of(Prover::<u64>::new(&expander.rules, claim, &oracle, &control, 0, None).prove());
        let is_valid = proved.is_ok_and(|step| check(&step.unwrap().0.to_file(&rules, claim)).is_ok());
        assert!(!is_valid, "{target}");
    }
}

#[test]
fn no_mutation_makes_it_accept_a_false_claim() {
    let (random, mut accepted, mut rejected) = (&mut Rng::with_seed(12), 0, 0);
    let small_rules = |random: &mut Rng| {
        std::iter::repeat_with(|| random_rules(random)).find(|rules| rules.shape.cells() <= 7).unwrap()
    };
    for _ in 0..200 {
        let (header, choices) = open(&prove::<u64>(&small_rules(random)));
        for _ in 0..25 {
            let (mut header, mut choices, other) =
                (header.clone(), choices.clone(), json!(small_rules(random).setup()));
            match random.u8(..6) {
                0 | 1 if !choices.is_empty() => {
                    let at = random.usize(..choices.len());
                    choices[at] ^= random.u8(1..4) << (2 * random.u8(..4));
                }
                2 => header["claim"] = json!(claim_of(header["claim"] != "always")),
                3 => header["rules"]["target"] = json!(4u64 << random.u8(..5)),
                _ => {
                    let key = random.choice(other.as_object().unwrap().keys()).unwrap();
                    header["rules"][key] = other[key].clone();
                }
            }
            *if assert_sound(&seal(&header, &choices)) { &mut accepted } else { &mut rejected } += 1;
        }
    }
    assert!(accepted > 500 && rejected > 1500, "{accepted} accepted, {rejected} rejected");
}

/// Changes, inserts, drops or repeats a few bytes, favouring those that parsers look for.
fn garbled(random: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.u8(1..4) {
        let at = random.usize(..=bytes.len());
        let end = bytes.len().min(at + random.usize(..4));
        let new = match random.u8(..4) {
            0 => vec![random.u8(..)],
            1 => vec![*random.choice(b"0123456789x/,.:-_ \n\"[]{}e").unwrap()],
            2 => bytes[at..end].repeat(random.usize(2..12)),
            _ => Vec::new(),
        };
        bytes.splice(at..end, new);
    }
    bytes
}

#[test]
fn fuzzing_the_certificate_parser_finds_nothing() {
    let (random, mut parsed) = (&mut Rng::with_seed(13), 0);
    for _ in 0..60 {
        let rules =
            std::iter::repeat_with(|| random_rules(random)).find(|rules| rules.shape.cells() <= 5).unwrap();
        let file = prove::<u64>(&rules);
        for _ in 0..400 {
            let file = with_checksum(&garbled(random, &file[..file.len() - 32]));
            parsed += u32::from(!matches!(check(&file), Err(Fault::Invalid(why)) if why.contains("header")));
            assert_sound(&file);
        }
    }
    assert!(parsed > 2000, "only {parsed} got past the header");
}

#[test]
fn fuzzing_the_position_parser_finds_nothing() {
    let (random, mut parsed) = (&mut Rng::with_seed(14), 0);
    let saved = r#"{"grid":{"cells":[[{"value":2},null],[null,{"value":4}]]}}"#;
    for _ in 0..60_000 {
        let sample = random
            .choice(["2 4 . / . 8 2^5", "2,4,\r\n0;-;_", "[[2,0],[null,4.0]]", "[2,4,0,0]", "0x1a0g", saved])
            .unwrap();
        let typed = String::from_utf8_lossy(&garbled(random, sample.as_bytes())).into_owned();
        if let Ok(grid) = notation::parse(&typed, random.choice(["", "2x2", "2x3"]).unwrap().parse().ok()) {
            assert_eq!(notation::parse(&grid.to_string(), None), Ok(grid), "{typed}");
            parsed += 1;
        }
    }
    assert!(parsed > 2000, "only {parsed} were positions");
}

#[test]
fn a_claim_too_large_to_check_stays_within_its_memory() {
    for rules in [json!({ "player": "any" }), json!({ "board": "5x5", "start-tiles": 14 })] {
        let setup: Setup = serde_json::from_value(rules).unwrap();
        let file = Choices::default().to_file(&setup.validate().unwrap(), Claim::Always);
        assert!(matches!(check(&file), Err(Fault::TooLarge)));
    }
    assert_rejected(&with_checksum(&[&b"S2048CRT\x01\0\0\0"[..], &[b' '; 1 << 17]].concat()), "does not end");
}
