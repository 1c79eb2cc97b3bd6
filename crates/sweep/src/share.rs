//! Shares the blocks of a layer out among ranks, and gathers what they find.
//!
//! Every rank works out the same shares. A group stays whole where it can, since ranks that split
//! one all repeat its moves across the lines.

use std::cmp::Reverse;
use std::ops::Range;

use super::batch::Workbench;
use super::census::Census;
use super::half::Group;
use super::kernel::Kernel;
use super::solved::{SolvedGroup, Summary};
use super::words::carve;
use runtime::control::Step;
use runtime::exchange::{Exchange, agree};

/// A round has about this many boards for each thread: some ten seconds.
const ROUND_BOARDS: u64 = 1 << 31;
/// A group is cut if it is more than this part of a rank's fair share.
const PIECES_A_SHARE: u64 = 2;

/// Solves the first groups, a round's worth, and gives them to every rank.
pub fn solve_round(
    team: &dyn Exchange,
    (kernel, workbench): (&Kernel, &mut Workbench),
    unsolved: &[Group],
    held: u64,
) -> Step<Vec<SolvedGroup>> {
    let census = &kernel.tables.ranks.census;
    let threads: u64 = team.gather(rayon::current_num_threads() as u64).into_iter().sum();
    let (mut work, mut boards) = (Vec::new(), 0);
    for group in unsolved {
        if boards >= ROUND_BOARDS * threads {
            break;
        }
        work.push(if kernel.is_hopeless(group) { 0 } else { group.boards });
        boards += work[work.len() - 1];
    }
    let groups = &unsolved[..work.len()];
    let block_sizes = |at: usize| {
        Vec::from_iter(groups[at].shares(census).iter().map(|share| share.first_count * share.second_count))
    };
    let mut own: Vec<(usize, Option<Vec<bool>>)> = Vec::new();
    for (at, blocks) in deal(&work, block_sizes, team.ranks()).swap_remove(team.rank()) {
        if own.last().is_none_or(|&(last, _)| last != at) {
            own.push((at, blocks.as_ref().map(|_| vec![false; block_sizes(at).len()])));
        }
        if let (Some((_, Some(mask))), Some(blocks)) = (own.last_mut(), blocks) {
            mask[blocks].fill(true);
        }
    }

    let mut found: Vec<SolvedGroup> = Vec::new();
    let mut solve = || {
        while found.len() < own.len() {
            let tasks = own[found.len()..].iter().map(|(at, mask)| (&groups[*at], mask.as_deref()));
            // The other ranks' finds will take about as much each.
            let gathered = team.ranks() as u64 * found.iter().map(SolvedGroup::bytes).sum::<u64>();
            found.extend(workbench.solve(kernel, tasks, held + gathered)?);
        }
        Ok(())
    };
    agree(Some(team), solve())?;
    Ok(gather(team, census, groups, own.into_iter().map(|(at, _)| at).zip(found).collect()))
}

/// A group's place, and which of its blocks unless it is whole.
type Piece = (usize, Option<Range<usize>>);

/// For each rank, its pieces in order. The largest go first, each to the rank with the least so far.
pub fn deal(work: &[u64], block_sizes: impl Fn(usize) -> Vec<u64>, ranks: usize) -> Vec<Vec<Piece>> {
    let largest = work.iter().sum::<u64>().div_ceil(PIECES_A_SHARE * ranks as u64);
    let mut pieces: Vec<(u64, Piece)> = Vec::new();
    for (at, &boards) in work.iter().enumerate().filter(|&(_, &boards)| boards > 0) {
        if boards <= largest {
            pieces.push((boards, (at, None)));
            continue;
        }
        let (sizes, even) = (block_sizes(at), boards.div_ceil(boards.div_ceil(largest)));
        let (mut first, mut size) = (0, 0);
        for (block, boards) in sizes.iter().enumerate() {
            size += boards;
            if size >= even || block + 1 == sizes.len() {
                pieces.push((size, (at, Some(first..block + 1))));
                (first, size) = (block + 1, 0);
            }
        }
    }
    pieces.sort_by_key(|&(boards, _)| Reverse(boards));
    let mut shares = vec![(0, Vec::new()); ranks];
    for (boards, piece) in pieces {
        let (load, share) = shares.iter_mut().min_by_key(|(load, _)| *load).expect("there is a rank");
        *load += boards;
        share.push(piece);
    }
    shares.iter_mut().for_each(|(_, share)| share.sort_by_key(|&(at, _)| at));
    shares.into_iter().map(|(_, share)| share).collect()
}

/// Puts the groups together on every rank. `own` has this rank's blocks, by the place of their group.
pub fn gather(
    team: &dyn Exchange,
    census: &Census,
    groups: &[Group],
    own: Vec<(usize, SolvedGroup)>,
) -> Vec<SolvedGroup> {
    let listed = Vec::from_iter(own.iter().flat_map(|(at, solved)| solved.summaries(*at)));
    let mut blocks: Vec<Vec<(Summary, usize)>> = vec![Vec::new(); groups.len()];
    for (rank, list) in team.gather_lists(bytemuck::cast_slice(&listed)).iter().enumerate() {
        for summary in bytemuck::cast_slice::<_, Summary>(list) {
            blocks[summary.group as usize].push((*summary, rank));
        }
    }
    blocks.iter_mut().for_each(|blocks| blocks.sort_by_key(|(summary, _)| summary.weight()));
    let sole_owner = |blocks: &[(Summary, usize)]| {
        blocks.first().map(|&(_, owner)| owner).filter(|&owner| blocks.iter().all(|&(_, rank)| rank == owner))
    };
    let mut own = own.into_iter().peekable();
    let assemble = |(at, blocks): (usize, &Vec<(Summary, usize)>)| {
        let outline =
            || SolvedGroup::outline(census, &groups[at], blocks.iter().map(|&(summary, _)| summary));
        match own.next_if(|&(place, _)| place == at) {
            _ if blocks.is_empty() => SolvedGroup::lost(),
            None => outline(),
            Some((_, whole)) if sole_owner(blocks) == Some(team.rank()) => whole,
            Some((_, part)) => {
                let mut solved = outline();
                let places =
                    solved.blocks.iter().zip(blocks).filter(|&(_, &(_, owner))| owner == team.rank());
                for ((place, _), block) in places.zip(&part.blocks) {
                    solved.words[place.span()].copy_from_slice(&part.words[block.span()]);
                }
                solved
            }
        }
    };
    let mut solved = Vec::from_iter(blocks.iter().enumerate().map(assemble));
    let mut parcels = Vec::new();
    for (group, blocks) in solved.iter_mut().zip(&blocks) {
        match sole_owner(blocks) {
            Some(owner) => parcels.push((owner, &mut group.words[..])),
            None => {
                let words = carve(&mut group.words, group.blocks.iter().map(|block| block.span().len()));
                parcels.extend(blocks.iter().map(|&(_, owner)| owner).zip(words));
            }
        }
    }
    team.broadcast(parcels);
    solved
}
