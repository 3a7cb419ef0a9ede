//! The `tinker` program.

/// Rhai makes many small allocations, which this allocator is quick at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tinker::cli::main()
}
