// Wells on their way between ranks, or to a file.
#pragma once

#include <breccia/core/well.hpp>
#include <vector>

namespace breccia {

/// The wells as one list of numbers. Such lists may be put end to end.
std::vector<double> pack_wells(const std::vector<Well>& wells);
/// Throws if the list is not one of wells. It does not check the wells themselves.
std::vector<Well> unpack_wells(const std::vector<double>& packed);

/// The part of a well that lies in the cells [first, last), which are renumbered from 0.
Well part_of(const Well& well, int first, int last);
/// Joins the wells that share an id, and clears the ids.
std::vector<Well> join_parts(const std::vector<Well>& parts);

}  // namespace breccia
