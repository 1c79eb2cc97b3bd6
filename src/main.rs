//! The `solve2048` command.

/// The sweep makes many small allocations for each block, which show on small boards.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Freed memory is kept for reuse. Taking it from the system again cost a tenth of a large sweep's time.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    solve2048::run(std::env::args_os())
}
