//! Requests and answers between ranks, carried by MPI.
//!
//! One thread makes all MPI calls. It sends what the other threads hand it, gives each answer to the
//! thread that waits for it, and starts a thread for each request. A message ends with a number that
//! pairs an answer with its request.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};
use runtime::cluster::{Cluster, Handler};
use runtime::control::lock;

/// Open MPI's, MPICH's and Slurm's launchers each set one of these.
const LAUNCHER_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK"];
/// MPI would keep a core busy while it waits, so the thread sleeps between looks: longer, the longer nothing has come.
const SHORTEST_SLEEP: Duration = Duration::from_micros(20);
const LONGEST_SLEEP: Duration = Duration::from_micros(500);

const REQUEST: i32 = 0;
const ANSWER: i32 = 1;
const FAREWELL: i32 = 2;
/// A piece of a long message, whose rest follows. MPI keeps the pieces from one rank in order.
const PIECE: i32 = 3;
/// MPI counts a message's bytes in 31 bits. Test builds cut far sooner, so that small games use this path too.
const PIECE_BYTES: usize = if cfg!(debug_assertions) { 1 << 16 } else { 1 << 30 };

enum Outgoing {
    Request { to: usize, bytes: Vec<u8>, answer: Sender<Vec<u8>> },
    Answer { to: usize, bytes: Vec<u8>, number: u64 },
    Farewell,
}

pub struct World {
    endpoint: Arc<Endpoint>,
    carrier: JoinHandle<()>,
}

struct Endpoint {
    rank: usize,
    ranks: usize,
    outbox: Sender<Outgoing>,
    /// The first request may come before there is a handler, and then waits for one.
    handler: (Mutex<Option<Handler>>, Condvar),
}

impl World {
    /// `None` if no launcher has started this process.
    pub fn join() -> Option<Self> {
        LAUNCHER_VARIABLES.iter().find_map(std::env::var_os)?;
        let (joined, endpoint) = mpsc::channel();
        let carrier = std::thread::spawn(move || {
            let Some((universe, _)) = mpi::initialize_with_threading(Threading::Funneled) else { return };
            let (world, (outbox, outgoing)) = (universe.world(), mpsc::channel());
            let (rank, ranks) = (world.rank() as usize, world.size() as usize);
            let endpoint = Arc::new(Endpoint { rank, ranks, outbox, handler: Default::default() });
            // A rank that lost a thread would leave the others waiting. The launcher ends them when this one exits.
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                report(panic);
                std::process::exit(1);
            }));
            joined.send(endpoint.clone()).expect("the first thread waits");
            Carrier { world, endpoint, waiting: HashMap::new(), begun: HashMap::new(), is_over: false }
                .carry(&outgoing);
        });
        endpoint.recv().ok().map(|endpoint| Self { endpoint, carrier })
    }

    pub fn cluster(&self) -> Arc<dyn Cluster> {
        self.endpoint.clone()
    }

    /// In the first rank this ends the job. In the others it waits for that.
    pub fn leave(self) {
        if self.endpoint.rank == 0 {
            self.endpoint.send(Outgoing::Farewell);
        }
        self.carrier.join().expect("a panic ends the process");
    }
}

impl Endpoint {
    fn send(&self, message: Outgoing) {
        self.outbox.send(message).expect("the carrier outlasts all calls");
    }

    fn handler(&self) -> Handler {
        let handler = self.handler.1.wait_while(lock(&self.handler.0), |handler| handler.is_none());
        handler.unwrap_or_else(PoisonError::into_inner).clone().expect("it has been set")
    }
}

impl Cluster for Endpoint {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn call(&self, rank: usize, request: Vec<u8>) -> Vec<u8> {
        let (answer, answered) = mpsc::channel();
        self.send(Outgoing::Request { to: rank, bytes: request, answer });
        answered.recv().expect("the carrier outlasts all calls")
    }

    fn serve(&self, handler: Option<Handler>) {
        *lock(&self.handler.0) = handler;
        self.handler.1.notify_all();
    }
}

struct Carrier {
    world: SimpleCommunicator,
    endpoint: Arc<Endpoint>,
    /// By the number of its request, each thread that waits for an answer.
    waiting: HashMap<u64, Sender<Vec<u8>>>,
    /// By the rank that sends it, the start of each message that is coming in pieces.
    begun: HashMap<i32, Vec<u8>>,
    is_over: bool,
}

impl Carrier {
    fn carry(mut self, outgoing: &Receiver<Outgoing>) {
        let (mut sleep, mut requests) = (SHORTEST_SLEEP, 0..);
        while !self.is_over {
            let message = outgoing.recv_timeout(sleep).ok();
            let is_idle = !self.receive() && message.is_none();
            sleep = if is_idle { (2 * sleep).min(LONGEST_SLEEP) } else { SHORTEST_SLEEP };
            match message {
                Some(Outgoing::Request { to, bytes, answer }) => {
                    let number = requests.next().expect("numbers do not run out");
                    self.waiting.insert(number, answer);
                    self.send(to, REQUEST, bytes, number);
                }
                Some(Outgoing::Answer { to, bytes, number }) => self.send(to, ANSWER, bytes, number),
                Some(Outgoing::Farewell) => {
                    (1..self.endpoint.ranks).for_each(|rank| self.send(rank, FAREWELL, Vec::new(), 0));
                    self.is_over = true;
                }
                None => {}
            }
        }
    }

    fn send(&mut self, to: usize, tag: i32, mut bytes: Vec<u8>, number: u64) {
        bytes.extend(number.to_le_bytes());
        let mut pieces = bytes.chunks(PIECE_BYTES).peekable();
        while let Some(piece) = pieces.next() {
            self.send_piece(to, if pieces.peek().is_some() { PIECE } else { tag }, piece);
        }
    }

    /// It goes on receiving meanwhile, or two ranks that send to each other would wait for ever.
    fn send_piece(&mut self, to: usize, tag: i32, bytes: &[u8]) {
        let world = SimpleCommunicator::world();
        mpi::request::scope(|scope| {
            let mut sending = world.process_at_rank(to as i32).immediate_send_with_tag(scope, bytes, tag);
            while let Err(unfinished) = sending.test() {
                sending = unfinished;
                if !self.receive() {
                    std::thread::sleep(SHORTEST_SLEEP);
                }
            }
        });
    }

    /// Takes all the messages that have come, and says whether there were any.
    fn receive(&mut self) -> bool {
        let mut has_received = false;
        while let Some(message) = self.world.any_process().immediate_matched_probe() {
            let (mut bytes, status) = message.matched_receive_vec::<u8>();
            has_received = true;
            if let Some(mut begun) = self.begun.remove(&status.source_rank()) {
                begun.append(&mut bytes);
                bytes = begun;
            }
            if status.tag() == PIECE {
                self.begun.insert(status.source_rank(), bytes);
                continue;
            }
            let number = u64::from_le_bytes(*bytes.last_chunk().expect("every message has a number"));
            bytes.truncate(bytes.len() - size_of_val(&number));
            match status.tag() {
                REQUEST => {
                    let (endpoint, to) = (self.endpoint.clone(), status.source_rank() as usize);
                    std::thread::spawn(move || {
                        endpoint.send(Outgoing::Answer { to, bytes: endpoint.handler()(bytes), number })
                    });
                }
                ANSWER => drop(self.waiting.remove(&number).expect("it was asked for").send(bytes)),
                _ => self.is_over = true,
            }
        }
        has_received
    }
}
