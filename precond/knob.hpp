#pragma once
#include <cstdlib>
#define KNOB(name, value) ([] { static const double vv = std::getenv(name) ? std::atof(std::getenv(name)) : double(value); return vv; }())
