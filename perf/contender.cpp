#include <algorithm>
#include <breccia/breccia.hpp>
#include <breccia/core/config.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/examples/waterflood/lists.hpp>
#include <breccia/perf/c_contender.hpp>
#include <breccia/perf/contender.hpp>
#include <breccia/perf/cusparse_ilu.hpp>
#include <breccia/perf/opm_contender.hpp>

namespace breccia::perf {

namespace {

class Ours final : public Contender {
 public:
  Ours(const BlockMatrix<double>& matrix, const Options& options, bool transposed = false)
      : solver_(matrix, options), transposed_(transposed) {}

  void update() override { solver_.update(); }
  int solve(const Vector<double>& rhs, const Vector<double>& x) override {
    return (transposed_ ? solver_.solve_transposed(rhs, x) : solver_.solve(rhs, x)).iterations;
  }
  int rebuilds() const override { return solver_.rebuilds(); }

 private:
  Solver<double> solver_;
  bool transposed_;
};

#if BRECCIA_FLOAT
template <class From, class To>
void convert(const ExecutionSpace& space, const Vector<From>& from, const Vector<To>& to) {
  for_each(
      "perf::convert", space, std::int64_t(from.size()), KOKKOS_LAMBDA(std::int64_t i) { to(i) = To(from(i)); });
}

class InFloat final : public Contender {
 public:
  InFloat(const BlockMatrix<double>& matrix, const Options& options)
      : source_(matrix),
        matrix_(matrix.block_size(), matrix.pattern().offsets, matrix.pattern().columns, matrix.halo(), matrix.space()),
        rhs_(allocate<float>("perf::rhs", matrix.size())),
        x_(allocate<float>("perf::x", matrix.size())),
        solver_(matrix_, options) {
    // The answer is judged on the matrix in double, so it needs a margin.
    solver_.set_criteria(0.9 * options.tolerance.value(), options.absolute_tolerance, options.max_iterations);
  }

  void load(const Vector<double>& rhs) override {
    convert(matrix_.space(), source_.values(), matrix_.values());
    convert(matrix_.space(), rhs, rhs_);
  }
  void update() override { solver_.update(); }
  int solve(const Vector<double>& /*rhs*/, const Vector<double>& /*x*/) override {
    return solver_.solve(rhs_, x_, Guess::zero).iterations;
  }
  void unload(const Vector<double>& x) override { convert(matrix_.space(), x_, x); }
  int rebuilds() const override { return solver_.rebuilds(); }

 private:
  BlockMatrix<double> source_;
  BlockMatrix<float> matrix_;
  Vector<float> rhs_, x_;
  Solver<float> solver_;
};
#endif

std::unique_ptr<Contender> make_ours(const BlockMatrix<double>& matrix, const Options& options) {
  return std::make_unique<Ours>(matrix, options);
}

std::unique_ptr<Contender> make_natural_ilu(const BlockMatrix<double>& matrix, Options options) {
  options.method = Method::bicgstab;
  options.precond = Precond::ilu0;
  options.ordering = Ordering::natural;
  return make_ours(matrix, options);
}

std::vector<Entrant> entrants() {
  std::vector<Entrant> all{
      {"breccia", make_ours, true}, {"ilu0", make_natural_ilu, true}, c_entrant(false), c_entrant(true)};
  all.push_back({"transposed", [](auto&... given) { return std::make_unique<Ours>(given..., true); }, false, true});
#if BRECCIA_FLOAT
  all.push_back({"float", [](auto&... given) { return std::make_unique<InFloat>(given...); }, true});
#endif
#ifdef BRECCIA_PERF_CUSPARSE
  all.push_back({"cusparse", make_cusparse_ilu});
#endif
#ifdef BRECCIA_PERF_OPM
  for (const Entrant& variant : opm_entrants()) all.push_back(variant);
#endif
  return all;
}

}  // namespace

std::vector<Entrant> find_entrants(const std::string& names) {
  const std::vector<Entrant> all = entrants();
  std::vector<Entrant> chosen;
  for (const std::string& word : waterflood::split_at_commas(names)) {
    const auto found = std::find_if(all.begin(), all.end(), [&](const Entrant& each) { return each.name == word; });
    if (found == all.end()) fail("there is no solver '", word, "'; this build has ", all_entrants());
    chosen.push_back(*found);
  }
  return chosen;
}

std::string all_entrants() {
  std::string names;
  for (const Entrant& entrant : entrants()) names.append(names.empty() ? "" : ",").append(entrant.name);
  return names;
}

std::string usual_entrants() {
  std::string names = "breccia";
#ifdef BRECCIA_PERF_CUSPARSE
  names += ",ilu0,cusparse";
#endif
#ifdef BRECCIA_PERF_OPM
  for (const Entrant& variant : opm_entrants()) names += ',' + variant.name;
#endif
  return names;
}

}  // namespace breccia::perf
