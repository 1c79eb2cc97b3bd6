//! The replays that sites save, as `docs/games.md` describes them. Each format has a module.

mod one_character;
mod recording;
mod rpl1;
mod vrs;

use super::replay::Replay;

pub fn read(bytes: &[u8]) -> Result<Replay, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if bytes.starts_with(rpl1::MAGIC) {
        rpl1::read(bytes)
    } else if let Some((_, base64)) = text.split_once(rpl1::TEXT_HEADER) {
        rpl1::read_base64(base64)
    } else if one_character::has_header(&text) {
        // A title such as `replay_1` may also stand above a replay of the newer format.
        one_character::read(bytes).or_else(|why| vrs::read(bytes).map_err(|_| why))
    } else {
        vrs::read(bytes)
    }
}
