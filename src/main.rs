//! The `stepmark` command.

// A build makes and frees millions of short strings, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    stepmark::cli::main()
}
