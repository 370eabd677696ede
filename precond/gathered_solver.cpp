#include <breccia/precond/gathered_solver.hpp>

namespace breccia {

namespace {

/// to[i] = from[i] for i in [0, count), or zero if there is no `from`.
template <class Real>
void copy(const ExecutionSpace& space, const Real* from, int count, Real* to) {
  for_each(
      "breccia::amg_gather", space, count, KOKKOS_LAMBDA(int i) { to[i] = from != nullptr ? from[i] : 0; });
}

template <class Real>
class GatheredSolver final : public CoarseSolver<Real> {
 public:
  GatheredSolver(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, const Cycle& cycle,
                 const Descent& descent)
      : spread_(a),
        gathering_(space, a.pattern, halo, descent.stride),
        values_(allocate<Real>("amg_gathered", gathering_.entries.extent())),
        cycle_(cycle),
        descent_(descent) {}

  void update(const ExecutionSpace& space) override {
    copy(space, spread_.values.data(), spread_.pattern.entries(), values_.data());
    gathering_.entries.update_ghosts(space, values_.data());
    if (amg_) return amg_->refresh();
    if (gathering_.leads || gathering_.halo.distributed())
      amg_.emplace(space, Csr<Real>{gathering_.pattern, values_}, gathering_.halo, cycle_, Vector<Real>(), descent_);
  }

  void solve(const ExecutionSpace& space, const Vector<Real>& b, const Vector<Real>& x) override {
    const Halo& rows = gathering_.rows;
    const bool leads = gathering_.leads;
    if (leads) copy(space, b.data(), rows.owned(), amg_->rhs().data());
    rows.update_ghosts(space, (leads ? amg_->rhs() : b).data());
    if (amg_) amg_->cycle();
    copy<Real>(space, leads ? amg_->solution().data() : nullptr, rows.owned(), x.data());
    rows.add_to_owners(space, (leads ? amg_->solution() : x).data());
  }

  std::vector<AmgLevel> hierarchy() const override {
    return gathering_.rows.communicator()->broadcast(amg_ ? amg_->hierarchy() : std::vector<AmgLevel>());
  }

 private:
  Csr<Real> spread_;
  Gathering gathering_;
  Vector<Real> values_;
  Cycle cycle_;
  Descent descent_;
  std::optional<Amg<Real>> amg_;  // on rank 0 alone, if that takes all rows
};

}  // namespace

template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_gathered_solver(const ExecutionSpace& space, const Csr<Real>& a,
                                                         const Halo& halo, const Cycle& cycle, const Descent& descent) {
  return std::make_unique<GatheredSolver<Real>>(space, a, halo, cycle, descent);
}

template std::unique_ptr<CoarseSolver<float>> make_gathered_solver(const ExecutionSpace&, const Csr<float>&,
                                                                   const Halo&, const Cycle&, const Descent&);
template std::unique_ptr<CoarseSolver<double>> make_gathered_solver(const ExecutionSpace&, const Csr<double>&,
                                                                    const Halo&, const Cycle&, const Descent&);

}  // namespace breccia
