#include "cli/program.h"

#include <array>
#include <cstdio>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

#include "base/fail.h"
#include "cli/commands.h"

namespace wgk::cli {
namespace {

// 1 is for a command that ran and found failures.
enum ExitStatus : uint8_t { kUsage = 2, kRequest, kPackage, kFile, kDevice, kInternal };

struct Command {
  const char* name;
  const char* summary;
  const char* example;
  Action (*define)(CLI::App&);
};

constexpr std::array kCommands{
    Command{"devices", "List the adapters, best first", "wgk devices --save my-gpu.json",
            devices_command},
    Command{"list", "List the bundled ops, or show one package's contract",
            "wgk list ai.onnx.RotaryEmbedding", list_command},
    Command{"run", "Run an op on .npy files",
            "wgk run ai.onnx.RotaryEmbedding --input x=x.npy cos=cos.npy sin=sin.npy "
            "--attr interleaved=1 --output y=y.npy",
            run_command},
    Command{"test", "Check a package against its test cases",
            "wgk test ai.onnx.RotaryEmbedding --all-variants", test_command},
    Command{"bench", "Check and time a package's benchmark cases, or time a model",
            "wgk bench ai.onnx.RotaryEmbedding --json results.json", bench_command},
    Command{"chat", "Talk with a language model; it needs the Python package", "wgk chat smollm2",
            chat_command},
    Command{"explain", "Show which variant serves each case, why, and what it dispatches",
            "wgk explain ai.onnx.RotaryEmbedding --case llama3-8b-q-decode-f16 --wgsl",
            explain_command},
    Command{"tune", "Find the fastest setting of each case on this GPU, and use it from then on",
            "wgk tune com.microsoft.FusedConv --cases my-shapes.json --budget 10", tune_command},
    Command{"report", "Turn benchmark results into one HTML page",
            "wgk report before.json after.json -o report.html", report_command},
    Command{"new", "Write a small source package to start from", "wgk new com.example.Scale scale",
            new_command},
    Command{"pack", "Write a package in the published layout",
            "wgk pack scale scale-repo --license Apache-2.0", pack_command},
    Command{"verify", "Check a package's digests, names and templates, without a GPU",
            "wgk verify scale-repo", verify_command},
    Command{"fetch", "Download a package or a model's file from the Hugging Face Hub",
            "wgk fetch webgpu-kernels/ai.onnx.Add@1", fetch_command},
};

/// The next file to be opened would take a closed stream's descriptor, and receive what is printed.
/// Holding it read-only keeps that from happening, and writes still fail.
void reserve_standard_descriptors() {
#ifndef _WIN32
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) == -1) open("/dev/null", O_RDONLY);
  }
#endif
}

/// Whether everything that was printed has been written.
bool flush_output() { return std::fflush(stdout) == 0 && std::ferror(stdout) == 0; }

int refuse(const std::exception& error, ExitStatus status) {
  std::fflush(stdout);
  std::fprintf(stderr, "wgk: %s\n", error.what());
  return status;
}

int parse_and_run(int argc, const char* const* argv) {
  CLI::App app("Runs, tests, tunes and packs WebGPU kernel packages.", "wgk");
  app.set_version_flag("--version", "wgk " WGK_VERSION);
  app.require_subcommand(0, 1);
  std::vector<std::pair<CLI::App*, Action>> actions;
  for (const Command& command : kCommands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    subcommand->footer(std::string("Example:\n  ") + command.example);
    actions.emplace_back(subcommand, command.define(*subcommand));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsage;
  }
  for (const auto& [subcommand, action] : actions) {
    if (subcommand->parsed()) return action();
  }
  std::fputs(app.help().c_str(), stderr);
  return kUsage;
}

int run_and_report(int argc, const char* const* argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const RequestError& error) {
    return refuse(error, kRequest);
  } catch (const PackageError& error) {
    return refuse(error, kPackage);
  } catch (const FileError& error) {
    return refuse(error, kFile);
  } catch (const std::filesystem::filesystem_error& error) {
    return refuse(error, kFile);
  } catch (const DeviceError& error) {
    return refuse(error, kDevice);
  } catch (const std::exception& error) {
    // fmt throws when it cannot print.
    return flush_output() ? refuse(error, kInternal) : kFile;
  }
}

}  // namespace

int run_program(int argc, const char* const* argv) {
  reserve_standard_descriptors();
  const int status = run_and_report(argc, argv);
  return flush_output() ? status : refuse(FileError("cannot write to standard output"), kFile);
}

}  // namespace wgk::cli
