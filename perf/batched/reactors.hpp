#pragma once

#include <breccia/perf/output.hpp>

namespace breccia::perf {

/// Times the whole integration of `count` Brusselator reactors with each batched solver and with
/// the rival's LU. Returns whether all reached the same end.
bool time_reactors(int count, int test_type, int passes, Output& output);

}  // namespace breccia::perf
