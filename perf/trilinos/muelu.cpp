#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <breccia/perf/trilinos/muelu.hpp>

namespace breccia::perf {

void update_muelu(Teuchos::RCP<Tpetra::Operator<double>>& hierarchy, const Teuchos::RCP<trilinos::RowMatrix>& matrix,
                  Teuchos::ParameterList parameters) {
  if (hierarchy.is_null()) {
    hierarchy = MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Tpetra::Operator<double>>(matrix), parameters);
  } else {
    MueLu::ReuseTpetraPreconditioner(Teuchos::rcp_dynamic_cast<trilinos::CrsMatrix>(matrix, true),
                                     dynamic_cast<MueLu::TpetraOperator<double>&>(*hierarchy));
  }
}

}  // namespace breccia::perf
