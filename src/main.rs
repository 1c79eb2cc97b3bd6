//! The `solve2048` command.

/// The sweep makes many small allocations for each block, which show on small boards.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    solve2048::run(std::env::args_os())
}
