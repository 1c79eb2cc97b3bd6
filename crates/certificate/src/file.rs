//! The bytes of a certificate, as `docs/formats.md` specifies them.

use checker::Claim;
use rules::{Move, Rules};

/// The proved side's choices, as digits of two bits. A move is one digit. A spawn is its index, written as
/// digits that add up to it: 7 is `3 3 1`.
#[derive(Default)]
pub struct Choices {
    pub count: u64,
    pub bytes: Vec<u8>,
    digits: usize,
}

impl Choices {
    pub fn push_move(&mut self, towards: Move) {
        self.count += 1;
        self.push_digit(towards as u8);
    }

    /// `index` is the spawn's place among the legal ones.
    pub fn push_spawn(&mut self, index: usize) {
        self.count += 1;
        (0..index / 3).for_each(|_| self.push_digit(3));
        self.push_digit((index % 3) as u8);
    }

    fn push_digit(&mut self, digit: u8) {
        self.bytes.resize(self.digits / 4 + 1, 0);
        self.bytes[self.digits / 4] |= digit << (self.digits % 4 * 2);
        self.digits += 1;
    }

    pub fn to_file(&self, rules: &Rules, claim: Claim) -> Vec<u8> {
        let header = serde_json::json!({ "claim": claim, "rules": rules.setup(), "choices": self.count });
        let mut file = [&b"S2048CRT\x01\0\0\0"[..], format!("{header}\n").as_bytes(), &self.bytes].concat();
        file.extend(blake3::hash(&file).as_bytes());
        file
    }
}
