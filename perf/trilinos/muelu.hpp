#pragma once

#include <Teuchos_ParameterList.hpp>
#include <Tpetra_Operator.hpp>
#include <breccia/interop/trilinos/types.hpp>

namespace breccia::perf {

/// Makes `hierarchy` if it is null, and else updates it as its "reuse: type" says.
void update_muelu(Teuchos::RCP<Tpetra::Operator<double>>& hierarchy, const Teuchos::RCP<trilinos::RowMatrix>& matrix,
                  Teuchos::ParameterList parameters);

}  // namespace breccia::perf
