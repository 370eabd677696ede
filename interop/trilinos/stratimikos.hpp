#pragma once

#include <Stratimikos_DefaultLinearSolverBuilder.hpp>
#include <string>

namespace breccia::trilinos {

/// Makes `name` both a "Linear Solver Type" and a "Preconditioner Type", for Tpetra matrices. The
/// sublist of either takes `valid_parameters`. Call it before the builder gets its parameters.
void enable(Stratimikos::DefaultLinearSolverBuilder& builder, const std::string& name = "breccia");

}  // namespace breccia::trilinos
