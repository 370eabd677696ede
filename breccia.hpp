// Everything that a program needs to solve a block-sparse system.
#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/block_matrix.hpp>
#include <breccia/core/config.hpp>
#include <breccia/core/error.hpp>
#include <breccia/core/pinning.hpp>
#include <breccia/solvers/options.hpp>
#include <breccia/solvers/result.hpp>
#include <breccia/solvers/solver.hpp>
