// Prints the tokens that a language model continues a prompt with: generate FOLDER TOKEN...
#include <wgk/wgk.h>

#include <exception>
#include <iostream>
#include <string>

int main(int argc, char** argv) try {
  if (argc < 3) {
    std::cerr << "usage: generate FOLDER TOKEN...\n";
    return 2;
  }
  wgk::Tokens prompt;
  for (int i = 2; i < argc; ++i) prompt.push_back(std::stoll(argv[i]));

  const wgk::LanguageModel model(argv[1]);
  wgk::Generation answer = model.generate(prompt, {.max_new_tokens = 16});
  while (const auto token = answer.next()) std::cout << *token << ' ' << std::flush;
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
