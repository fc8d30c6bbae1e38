fn main() -> std::process::ExitCode {
    rpack::main()
}
