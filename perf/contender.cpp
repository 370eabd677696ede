#include <algorithm>
#include <breccia/breccia.hpp>
#include <breccia/examples/waterflood/lists.hpp>
#include <breccia/perf/c_contender.hpp>
#include <breccia/perf/contender.hpp>
#include <breccia/perf/cusparse_ilu.hpp>
#include <breccia/perf/opm_contender.hpp>

namespace breccia::perf {

namespace {

class Ours final : public Contender {
 public:
  Ours(const BlockMatrix<double>& matrix, const Options& options) : solver_(matrix, options) {}

  void update() override { solver_.update(); }
  int solve(const Vector<double>& rhs, const Vector<double>& x) override { return solver_.solve(rhs, x).iterations; }
  int rebuilds() const override { return solver_.rebuilds(); }

 private:
  Solver<double> solver_;
};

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
