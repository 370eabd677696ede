// The sparse formats in the solver's memory, with their conversions and products.
#pragma once

#include <breccia/formats/bsr.hpp>
#include <breccia/formats/coo.hpp>
#include <breccia/formats/csr.hpp>
#include <breccia/formats/dia.hpp>
#include <breccia/formats/ell.hpp>
