#include <breccia/core/error.hpp>
#include <breccia/formats/flow_dump.hpp>
#include <breccia/formats/matrix_file.hpp>
#include <breccia/formats/opm_export.hpp>
#include <breccia/formats/stored_system.hpp>

namespace breccia {

namespace fs = std::filesystem;

StoredSystem system_in_files(const fs::path& matrix, const std::optional<fs::path>& rhs,
                             std::optional<int> block_size) {
  std::vector<fs::path> files = files_behind(matrix);
  if (rhs)
    for (const fs::path& file : files_behind(*rhs)) files.push_back(file);
  const auto read = [=] {
    MatrixFile file = read_matrix_file(matrix, square_for_blocks(block_size));
    const int size = block_size.value_or(file.block_size());
    HostSystem system{assemble(std::move(file.entries), size), std::move(file.rhs)};
    if (rhs) system.rhs = read_vector(*rhs, system.matrix.size());
    system.rhs_is_row_sums = system.rhs.empty();
    if (system.rhs_is_row_sums) system.rhs = row_sums(system.matrix);
    return system;
  };
  return {matrix.filename().string(), files, read};
}

std::vector<StoredSystem> systems_in_folder(const fs::path& folder, std::optional<int> block_size) {
  std::error_code error;
  const fs::directory_iterator trial(folder, error);
  if (error) fail("cannot read ", folder.string(), ": ", error.message());
  std::vector<StoredSystem> systems = list_opm_export(folder, block_size);
  const std::vector<FlowSystem> dump = list_flow_dump(folder);
  if (!systems.empty() && !dump.empty())
    fail(folder.string(), " holds both a text dump and a binary export; give each a folder of its own");
  for (const FlowSystem& each : dump) {
    systems.push_back(system_in_files(each.matrix, each.rhs, block_size));
    systems.back().name = each.name;
  }
  if (systems.empty())
    fail(folder.string(), " holds neither a dump of OPM Flow (prob_*_matrix_istl*.mm, which Flow writes to reports/)",
         " nor a binary export (rows.i32, cols.i32, data_*.f64 and r_*.f64)");
  return systems;
}

}  // namespace breccia
