//! The `stepmark` command.

fn main() -> std::process::ExitCode {
    stepmark::cli::main()
}
