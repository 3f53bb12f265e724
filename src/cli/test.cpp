#include "cli/suite.h"

namespace wgk::cli {

Action test_command(CLI::App& command) {
  const auto options = std::make_shared<SuiteOptions>();
  options->add_to(command);
  return [options] {
    Suite suite(*options, "test.json");
    suite.run(cases::kEveryElement,
              [](const cases::Case& item, const cases::Setting&, const cases::Outcome& outcome,
                 cases::Trial*) { print_outcome(item, outcome); });
    return suite.finish(Suite::Purpose::Judge);
  };
}

}  // namespace wgk::cli
