#pragma once

#include <breccia/perf/contender.hpp>

namespace breccia::perf {

/// cuSPARSE's bsrilu02 and bsrsv2 under breccia's BiCGStab. Each row's columns must ascend.
std::unique_ptr<Contender> make_cusparse_ilu(const BlockMatrix<double>& matrix, const Options& options);

}  // namespace breccia::perf
