#include <klu.h>

#include <breccia/core/dispatch.hpp>
#include <breccia/core/small_block.hpp>
#include <breccia/core/well_inverse.hpp>
#include <memory>
#include <new>
#include <numeric>
#include <optional>

namespace breccia {

namespace {

constexpr int largest_small_d = 6;

void append_dense(const double* inverse, int n, int from, int to, Assignments& list) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) list.add_term(from + j, inverse[std::size_t(i) * n + j]);
    list.end_row(to + i);
  }
  list.end_stage();
}

template <int N>
bool append_small(const Well& well, int from, int to, Assignments& list) {
  Block<double, N> inverse;
  if (!invert(read_block<double, N>(well.d.data(), 0), inverse)) return false;
  double rows[N * N];
  for (int e = 0; e < N * N; ++e) rows[e] = inverse(e / N, e % N);
  append_dense(rows, N, from, to, list);
  return true;
}

struct Term {
  int index;
  double value;
};

/// A sparse matrix by rows or by columns.
struct Compressed {
  std::vector<int> offsets, indices;
  std::vector<double> values;

  Compressed(int n, std::size_t entries) : offsets(n + 1), indices(entries), values(entries) {}

  Compressed flipped() const {
    const int n = int(offsets.size()) - 1;
    Compressed other(n, offsets[n]);
    for (int k = 0; k < offsets[n]; ++k) ++other.offsets[indices[k] + 1];
    std::partial_sum(other.offsets.begin(), other.offsets.end(), other.offsets.begin());
    std::vector<int> next = other.offsets;
    for (int j = 0; j < n; ++j)
      for (int k = offsets[j]; k < offsets[j + 1]; ++k) {
        other.indices[next[indices[k]]] = j;
        other.values[next[indices[k]]++] = values[k];
      }
    return other;
  }
};

/// L U = inv(diag(scales)) D(p, q), with L and U by columns and L's diagonal of ones stored.
struct Factors {
  Compressed lower, upper;
  std::vector<int> p, q;
  std::vector<double> scales;
};

std::optional<Factors> factorise(const Well& well) {
  const int n = well.unknowns();
  Compressed d(n, 0);
  well.for_each_in_d([&](int i, int j, double value) {
    ++d.offsets[j + 1];
    d.indices.push_back(i);
    d.values.push_back(value);
  });
  if (d.values.empty()) return std::nullopt;
  std::partial_sum(d.offsets.begin(), d.offsets.end(), d.offsets.begin());

  klu_common common;
  klu_defaults(&common);
  common.btf = 0;
  common.tol = 0.5;  // the default trades accuracy for sparsity, and this is the operator itself
  const auto free_symbolic = [&](klu_symbolic* object) { klu_free_symbolic(&object, &common); };
  const auto free_numeric = [&](klu_numeric* object) { klu_free_numeric(&object, &common); };
  const std::unique_ptr<klu_symbolic, decltype(free_symbolic)> symbolic(
      klu_analyze(n, d.offsets.data(), d.indices.data(), &common), free_symbolic);
  if (!symbolic) throw std::bad_alloc();
  const std::unique_ptr<klu_numeric, decltype(free_numeric)> numeric(
      klu_factor(d.offsets.data(), d.indices.data(), d.values.data(), symbolic.get(), &common), free_numeric);
  if (common.status == KLU_SINGULAR) return std::nullopt;
  if (!numeric) throw std::bad_alloc();

  Factors f{Compressed(n, numeric->lnz), Compressed(n, numeric->unz), std::vector<int>(n), std::vector<int>(n),
            std::vector<double>(n)};
  klu_extract(numeric.get(), symbolic.get(), f.lower.offsets.data(), f.lower.indices.data(), f.lower.values.data(),
              f.upper.offsets.data(), f.upper.indices.data(), f.upper.values.data(), nullptr, nullptr, nullptr,
              f.p.data(), f.q.data(), f.scales.data(), nullptr, &common);
  return f;
}

/// Whether a pivot is no more than the rounding of the terms that cancelled to give it.
bool has_vanishing_pivot(const Compressed& lower_rows, const Compressed& upper_columns) {
  const int n = int(lower_rows.offsets.size()) - 1;
  std::vector<double> column(n);
  for (int i = 0; i < n; ++i) {
    const int begin = upper_columns.offsets[i], end = upper_columns.offsets[i + 1];
    for (int k = begin; k < end; ++k) column[upper_columns.indices[k]] = upper_columns.values[k];
    double gross = 0;
    for (int k = lower_rows.offsets[i]; k < lower_rows.offsets[i + 1]; ++k)
      gross += magnitude(lower_rows.values[k] * column[lower_rows.indices[k]]);
    if (!(magnitude(column[i]) > 8 * (end - begin) * epsilon<double> * gross)) return true;
    for (int k = begin; k < end; ++k) column[upper_columns.indices[k]] = 0;
  }
  return false;
}

