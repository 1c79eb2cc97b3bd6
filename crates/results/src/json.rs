//! What the JSON of all results has in common.

use rules::Tile;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

pub const VERSION: u32 = 1;

/// Lists that can run to thousands of lines come last, so that the file opens on what matters most.
pub fn write(format: &str, report: &impl Serialize) -> Value {
    let Value::Object(fields) = json!(report) else { unreachable!("a report is a struct") };
    let is_long = |(key, _): &(String, Value)| matches!(key.as_str(), "attempts" | "layers" | "line");
    let (long, short): (Map<_, _>, Map<_, _>) = fields.into_iter().partition(is_long);
    let heading = [("format".into(), format.into()), ("version".into(), VERSION.into())];
    Value::Object(heading.into_iter().chain(short).chain(long).collect())
}

/// Reads a tile that may be above [`Tile::MAX`], as a bound on what a board can hold may be.
pub fn any_tile<'de, D: Deserializer<'de>, T: From<Tile>>(from: D) -> Result<T, D::Error> {
    let value = u64::deserialize(from)?;
    let tile = (1..Tile::OUT_OF_REACH.exponent()).map(Tile::from_exponent).find(|tile| tile.value() == value);
    tile.map(T::from).ok_or_else(|| D::Error::custom(format!("{value} is no tile")))
}
