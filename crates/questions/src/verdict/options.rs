//! The settings of a verdict, besides the rules.

use results::{Method, PastHorizon};
use rules::Tile;
use rules::setting::Setting;
use rules::text::{on_or_off, whole_number};

rules::settings! {
    pub struct Options {
        /// Find the largest tile that is always reached
        "largest" largest: bool = on_or_off, Setting::SWITCH.instead_of("target");
        /// auto, search, sweep or coarse
        "method" method: Method = str::parse, Setting::one_of("METHOD", &Method::WORDS);
        /// Coarse game: tiles from this one up are all alike [default: 64]
        "threshold" threshold: Tile = str::parse, Setting::value("TILE").for_sweeps();
        /// Sweep only the tile sums below this [default: tries several]
        "horizon" horizon: u64 = whole_number, Setting::value("SUM").for_sweeps();
        /// Exact game: what the boards past the horizon count as, lost or safe [default: tries both]
        "past-horizon" past_horizon: PastHorizon = str::parse, Setting::value("WORD").for_sweeps();
        /// Sweep only the boards whose large tiles add up to this or more
        "min-mass" min_mass: u64 = whole_number, Setting::value("SUM").for_sweeps();
        /// Exact game: the player loses if the large tiles add up to more
        "max-mass" max_mass: u64 = whole_number, Setting::value("SUM").for_sweeps();
        /// Exact game: the player loses with more large tiles than this
        "max-large-tiles" max_large_tiles: u64 = whole_number, Setting::value("N").for_sweeps();
        /// Exact game: the player loses if the tiles that are not large add up to more
        "max-small-sum" max_small_sum: u64 = whole_number, Setting::value("SUM").for_sweeps();
        /// Exact game on 4x4: the player loses unless all tiles from this one up lie in one corner's 2x2 block
        "corner" corner: Tile = str::parse, Setting::value("TILE").for_sweeps();
        /// With --corner: the player loses if the smaller tiles add up to more
        "max-rest" max_rest: u64 = whole_number, Setting::value("SUM").for_sweeps();
        /// Exact game: tiles from this one up are large [default: 64]
        "large-tile" large_tile: Tile = str::parse, Setting::value("TILE").for_sweeps();
        /// Sweep: leave out the boards that no move can give [default: on, unless the board is one line]
        "prune" prune: bool = on_or_off, Setting::SWITCH.for_sweeps();
        /// Sweep: keep those boards. It is slower, and the layers have other counts and digests
        "no-prune" no_prune: bool = on_or_off, Setting::SWITCH.instead_of("prune").for_sweeps();
    }
}

impl Options {
    pub(super) fn limits_the_player(&self) -> bool {
        let most = self.max_mass.or(self.max_large_tiles).or(self.max_small_sum).or(self.max_rest);
        most.is_some() || self.corner.is_some()
    }
}

rules::settings! {
    pub struct Preferences {
        /// Write a certificate even from the sweep, which must then keep its layers
        "certificate" certificate: bool = on_or_off, Setting::SWITCH;
        /// Write none, even from the search
        "no-certificate" no_certificate: bool = on_or_off, Setting::SWITCH.instead_of("certificate");
    }
}
