// What the benchmark of the formats needs of CUDA. Other builds have no rivals here, and no pool.
#pragma once

#include <breccia/formats/formats.hpp>
#include <functional>

namespace breccia::perf {

/// Empty where there is none. Its outputs and workspace are allocated beforehand.
using Rival = std::function<void()>;

#if defined(BRECCIA_PERF_CUSPARSE)

Rival rival_to_coo(const Csr<double>& csr);
/// For an unsorted list, it sorts a copy of the indices and gathers the values. It does not sum duplicates.
Rival rival_to_csr(const Coo<double>& coo);
Rival rival_to_bsr(const Csr<double>& csr, const Bsr<double>& result);
Rival rival_to_csr(const Bsr<double>& bsr);
Rival rival_product(const Csr<double>& csr, const Vector<double>& x, const Vector<double>& y);

/// While on, device memory that is freed is kept for the next allocation of its size.
void pool_device_memory(bool on);

#else

inline constexpr auto no_rival = [](const auto&...) { return Rival(); };
inline constexpr auto rival_to_coo = no_rival, rival_to_csr = no_rival, rival_to_bsr = no_rival,
                      rival_product = no_rival;
inline void pool_device_memory(bool /*on*/) {}

#endif

}  // namespace breccia::perf
