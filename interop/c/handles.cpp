#include <array>
#include <breccia/interop/c/handles.hpp>
#include <cstdlib>
#include <mutex>

namespace breccia::c {

namespace {

thread_local std::array<char, 2048> message;  // fixed, so that a lack of memory can be reported

breccia_code note(breccia_code code, const char* words) {
  message[std::string_view(words).copy(message.data(), message.size() - 1)] = '\0';
  return code;
}

/// Copies an array of offsets, and returns the last.
int copy_offsets(const char* name, const int* offsets, std::int64_t count, std::vector<int>& target) {
  target = copied(name, offsets, count + 1);
  return target.back();
}

Well make_well(const breccia_well& given, int block_size) {
  constexpr int most = 1 << 24;
  if (given.equations < 1 || given.segments < 0 || std::max(given.segments, 1) > most / given.equations)
    fail("it has ", given.segments, " segments of ", given.equations, " equations");
  Well well{given.equations, copied("cells", given.cells, given.perforations)};
  const std::int64_t values = std::int64_t(given.perforations) * given.equations * block_size;
  well.b = copied("b", given.b, values);
  well.c = copied("c", given.c, values);
  well.inverted = given.inverted != 0;
  if (given.shared != 0 ? given.id < 0 : given.id != 0)
    fail("its id is ", given.id, ", but must be from 0 if it is shared, and 0 if not");
  well.id = given.shared != 0 ? given.id : -1;
  std::int64_t stored = std::int64_t(given.equations) * given.equations;
  if (given.segments > 0) {
    copy_offsets("segment_offsets", given.segment_offsets, given.segments, well.segment_offsets);
    stored = copy_offsets("d_offsets", given.d_offsets, well.unknowns(), well.d_offsets);
    well.d_rows = copied("d_rows", given.d_rows, stored);
  }
  well.d = copied("d", given.d, stored);
  return well;
}

std::vector<Well> make_wells(int count, const breccia_well* wells, int block_size) {
  std::vector<Well> list;
  for (const breccia_well& well : copied("wells", wells, count)) {
    try {
      list.push_back(make_well(well, block_size));
    } catch (const Error& error) {
      fail("well ", list.size(), ": ", error.what());
    }
  }
  return list;
}

}  // namespace

breccia_code guarded(const std::function<void()>& body) noexcept {
  try {
    body();
    return note(BRECCIA_OK, "");
  } catch (const Coded& error) {
    return note(error.code, error.what());
  } catch (const Error& error) {
    return note(BRECCIA_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return note(BRECCIA_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return note(BRECCIA_OTHER_ERROR, error.what());
  } catch (...) {
    return note(BRECCIA_OTHER_ERROR, "an exception of unknown type");
  }
}

void start_kokkos() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (Kokkos::is_initialized()) return;
    std::string program = "breccia", quiet = "--kokkos-disable-warnings";
    std::array<char*, 3> arguments{program.data(), quiet.data(), nullptr};
    int count = 2;
    Kokkos::initialize(count, arguments.data());
    std::atexit([] {
      if (Kokkos::is_initialized()) Kokkos::finalize();
    });
  });
  if (!Kokkos::is_initialized()) fail("Kokkos has been finalised");
}

std::vector<int> row_offsets(const breccia_pattern& pattern, breccia_memory memory) {
  if (pattern.block_rows > int(most_block_rows))
    fail("there are ", pattern.block_rows, " block rows, but ", size_limits);
  return copied("row_offsets", pattern.row_offsets, std::int64_t(pattern.block_rows) + 1, memory);
}

EitherScalar<BlockMatrix> make_matrix(breccia_scalar scalar, const breccia_pattern& pattern, breccia_memory memory) {
  start_kokkos();
  const std::vector<int> offsets = row_offsets(pattern, memory);
  // Before the columns are read, since a count of scalars in place of blocks would overrun them.
  if (!offsets.empty() && offsets.back() != pattern.blocks)
    fail("the last row offset is ", offsets.back(), ", but there are ", pattern.blocks, " blocks");
  return for_scalar(scalar, [&](auto zero) -> EitherScalar<BlockMatrix> {
    return BlockMatrix<decltype(zero)>(pattern.block_size, offsets,
                                       copied("columns", pattern.columns, pattern.blocks, memory));
  });
}

}  // namespace breccia::c

using namespace breccia;

const char* breccia_message(void) { return c::message.data(); }

breccia_solver::Analysed::Analysed(const breccia_matrix& first, const breccia_matrix* second, const Options& chosen)
    : matrix(first),
      solver(std::visit(
          [&](const auto& a) -> c::EitherScalar<Solver> {
            using Scalar = decltype(c::scalar_of(a));
            if (second == nullptr) return Solver<Scalar>(a, chosen);
            const auto* const factorised = std::get_if<BlockMatrix<Scalar>>(&second->matrix);
            if (factorised == nullptr) fail("one matrix is in double, and the other in float");
            return Solver<Scalar>(a, *factorised, chosen);
          },
          first.matrix)) {}

breccia_solver::Analysed& breccia_solver::ready() {
  if (!analysed) fail("the solver has no matrix until its first breccia_solve_system");
  c::start_kokkos();
  return *analysed;
}

void breccia_solver::set_wells(int count, const breccia_well* wells) {
  const int block_size = std::visit([](const auto& a) { return a.block_size(); }, ready().matrix.matrix);
  visit([&](auto& each, auto take) {
    each.set_wells(take.agreed([&] { return c::make_wells(count, wells, block_size); }));
  });
  analysed->has_wells = count > 0;
}

void breccia_solver::report(Result result, breccia_result* out) {
  static_assert(int(Status::converged) == BRECCIA_CONVERGED && int(Status::stopped) == BRECCIA_STOPPED);
  last = std::move(result);
  if (out != nullptr)
    *out = {breccia_status(last.status),  last.iterations,      last.relative_residual, last.convergence_rate,
            last.failed_row.value_or(-1), last.history.data(),  last.upload_seconds,    last.update_seconds,
            last.solve_seconds,           last.download_seconds};
  if (last.status != Status::converged) throw c::Coded(BRECCIA_NOT_CONVERGED, last.message);
}
