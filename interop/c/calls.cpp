// The calls that pass straight to the C++ classes.
#include <breccia/interop/c/handles.hpp>

#if defined(BRECCIA_WITH_MPI)
#include <breccia/mpi/communicator.hpp>
#include <breccia/mpi/distributed_matrix.hpp>
#endif

using namespace breccia;
using namespace breccia::c;

namespace {

template <class Work>
breccia_code with_solver(breccia_solver* solver, const Work& work) {
  return guarded([&] { required(solver, "the solver").visit(work); });
}

/// Kokkos cannot free memory once it has ended, and the process is about to.
template <class Handle>
void destroy(Handle* handle, bool holds_views) {
  if (!holds_views || Kokkos::is_initialized()) delete handle;
}

template <class Scalar>
LinearMap<Scalar> wrap_map(breccia_map map, void* context) {
  if (map == nullptr) return {};
  return [=](const Vector<const Scalar>& input, const Vector<Scalar>& output) {
    if (const int code = map(context, std::int64_t(input.size()), input.data(), output.data()))
      throw Coded(BRECCIA_OTHER_ERROR, text("the caller's map returned ", code));
  };
}

breccia_code solve(breccia_solver* solver, bool transposed, int64_t size, const void* rhs, void* x,
                   breccia_memory memory, breccia_result* result) {
  clear(result);
  return with_solver(solver, [&](auto& each, auto take) {
    using Scalar = typename decltype(take)::Scalar;
    const auto [b, solution] = take.agreed(
        [&] { return std::pair(span<const Scalar>("rhs", rhs, size, memory), span<Scalar>("x", x, size, memory)); });
    solver->report(transposed ? each.solve_transposed(b, solution) : each.solve(b, solution), result);
  });
}

}  // namespace

const char* breccia_version(void) { return BRECCIA_VERSION; }

breccia_code breccia_pin(const void* array, int64_t bytes) {
  return guarded([&] {
    start_kokkos();
    pin(array, span<const char>("the array", array, bytes).size());
  });
}

breccia_code breccia_unpin(const void* array) {
  return guarded([&] { unpin(array); });
}

breccia_code breccia_options_create(breccia_options** options) {
  return guarded([&] { cleared(options) = new breccia_options; });
}

breccia_code breccia_options_set(breccia_options* options, const char* key, const char* value) {
  return guarded(
      [&] { required(options, "options").options.set(&required(key, "the key"), &required(value, "the value")); });
}

void breccia_options_destroy(breccia_options* options) { delete options; }

breccia_code breccia_matrix_create(breccia_matrix** matrix, breccia_scalar scalar, const breccia_pattern* pattern,
                                   breccia_memory memory) {
  return guarded([&] {
    breccia_matrix*& made = cleared(matrix);
    made = new breccia_matrix{make_matrix(scalar, required(pattern, "the pattern"), memory)};
  });
}

#if defined(BRECCIA_WITH_MPI)
breccia_code breccia_matrix_create_distributed(breccia_matrix** matrix, breccia_scalar scalar, int communicator,
                                               const breccia_pattern* pattern, const int64_t* column_ids,
                                               const int64_t* row_ids) {
  return guarded([&] {
    breccia_matrix*& made = cleared(matrix);
    const auto ranks = mpi_communicator(MPI_Comm_f2c(communicator));
    start_kokkos();
    const bool named = ranks->any(row_ids != nullptr);
    std::vector<int> offsets;
    std::vector<std::int64_t> columns, rows;
    ranks->together([&] {
      for_scalar(scalar, [](auto /*zero*/) {});
      offsets = row_offsets(required(pattern, "the pattern"), BRECCIA_HOST);
      columns = copied("column_ids", column_ids, pattern->blocks);
      rows = copied("row_ids", row_ids, named ? pattern->block_rows : 0);
    });
    made = new breccia_matrix{for_scalar(scalar, [&](auto zero) -> EitherScalar<BlockMatrix> {
      return named ? distributed_matrix<decltype(zero)>(ranks, pattern->block_size, offsets, columns, rows)
                   : distributed_matrix<decltype(zero)>(ranks, pattern->block_size, offsets, columns);
    })};
  });
}
#else
breccia_code breccia_matrix_create_distributed(breccia_matrix** matrix, breccia_scalar, int, const breccia_pattern*,
                                               const int64_t*, const int64_t*) {
  return guarded([&] {
    cleared(matrix);
    fail("this breccia was built without MPI");
  });
}
#endif

breccia_code breccia_matrix_set_values(breccia_matrix* matrix, int64_t count, const void* values,
                                       breccia_memory memory) {
  return guarded([&] {
    start_kokkos();
    std::visit([&](auto& a) { a.set_values(arguments_for(a).in("values", values, count, memory)); },
               required(matrix, "the matrix").matrix);
  });
}

breccia_code breccia_matrix_values(breccia_matrix* matrix, void** values) {
  return guarded([&] {
    void*& found = cleared(values);
    std::visit([&](auto& a) { found = a.values().data(); }, required(matrix, "the matrix").matrix);
  });
}

void breccia_matrix_destroy(breccia_matrix* matrix) { destroy(matrix, true); }

breccia_code breccia_solver_create(breccia_solver** solver, const breccia_matrix* matrix, const breccia_matrix* second,
                                   const breccia_options* options) {
  return guarded([&] {
    breccia_solver*& made = cleared(solver);
    auto fresh = std::make_unique<breccia_solver>();
    if (options != nullptr) fresh->options = options->options;
    if (matrix != nullptr || second != nullptr) {
      start_kokkos();
      fresh->analysed.emplace(required(matrix, "the matrix"), second, fresh->options);
    } else {
      fresh->options.validate(fresh->options.pressure_index.value_or(0) + 1);  // as far as the options tell
    }
    made = fresh.release();
  });
}

