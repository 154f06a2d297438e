// Prints the field marks of each class: marks DATA OUT [ENCODER]
#include <fieldmark/study/jobs.hpp>

#include <iostream>

int main(int count, char** arguments) try {
  if (count < 3) throw std::runtime_error("usage: marks DATA OUT [ENCODER]");
  fieldmark::RunRequest request{.data = {.path = arguments[1]}, .folder = arguments[2], .subclasses = false};
  if (count > 3) request.data_options.encoder = arguments[3];

  const fieldmark::Json result = fieldmark::run(request, {});
  for (const auto& label : result.at("describe").at("classes")) {
    std::cout << label.at("name") << ':';
    for (const auto& mark : label.at("marks")) std::cout << ' ' << mark.at("text");
    std::cout << '\n';
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
