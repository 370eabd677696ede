// The one-call form.
#include <breccia/core/host_threads.hpp>
#include <breccia/interop/c/handles.hpp>

namespace breccia::c {

namespace {

/// Compares where the caller's array lies, with the matrix's own or a host copy of that.
bool same(std::optional<Reducer>& reducer, Span<const int> given, const Indices& own, std::vector<int>& host_copy) {
  const int* const theirs = given.data();
  if (on_gpu && given.resident()) {
    const auto differs = KOKKOS_LAMBDA(std::int64_t i) { return Single{{theirs[i] != own(i) ? 1.0 : 0.0}}; };
    if (!reducer) reducer.emplace(ExecutionSpace(), serial_communicator());
    return reducer->run<Combine::max, 1>("breccia::compare_pattern", own.size(), differs)[0] == 0;
  }
  if (on_gpu && host_copy.empty()) host_copy = to_host(ExecutionSpace(), own);
  return equal_with_threads(theirs, on_gpu ? host_copy.data() : own.data(), given.size());
}

/// How the system's pattern differs from the one that was analysed; empty if it does not.
std::string difference(breccia_solver::Analysed& analysed, const breccia_system& system) {
  const auto compare = [&](const auto& a) -> std::string {
    const breccia_pattern& given = system.pattern;
    if (a.halo().distributed()) fail("breccia_solve_system is for one rank; call breccia_update and breccia_solve");
    if (std::size_t(system.scalar) != analysed.matrix.matrix.index()) return "its scalar differs";
    if (given.block_rows != a.block_rows() || given.block_size != a.block_size() ||
        given.blocks != a.pattern().entries())
      return text("it has ", given.block_rows, " rows and ", given.blocks, " blocks of size ", given.block_size,
                  ", not ", a.block_rows(), " and ", a.pattern().entries(), " of size ", a.block_size());
    if (!same(analysed.reducer, span<const int>("row_offsets", given.row_offsets, given.block_rows + 1, system.memory),
              a.pattern().offsets, analysed.row_offsets))
      return "its row offsets differ";
    return same(analysed.reducer, span<const int>("columns", given.columns, given.blocks, system.memory),
                a.pattern().columns, analysed.columns)
               ? ""
               : "its columns differ";
  };
  return std::visit(compare, analysed.matrix.matrix);
}

void solve_system(breccia_solver& handle, const breccia_system& system, void* x, breccia_result* result) {
  const std::string change = handle.analysed ? difference(handle.ready(), system) : "";
  if (!change.empty() && system.pattern_may_change == 0)
    throw Coded(BRECCIA_PATTERN_CHANGED,
                "the pattern is not the one that was analysed: " + change + "; set pattern_may_change to allow that");
  if (!handle.analysed || !change.empty())
    handle.analysed =
        breccia_solver::Analysed({make_matrix(system.scalar, system.pattern, system.memory)}, nullptr, handle.options);

  if (system.well_count != 0 || handle.ready().has_wells) handle.set_wells(system.well_count, system.wells);
  handle.visit([&](auto& solver, auto take) {
    using Scalar = typename decltype(take)::Scalar;
    auto& a = std::get<BlockMatrix<Scalar>>(handle.ready().matrix.matrix);
    const auto rhs = span<const Scalar>("rhs", system.rhs, a.size(), system.memory);
    const auto solution = span<Scalar>("x", x, a.size(), system.memory);
    a.set_values(span<const Scalar>("values", system.values, std::int64_t(a.values().size()), system.memory));
    solver.update();
    handle.report(solver.solve(rhs, solution, system.x_holds_guess != 0 ? Guess::given : Guess::zero), result);
  });
}

}  // namespace

}  // namespace breccia::c

breccia_code breccia_solve_system(breccia_solver* solver, const breccia_system* system, void* x,
                                  breccia_result* result) {
  using namespace breccia::c;
  clear(result);
  return guarded([&] { solve_system(required(solver, "the solver"), required(system, "the system"), x, result); });
}
