//! The `dissolve` program.

fn main() -> std::process::ExitCode {
    vk_dissolve::cli::main()
}