void breccia_solver_destroy(breccia_solver* solver) { destroy(solver, solver != nullptr && solver->analysed); }

breccia_code breccia_set_wells(breccia_solver* solver, int count, const breccia_well* wells) {
  return guarded([&] { required(solver, "the solver").set_wells(count, wells); });
}

breccia_code breccia_set_weights(breccia_solver* solver, int64_t size, const void* weights, breccia_memory memory) {
  return with_solver(solver,
                     [&](auto& each, auto take) { each.set_weights(take.in("weights", weights, size, memory)); });
}

breccia_code breccia_set_criteria(breccia_solver* solver, double tolerance, double absolute_tolerance,
                                  int max_iterations) {
  return guarded([&] {
    Options options = required(solver, "the solver").options;
    options.tolerance = tolerance;
    options.absolute_tolerance = absolute_tolerance;
    options.max_iterations = max_iterations;
    options.validate(options.pressure_index.value_or(0) + 1);
    if (solver->analysed)
      solver->visit(
          [&](auto& each, auto /*take*/) { each.set_criteria(tolerance, absolute_tolerance, max_iterations); });
    solver->options = options;
  });
}

breccia_code breccia_set_callback(breccia_solver* solver, breccia_callback callback, void* context) {
  return with_solver(solver, [&](auto& each, auto /*take*/) {
    each.set_callback(callback == nullptr ? Solver<double>::Callback() : [=](int iteration, double residual) {
      return callback(context, iteration, residual) == 0;
    });
  });
}

breccia_code breccia_set_operator(breccia_solver* solver, breccia_map map, breccia_map transposed, void* context) {
  return with_solver(solver, [&](auto& each, auto take) {
    each.set_operator(wrap_map<typename decltype(take)::Scalar>(map, context),
                      wrap_map<typename decltype(take)::Scalar>(transposed, context));
  });
}

breccia_code breccia_set_preconditioner(breccia_solver* solver, breccia_map map, breccia_map transposed,
                                        void* context) {
  return with_solver(solver, [&](auto& each, auto take) {
    each.set_preconditioner(wrap_map<typename decltype(take)::Scalar>(map, context),
                            wrap_map<typename decltype(take)::Scalar>(transposed, context));
  });
}

breccia_code breccia_update(breccia_solver* solver) {
  return with_solver(solver, [](auto& each, auto /*take*/) { each.update(); });
}

breccia_code breccia_solve(breccia_solver* solver, int64_t size, const void* rhs, void* x, breccia_memory memory,
                           breccia_result* result) {
  return solve(solver, false, size, rhs, x, memory, result);
}

breccia_code breccia_solve_transposed(breccia_solver* solver, int64_t size, const void* rhs, void* x,
                                      breccia_memory memory, breccia_result* result) {
  return solve(solver, true, size, rhs, x, memory, result);
}

breccia_code breccia_precondition(breccia_solver* solver, int64_t size, const void* r, void* z, breccia_memory memory) {
  return with_solver(solver, [&](auto& each, auto take) {
    if (const auto failure = each.precondition(take.in("r", r, size, memory), take.out("z", z, size, memory)))
      throw Coded(BRECCIA_NOT_CONVERGED, text("the preconditioner failed: ", name(*failure)));
  });
}

breccia_code breccia_eliminate_wells(breccia_solver* solver, int64_t unknowns, const double* w, int64_t size, void* rhs,
                                     breccia_memory memory) {
  return with_solver(solver, [&](auto& each, auto take) {
    each.eliminate_wells(take.agreed([&] { return copied("w", w, unknowns); }), take.out("rhs", rhs, size, memory));
  });
}

breccia_code breccia_recover_wells(breccia_solver* solver, int64_t unknowns, const double* w, double* y, int64_t size,
                                   const void* x, breccia_memory memory) {
  return with_solver(solver, [&](auto& each, auto take) {
    const std::vector<double> found = each.recover_wells(
        take.agreed([&] { return copied("w", w, w != nullptr ? unknowns : 0); }), take.in("x", x, size, memory));
    take.ranks.together([&] {
      if (found.size() != span<double>("y", y, unknowns).size())
        fail("y has ", unknowns, " entries, but the wells have ", found.size(), " equations");
    });
    std::copy(found.begin(), found.end(), y);
  });
}

breccia_code breccia_save(breccia_solver* solver, const char* path, int64_t size, const void* rhs, const void* guess,
                          breccia_memory memory) {
  return with_solver(solver, [&](auto& each, auto take) {
    each.save(take.agreed([&] { return &required(path, "the path"); }), take.in("rhs", rhs, size, memory),
              take.in("guess", guess, size, memory));
  });
}

breccia_code breccia_permutation(breccia_solver* solver, int block_rows, int* positions, int* rows) {
  return with_solver(solver, [&](auto& each, auto /*take*/) {
    const Permutation order = each.permutation();
    if (std::size_t(block_rows) != order.rows.size())
      fail("there are ", order.rows.size(), " block rows, not ", block_rows);
    std::copy(order.positions.begin(), order.positions.end(), span<int>("positions", positions, block_rows).data());
    std::copy(order.rows.begin(), order.rows.end(), span<int>("rows", rows, block_rows).data());
  });
}

breccia_code breccia_describe(breccia_solver* solver, const char* what, const char** text) {
  return with_solver(solver, [&](auto& each, auto /*take*/) {
    const char*& answer = cleared(text);
    const std::string_view key = &required(what, "what");
    solver->description = key == "metrics"        ? each.metrics().table()
                          : key == "metrics_json" ? each.metrics().json()
                          : key == "hierarchy"    ? describe(each.hierarchy())
                                                  : each.options().get(key);
    answer = solver->description.c_str();
  });
}
