// The tests' host data, as the C API takes it. The arguments must outlive the results.
#pragma once

#include <breccia/interop/c/breccia.h>

#include <breccia/core/well.hpp>
#include <breccia/tests/support/host_system.hpp>

namespace breccia::test {

inline breccia_pattern pattern_of(const HostMatrix& a) {
  return {a.rows(), a.block_size, int(a.columns.size()), a.offsets.data(), a.columns.data()};
}

inline std::vector<breccia_well> c_wells(const std::vector<Well>& wells) {
  std::vector<breccia_well> list;
  list.reserve(wells.size());
  for (const Well& w : wells)
    list.push_back({w.equations, int(w.cells.size()), w.cells.data(), w.b.data(), w.c.data(), w.d.data(),
                    int(w.inverted), w.multisegment() ? w.segments() : 0, w.segment_offsets.data(), w.d_offsets.data(),
                    w.d_rows.data(), 0, 0});
  return list;
}

}  // namespace breccia::test
