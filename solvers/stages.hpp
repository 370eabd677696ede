// From options to preconditioners.
#pragma once

#include <breccia/precond/factor_pattern.hpp>
#include <breccia/precond/pressure_probe.hpp>
#include <breccia/solvers/options.hpp>
#include <breccia/solvers/problem.hpp>
#include <memory>

namespace breccia {

inline bool uses_amg(Precond precond) { return precond == Precond::cpr || precond == Precond::amg; }

/// The pattern of the block factors that these options may come to need, or null.
template <class Scalar>
std::shared_ptr<const FactorPattern> analyse(const Problem<Scalar>& problem, const Options& options);

/// The preconditioner for options that leave nothing open. The problem must outlive it.
template <class Scalar>
std::unique_ptr<Preconditioner<Scalar>> make_stages(const Problem<Scalar>& problem, const Options& chosen,
                                                    const std::shared_ptr<const FactorPattern>& pattern,
                                                    const Pressure& pressure);

}  // namespace breccia
