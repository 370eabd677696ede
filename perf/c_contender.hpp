#pragma once

#include <breccia/perf/contender.hpp>

namespace breccia::perf {

/// breccia through the one-call form of its C API, on ordinary host arrays. All of that call, with
/// its transfers, counts as the solve.
std::unique_ptr<Contender> make_c_api(const BlockMatrix<double>& matrix, const Options& options);

}  // namespace breccia::perf
