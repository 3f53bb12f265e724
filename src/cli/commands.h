// The `wgk` program: a file a command.
#pragma once

#include <functional>

#include <CLI/CLI.hpp>

namespace wgk::cli {

/// Gives the exit status.
using Action = std::function<int()>;

// Each adds its options to its subcommand, and returns what to do once they are parsed.
Action devices_command(CLI::App& command);
Action list_command(CLI::App& command);
Action run_command(CLI::App& command);
Action test_command(CLI::App& command);
Action bench_command(CLI::App& command);
Action chat_command(CLI::App& command);
Action explain_command(CLI::App& command);
Action tune_command(CLI::App& command);
Action report_command(CLI::App& command);
Action new_command(CLI::App& command);
Action pack_command(CLI::App& command);
Action verify_command(CLI::App& command);
Action fetch_command(CLI::App& command);

}  // namespace wgk::cli
