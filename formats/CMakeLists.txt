find_package(ZLIB REQUIRED)

# Files are read and written on the host alone, so this library does without Kokkos.
breccia_library(breccia_files
  flow_dump.cpp host_matrix.cpp matrix_market.cpp matrix_market_header.cpp opm_export.cpp
  output_file.cpp stored_system.cpp text_reader.cpp)
target_link_libraries(breccia_files PRIVATE ZLIB::ZLIB)
