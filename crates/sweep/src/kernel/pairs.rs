//! ORs words of one array into words of another, by a list of pairs of places.
//!
//! This is the kernel's innermost loop. Its bounds are checked once for the whole list.
#![allow(unsafe_code)]

enum Places {
    Narrow(Vec<[u16; 2]>),
    Wide(Vec<[u32; 2]>),
}

pub struct Pairs {
    places: Places,
    /// Every first place is below the first of these, and every second below the second.
    ends: [usize; 2],
}

impl Pairs {
    /// Each pair is a place to write to and a place to read from.
    pub fn new(pairs: Vec<(u32, u32)>) -> Self {
        let ends = pairs.iter().fold([0, 0], |ends: [usize; 2], &(to, from)| {
            [ends[0].max(to as usize + 1), ends[1].max(from as usize + 1)]
        });
        let places = match ends.iter().all(|&end| end <= 1 << u16::BITS) {
            true => Places::Narrow(pairs.iter().map(|&(to, from)| [to as u16, from as u16]).collect()),
            false => Places::Wide(pairs.iter().map(|&(to, from)| [to, from]).collect()),
        };
        Self { places, ends }
    }

    pub fn bytes(&self) -> usize {
        match &self.places {
            Places::Narrow(places) => size_of_val(&places[..]),
            Places::Wide(places) => size_of_val(&places[..]),
        }
    }

    /// `target[to] |= source[from] | constant`.
    #[inline(always)]
    pub fn or_words(&self, target: &mut [u64], source: &[u64], constant: u64) {
        assert!(self.ends[0] <= target.len() && self.ends[1] <= source.len());
        // SAFETY: `new` took `ends` from the places, which never change, and both have just been checked.
        self.for_each(
            #[inline(always)]
            |to, from| unsafe {
                *target.get_unchecked_mut(to) |= source.get_unchecked(from) | constant;
            },
        );
    }

    /// `target[to] |= constant`.
    #[inline(always)]
    pub fn or_constant(&self, target: &mut [u64], constant: u64) {
        self.for_each(
            #[inline(always)]
            |to, _| target[to] |= constant,
        );
    }

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        match &self.places {
            Places::Narrow(places) => {
                // The compiler does not unroll this loop by itself.
                let (eights, rest) = places.as_chunks::<8>();
                for eight in eights {
                    for &[to, from] in eight {
                        visit(to.into(), from.into());
                    }
                }
                for &[to, from] in rest {
                    visit(to.into(), from.into());
                }
            }
            Places::Wide(places) => places.iter().for_each(
                #[inline(always)]
                |&[to, from]| visit(to as usize, from as usize),
            ),
        }
    }
}
