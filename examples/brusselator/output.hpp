#pragma once

#include <breccia/examples/brusselator/outcome.hpp>

namespace breccia::brusselator {

/// What was asked for.
struct Request {
  int batches = 100, test_type = 0, seed = 1;
  std::string solver = "lu";
  bool json = false;
};

/// Writes a table or a JSON object to standard output, and throws if it cannot.
void print(const Request& request, const std::string& backend, const std::vector<Reactor>& reactors,
           const Outcome& outcome);

}  // namespace breccia::brusselator