/// Appends rows in their order of evaluation. Indices count through the well's three runs of n values.
class Stager {
 public:
  Stager(int n, int first, int stride, int most_terms, Assignments& list)
      : n_(n), first_(first), stride_(stride), most_terms_(most_terms), list_(list), rows_(3 * n), sums_(3 * n) {}

  void add(int target, const std::vector<Term>& terms) {
    const auto is_staged = [&](const Term& term) { return rows_[term.index].stage == stage_; };
    const std::size_t begin = staged_.size();
    if (std::none_of(terms.begin(), terms.end(), is_staged)) {
      staged_.insert(staged_.end(), terms.begin(), terms.end());
    } else if (!substitute(terms)) {
      list_.end_stage();
      ++stage_;
      staged_.clear();
      return add(target, terms);
    }
    rows_[target] = {stage_, begin, staged_.size()};
    for (std::size_t k = begin; k < staged_.size(); ++k) list_.add_term(place(staged_[k].index), staged_[k].value);
    list_.end_row(place(target));
  }

 private:
  /// Stages the terms with the rows of this stage put in for their values, unless that makes too many.
  bool substitute(const std::vector<Term>& terms) {
    if (int(terms.size()) > most_terms_) return false;
    const std::size_t begin = staged_.size();
    ++attempt_;
    const auto take = [&](int index, double value) {
      if (std::exchange(sums_[index].attempt, attempt_) != attempt_) {
        sums_[index].position = staged_.size();
        staged_.push_back({index, 0});
      }
      staged_[sums_[index].position].value += value;
    };
    for (const Term& term : terms) {
      const Row row = rows_[term.index];
      if (row.stage != stage_) take(term.index, term.value);
      for (std::size_t k = row.begin; row.stage == stage_ && k < row.end; ++k)
        take(staged_[k].index, term.value * staged_[k].value);
    }
    return int(staged_.size() - begin) <= most_terms_;
  }

  int place(int index) const { return first_ + index + (index < n_ ? 0 : index < 2 * n_ ? 1 : 2) * (stride_ - n_); }

  struct Row {
    int stage = 0;
    std::size_t begin = 0, end = 0;  // in staged_
  };
  struct Sum {
    int attempt = 0;
    std::size_t position = 0;  // in staged_
  };

  int n_, first_, stride_, most_terms_;
  Assignments& list_;
  int stage_ = 1;
  int attempt_ = 0;
  std::vector<Row> rows_;
  std::vector<Sum> sums_;
  std::vector<Term> staged_;  // the terms of this stage's rows
};

bool append_factors(const Well& well, int first, int stride, int most_terms, Assignments& list) {
  const std::optional<Factors> f = factorise(well);
  if (!f) return false;
  const Compressed lower = f->lower.flipped(), upper = f->upper.flipped();
  if (has_vanishing_pivot(lower, f->upper)) return false;

  const int n = well.unknowns();
  Stager stager(n, first, stride, most_terms, list);
  std::vector<Term> terms;
  for (int i = 0; i < n; ++i) {
    terms.assign(1, {f->p[i], 1 / f->scales[i]});
    for (int k = lower.offsets[i]; k < lower.offsets[i + 1] - 1; ++k)
      if (lower.values[k] != 0) terms.push_back({n + lower.indices[k], -lower.values[k]});
    stager.add(n + i, terms);
  }
  for (int i = n - 1; i >= 0; --i) {
    const double reciprocal = 1 / upper.values[upper.offsets[i]];
    terms.assign(1, {n + i, reciprocal});
    for (int k = upper.offsets[i] + 1; k < upper.offsets[i + 1]; ++k)
      if (upper.values[k] != 0) terms.push_back({2 * n + f->q[upper.indices[k]], -reciprocal * upper.values[k]});
    stager.add(2 * n + f->q[i], terms);
  }
  list.end_stage();
  return true;
}

}  // namespace

void Assignments::append(const Assignments& later) {
  for (std::size_t s = 1; s < later.stages.size(); ++s) stages.push_back(int(targets.size()) + later.stages[s]);
  for (std::size_t r = 1; r < later.offsets.size(); ++r) offsets.push_back(int(sources.size()) + later.offsets[r]);
  targets.insert(targets.end(), later.targets.begin(), later.targets.end());
  sources.insert(sources.end(), later.sources.begin(), later.sources.end());
  coefficients.insert(coefficients.end(), later.coefficients.begin(), later.coefficients.end());
}

bool append_inverse(const Well& well, int first, int stride, int most_terms, Assignments& list) {
  if (well.inverted) {
    append_dense(well.d.data(), well.equations, first, first + 2 * stride, list);
    return true;
  }
  if (well.multisegment() || well.equations > largest_small_d)
    return append_factors(well, first, stride, most_terms, list);
  bool regular = false;
  with_constant<1, 2, 3, 4, 5, largest_small_d>(well.equations, [&](auto size) {
    regular = append_small<decltype(size)::value>(well, first, first + 2 * stride, list);
  });
  return regular;
}

}  // namespace breccia
