#pragma once

#include <breccia/formats/stored_system.hpp>

namespace breccia {

/// The systems of OPM's binary export in `folder`, ordered by the numbers in their tags; none if it
/// holds no export. The pattern is 0-based block CSR in rows.i32 and cols.i32, and a system is
/// data_TAG.f64, of row-major blocks, with r_TAG.f64. There are no headers, the byte order is native,
/// and the block size follows from the lengths. Values that are not finite are passed on.
std::vector<StoredSystem> list_opm_export(const std::filesystem::path& folder, std::optional<int> block_size);

}  // namespace breccia
