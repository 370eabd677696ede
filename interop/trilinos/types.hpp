// The Tpetra types that the adapters take: double, with Tpetra's default ordinals and node.
#pragma once

#include <Tpetra_BlockCrsMatrix_fwd.hpp>
#include <Tpetra_CrsGraph_fwd.hpp>
#include <Tpetra_CrsMatrix_fwd.hpp>
#include <Tpetra_Map_fwd.hpp>
#include <Tpetra_MultiVector_fwd.hpp>
#include <Tpetra_RowMatrix_fwd.hpp>

namespace breccia::trilinos {

using Map = Tpetra::Map<>;
using CrsGraph = Tpetra::CrsGraph<>;
using MultiVector = Tpetra::MultiVector<double>;
using RowMatrix = Tpetra::RowMatrix<double>;
using CrsMatrix = Tpetra::CrsMatrix<double>;
using BlockCrsMatrix = Tpetra::BlockCrsMatrix<double>;

}  // namespace breccia::trilinos
