#include <breccia/cli/config_file.hpp>
#include <breccia/core/error.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

namespace breccia::cli {

std::vector<std::string> read_config_file(const std::string& path, Options& options) {
  std::ifstream file(path);
  if (!file) fail("cannot read ", path, ": ", std::strerror(errno));
  try {
    const auto config = nlohmann::json::parse(file);
    if (!config.is_object()) fail("the options must be one JSON object");
    std::vector<std::string> keys;
    for (const auto& [key, value] : config.items()) {
      if (value.is_structured()) fail("option ", key, " must be a string or a number");
      options.set(key, value.is_string() ? value.get<std::string>() : value.dump());
      keys.push_back(key);
    }
    return keys;
  } catch (const std::exception& error) {
    fail(path, ": ", error.what());
  }
}

}  // namespace breccia::cli
