#!/usr/bin/env bash
# Builds Kokkos and Kokkos Kernels from Debian's Trilinos source package, the only Kokkos that
# Debian offers with a choice of back end.
#
#   build-kokkos.sh serial|openmp PREFIX
#   build-kokkos.sh cuda PREFIX COMPUTE_CAPABILITY
#   build-kokkos.sh hip PREFIX gfx900|gfx906|gfx908
set -euo pipefail
backend=$1 prefix=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Source lists are derived from the machine's binary lists and live in a scratch apt state, so
# the system's own stays as it is.
fetch_sources() {
  mkdir -p apt/lists/partial apt/cache/archives/partial apt/parts
  # shellcheck disable=SC2016  # apt expands these fields, not the shell
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' 'Component: main' |
    awk -v release="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
      '$2 == release && /debian/ { print "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]", $0; exit }' \
      >apt/sources.list
  local scratch=(-qq -o "Dir::Etc::SourceList=$work/apt/sources.list" -o "Dir::Etc::SourceParts=$work/apt/parts"
    -o "Dir::State::Lists=$work/apt/lists" -o "Dir::Cache=$work/apt/cache" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${scratch[@]}" update
  apt-get "${scratch[@]}" source --download-only trilinos
  tar xf trilinos_*.orig.tar.* --strip-components=2 --wildcards '*/packages/kokkos/*' '*/packages/kokkos-kernels/*'
}

# Kokkos 3.4 predates current GPUs and CUDA 13. It is configured as for Volta with the real
# architecture swapped in: Kokkos Kernels is only right under independent thread scheduling when
# KOKKOS_ARCH_VOLTA is defined.
patch_for_cuda() {
  # Like Kokkos 4, leave the split of shared memory and L1 cache to the driver.
  sed -i 's/cudaFuncCachePreferShared/cudaFuncCachePreferNone/' kokkos/core/src/Cuda/*pp
  sed -i "s/^default_arch=.*/default_arch=\"sm_$1\"/" kokkos/bin/nvcc_wrapper
  sed -i "/CHECK_CUDA_ARCH(VOLTA70/s/sm_70/sm_$1/" kokkos/cmake/kokkos_arch.cmake
  sed -i '0,/^#ifdef KOKKOS_ENABLE_CUDA/s//#if 0/' kokkos/core/src/Cuda/Kokkos_Cuda_Half.hpp
  if (($(nvcc --version | sed -n 's/.*release \([0-9]*\).*/\1/p') >= 13)); then
    sed -i '/cudaMemPrefetchAsync/s/space.cuda_device()/cudaMemLocation{cudaMemLocationTypeDevice, space.cuda_device()}, 0/' \
      kokkos/core/src/Kokkos_CudaSpace.hpp kokkos/core/src/Cuda/Kokkos_CudaSpace.cpp
    sed -i 's/&pred_cuda_node, &cuda_node, 1/\&pred_cuda_node, \&cuda_node, nullptr, 1/' \
      kokkos/core/src/Cuda/Kokkos_Cuda_Graph_Impl.hpp
  fi
}

install_package() {
  cmake -S "$1" -B "$1-build" -G Ninja -Wno-dev -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_CXX_EXTENSIONS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$prefix" "${@:2}"
  cmake --build "$1-build" --target install
}

fetch_sources
kernels=(-DKokkos_ROOT="$prefix" -DKokkosKernels_ADD_DEFAULT_ETI=OFF)
case $backend in
  cuda)
    patch_for_cuda "$3"
    install_package kokkos -DCMAKE_CXX_COMPILER="$work/kokkos/bin/nvcc_wrapper" -DKokkos_ENABLE_SERIAL=ON \
      -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON -DKokkos_ARCH_VOLTA70=ON
    kernels+=(-DCMAKE_CXX_COMPILER="$prefix/bin/nvcc_wrapper" -DKokkosKernels_ENABLE_TPL_CUBLAS=OFF
      -DKokkosKernels_ENABLE_TPL_CUSPARSE=OFF)
    ;;
  hip)
    export HCC_AMDGPU_TARGET=$3 # or hipcc looks for a GPU
    install_package kokkos -DCMAKE_CXX_COMPILER=hipcc -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_HIP=ON \
      "-DKokkos_ARCH_VEGA${3#gfx}=ON"
    kernels+=(-DCMAKE_CXX_COMPILER=hipcc)
    ;;
  *) install_package kokkos "-DKokkos_ENABLE_${backend^^}=ON" ;;
esac
install_package kokkos-kernels "${kernels[@]}"
