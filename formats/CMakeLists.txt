find_package(ZLIB REQUIRED)

# Files are read and written on the host alone, so this library does without Kokkos.
breccia_library(breccia_files
  file_progress.cpp flow_dump.cpp host_csr.cpp host_matrix.cpp input_file.cpp matrix_file.cpp matrix_market.cpp
  matrix_market_header.cpp matrix_market_writer.cpp opm_export.cpp output_file.cpp petsc_binary.cpp rank_files.cpp
  stored_system.cpp summary.cpp text_reader.cpp)
target_link_libraries(breccia_files PRIVATE breccia_host ZLIB::ZLIB)
add_library(breccia::files ALIAS breccia_files)

breccia_library(breccia_saved renumbering.cpp saved_system.cpp)
target_link_libraries(breccia_saved PUBLIC breccia_files PRIVATE breccia_host)
add_library(breccia::saved ALIAS breccia_saved)

breccia_library(breccia_formats blocking.cpp bsr.cpp coo.cpp csr.cpp dia.cpp ell.cpp row_order.cpp)
target_link_libraries(breccia_formats PUBLIC breccia_core)
add_library(breccia::formats ALIAS breccia_formats)
